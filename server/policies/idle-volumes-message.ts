import { sumOfKnown } from "@/server/model/lists";
import type { Policy } from "@/server/model/policy";
import { describeRef, type Ref } from "@/server/model/ref";
import { sizeAndCost } from "@/server/model/size-and-cost";
import { capitalize, count, formatDuration } from "@/server/model/words";
import type { Candidate } from "./matcher";
import { linkTo } from "./services";

const MOST_LISTED = 20;

/** What a policy that only notifies says. */
export function idleVolumesMessage(
  policy: Policy,
  volumes: readonly (Candidate & { ref: Ref })[],
  now: number,
  publicUrl: string | undefined,
): { subject: string; text: string } {
  const total = volumes.length;
  const lines = volumes.slice(0, MOST_LISTED).map((each) => {
    const idleMs = each.state === "skipped" || each.idleSince === null ? policy.idleForMs : now - each.idleSince;
    const facts = [sizeAndCost(each.entry.volume.bytes, each.entry.monthlyCost), `idle for ${formatDuration(idleMs)}`];
    return `- ${capitalize(describeRef(each.ref))} in ${each.entry.volume.head.source}: ${facts.join(", ")}`;
  });
  const sums = sizeAndCost(
    sumOfKnown(volumes.map(({ entry }) => entry.volume.bytes)),
    sumOfKnown(volumes.map(({ entry }) => entry.monthlyCost)),
  );
  return {
    subject: `${count(total, "volume is", "volumes are")} unused (${sums})`,
    text: [
      ...lines,
      ...(total > lines.length ? [`- and ${total - lines.length} more`] : []),
      "",
      `Policy ${policy.name} reports this, and changes nothing. Delete what you no longer need, or mark it to be kept.`,
      ...linkTo(policy, publicUrl),
    ].join("\n"),
  };
}
