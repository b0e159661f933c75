import type { Policy } from "@/server/model/policy";
import { describeRef, type Ref } from "@/server/model/ref";
import { capitalize, count, formatBytes, formatDollars, formatDuration } from "@/server/model/words";
import { sumOfVolumes } from "@/server/views/tally";
import type { Candidate } from "./matcher";
import { linkTo } from "./services";

const MOST_LISTED = 20;

function sizeAndCost(bytes: number | null, monthlyCost: number | null): string[] {
  return [...(bytes ? [formatBytes(bytes)] : []), ...(monthlyCost ? [`${formatDollars(monthlyCost)} a month`] : [])];
}

/** What a policy that only notifies says. */
export function idleVolumesMessage(
  policy: Policy,
  volumes: readonly (Candidate & { ref: Ref })[],
  now: number,
  publicUrl: string | undefined,
): { subject: string; text: string } {
  const { count: total, bytes, monthlyCost } = sumOfVolumes(volumes.map(({ entry }) => entry));
  const lines = volumes.slice(0, MOST_LISTED).map((each) => {
    const idleMs = each.state === "skipped" || each.idleSince === null ? policy.idleForMs : now - each.idleSince;
    const facts = [
      ...sizeAndCost(each.entry.volume.bytes, each.entry.monthlyCost),
      `idle for ${formatDuration(idleMs)}`,
    ];
    return `- ${capitalize(describeRef(each.ref))} in ${each.entry.volume.head.source}: ${facts.join(", ")}`;
  });
  const sums = sizeAndCost(bytes, monthlyCost).join(", ");
  return {
    subject: `${count(total, "volume is", "volumes are")} unused${sums && ` (${sums})`}`,
    text: [
      ...lines,
      ...(total > lines.length ? [`- and ${total - lines.length} more`] : []),
      "",
      `Policy ${policy.name} reports this, and changes nothing. Delete what you no longer need, or mark it to be kept.`,
      ...linkTo(policy, publicUrl),
    ].join("\n"),
  };
}
