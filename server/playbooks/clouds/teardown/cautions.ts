import { holderSources } from "@/server/holders";
import type { Inventory } from "@/server/inventory/inventory";
import type { Confirmation, Plan } from "@/server/model/plan";
import { refKey } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import { canBeCopied } from "../../parts/cloud-copy";
import { liveDiskOf } from "../../parts/disks";
import type { ClusterStorage } from "./cluster-storage";
import { isUnsafeKeeper, type VolumeOutcome } from "./volume-outcomes";

function labelsOf(outcomes: readonly VolumeOutcome[], test: (outcome: VolumeOutcome) => unknown): string {
  return listOf(outcomes.filter(test).map(({ label }) => label));
}

export function undoOf(
  outcomes: readonly VolumeOutcome[],
  { cascades }: ClusterStorage,
  { wanted, noCopies }: { wanted: boolean; noCopies: string | undefined },
  inventory: Inventory,
): Plan["undo"] {
  const doomed = outcomes.filter(({ keep }) => !keep);
  const disks = doomed.flatMap(({ volume }) => liveDiskOf(volume, inventory) ?? []);
  const copied = wanted ? disks.filter((disk) => canBeCopied(disk, inventory)) : [];
  const uncopied = doomed.length - copied.length;
  const losses = [
    ...(noCopies ? [`${noCopies}.`] : []),
    ...(uncopied > 0 ? [`${count(uncopied, "volume")} will be deleted with no safety copy.`] : []),
    ...cascades.flatMap((cascade) => cascade.copyCaveats(copied)),
  ];
  const data =
    losses.join(" ") || "The data of each deleted volume can be restored from its safety copy, in the recycle bin.";
  return { possible: false, text: `Deleting the workloads and the cluster cannot be undone. ${data}` };
}

export function warningsFor(outcomes: readonly VolumeOutcome[], inventory: Inventory): string[] {
  const local = labelsOf(outcomes, ({ keep, storageOutcome }) => keep && storageOutcome.state === "goes-with-node");
  const unseen = labelsOf(outcomes, ({ volume }) => !liveDiskOf(volume, inventory) && !volume.backend);
  const recreated = labelsOf(
    outcomes,
    ({ keep, volume: { claim } }) =>
      !keep &&
      claim &&
      holderSources(inventory.registry).some((operator) =>
        inventory.optional(() => operator.recreates?.(claim, inventory.at(claim))),
      ),
  );
  return [
    ...(local ? [`No mark can save what is stored on a node. Copy off the data of ${local} first.`] : []),
    ...(unseen
      ? [
          `No connected source can see the storage behind ${unseen}, so Unberth can neither mark it nor confirm that it is deleted.`,
        ]
      : []),
    ...(recreated
      ? [
          `Something may create ${recreated} again. Stop any GitOps sync first: a new volume stops the run before the cluster is deleted.`,
        ]
      : []),
  ];
}

export function podConsent(outcomes: readonly VolumeOutcome[]): Confirmation[] {
  const pods = new Set(
    outcomes.flatMap(({ staysUp, volume: { pv, users } }) =>
      users.flatMap(({ active, ref }) => (pv && active && !staysUp ? refKey(ref) : [])),
    ),
  );
  const expected = `stop ${count(pods.size, "pod")}`;
  return pods.size > 0
    ? [
        {
          id: "stop-pods",
          prompt: "The workloads that use these volumes will be deleted, even where the volume is kept.",
          expected,
        },
      ]
    : [];
}

/** Taken before the run, since the storage's own server may be among the workloads that it deletes. */
export function keeperConsent(outcomes: readonly VolumeOutcome[]): Confirmation[] {
  const unsafe = labelsOf(outcomes, isUnsafeKeeper);
  const prompt = `The storage of ${unsafe} is not known to outlive the cluster, and may stop serving during this run. Confirm that the data is outside the cluster and all that is deleted with it, or has been copied off.`;
  return unsafe ? [{ id: "data-elsewhere", prompt, expected: "data is elsewhere" }] : [];
}
