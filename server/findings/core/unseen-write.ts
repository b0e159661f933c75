import { describeUnseenWrite, isUnseenWriter } from "@/server/holders/built-in/unseen-writer";
import { describeByClaim } from "@/server/inventory/describe-volume";
import type { Inventory } from "@/server/inventory/inventory";
import { lastSeenKey, watchedPlace } from "@/server/inventory/last-seen";
import { UnseenWrites, unseenWriteOn, type UnseenWrite } from "@/server/inventory/unseen-writes";
import { isKubeObject } from "@/server/model/kubernetes/object";
import { noteOn } from "@/server/model/notes";
import { formatTimeLeft } from "@/server/model/words";
import type { VolumeObserver, VolumeRule } from "../rule";
import { saying } from "../wording";

const LIKELY_CAUSES: Record<UnseenWrite["kind"], string> = {
  unwatched: "Unberth was not reading the cluster at that time, so it may have been an ordinary pod.",
  hidden: "The storage may be mounted outside this cluster, by a host path, or by a person on the node.",
  future: "The clock of the node or of the file server is ahead, or was.",
};

function nextStepFor({ at, kind }: UnseenWrite, inventory: Inventory): string {
  const left = at + inventory.settings.graceMs - inventory.now;
  if (kind === "future") return "Find out whether anything uses it. If nothing does, overrule this when you delete it.";
  if (kind === "unwatched") return `If nothing uses it meanwhile, it is an orphan again in ${formatTimeLeft(left)}.`;
  const when = left > 0 ? `in ${formatTimeLeft(left)}` : "now";
  return `Find the writer, or look inside again ${when}. It is an orphan again once a complete look finds no change within the grace period.`;
}

export const unseenWrite: VolumeRule = {
  id: "unseen-write",
  title: "Written to by something unseen",
  check(volume, usage, inventory) {
    const { head } = volume;
    if (usage.state !== "held" || !usage.holders.every(isUnseenWriter)) return null;
    const write = unseenWriteOn(volume, inventory);
    if (!write || (isKubeObject(head) && head.deletedAt !== null)) return null;
    return {
      verdict: "unknown",
      ...saying(
        describeByClaim(head),
        `may be in use. Something that Unberth cannot see ${write.kind === "future" ? "may have" : "has"} written to it.`,
      ),
      evidence: [{ text: describeUnseenWrite(write, inventory) }, { text: LIKELY_CAUSES[write.kind], missing: true }],
      nextStep: nextStepFor(write, inventory),
      remedies: [
        { playbook: "inspect-volume", target: head, title: "Look inside again" },
        { playbook: "keep", target: head, title: "Keep it", options: { reason: "Something unseen writes to it." } },
        { playbook: "delete-orphan", target: head, title: "Delete", caution: "Something may still be using it." },
      ],
      since: Math.min(write.at, write.foundAt),
    };
  },
};

export const unseenWriteObserver: VolumeObserver = {
  observe(volume, _usage, inventory) {
    const [key, write] = [lastSeenKey(volume), unseenWriteOn(volume, inventory)];
    if (!write) return inventory.recall(UnseenWrites, key) ? [noteOn(UnseenWrites, key, null)] : [];
    return [
      noteOn(UnseenWrites, key, { ...write, place: watchedPlace(volume.head.source, inventory, volume.namespace) }),
    ];
  },
};
