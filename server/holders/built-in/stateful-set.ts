import { setsOf, type SetMember } from "@/server/inventory/claim-workloads";
import { fieldsToRestore, stopMarkOf } from "@/server/inventory/stopped-workloads";
import type { Holder } from "@/server/model/volume";
import { heldBy, type HolderSource } from "../holder-source";

/** Whether the set ran this replica before a move stopped it. */
function isPaused({ set, ordinal }: SetMember): boolean {
  const mark = stopMarkOf(set);
  const running = mark && fieldsToRestore(set, mark);
  const start = running?.firstOrdinal ?? set.spec.ordinals?.start ?? 0;
  return running !== undefined && ordinal >= start && ordinal < start + (running.replicas ?? set.spec.replicas ?? 1);
}

function holderOf(member: SetMember): Holder {
  const { set, ordinal, live } = member;
  const firm = { overrulable: false };
  if (live) return heldBy(set, `This is the PVC of its replica ${ordinal}, which should be running.`, firm);
  if (isPaused(member))
    return heldBy(set, `This is the PVC of its replica ${ordinal}, which a move has stopped.`, firm);
  return heldBy(set, `It is scaled to ${set.spec.replicas ?? 1}, and would use this PVC again for replica ${ordinal}.`);
}

export const statefulSet: HolderSource = {
  id: "stateful-set",
  holdsClaim: (claim, cluster) => setsOf(cluster, claim).map(holderOf),
};
