import { volumeOfDisk } from "@/server/inventory/chains/disk";
import { cleanerOf } from "@/server/inventory/disks/cleaners";
import { clusterServiceOf, clusterServiceTitle, clustersOn } from "@/server/inventory/disks/managed-clusters";
import type { Inventory } from "@/server/inventory/inventory";
import { RetiredClusters } from "@/server/inventory/peers";
import type { CloudAct } from "@/server/model/act";
import type { Disk } from "@/server/model/cloud";
import { refOf, type Ref } from "@/server/model/ref";
import { sentences } from "@/server/model/words";
import { describeDisk, deleteDiskStep } from "../../parts/disks";
import { rememberStep } from "../../parts/remember";
import { safetyCopyOf } from "../../parts/safety-copy";
import type { StepDraft } from "../../playbook";
import { cloudCommand } from "../../shell/clouds";
import { comment } from "../../shell/command";
import {
  actsIfLeft,
  clusterIsGone,
  detachesFromGoneMachines,
  keepersAreThere,
  leftoverIsFree,
  leftoverIsUnwanted,
} from "./checks";
import type { ClusterStorage } from "./cluster-storage";
import { isUnsafeKeeper, type VolumeOutcome } from "./volume-outcomes";

const DAY_SECONDS = 24 * 3600;

function deleteClusterCommand({ managed, machines: [machine] }: ClusterStorage, inventory: Inventory): string {
  const command = managed
    ? clusterServiceOf(inventory.at(managed))?.deleteCommand(managed, inventory)
    : machine && clustersOn(machine.provider, inventory.registry).deleteCommand?.(machine, inventory);
  return (
    command ??
    comment("Delete the cluster with the tool that made it, such as: kubectl delete cluster.cluster.x-k8s.io NAME")
  );
}

function sweepSteps(disk: Disk, copying: { wanted: boolean; planId: string }, inventory: Inventory): StepDraft[] {
  const target = refOf(disk);
  const preconditions = [leftoverIsUnwanted({ target })];
  const copy = safetyCopyOf(volumeOfDisk(disk, inventory), copying, inventory).steps;
  const last = copy.at(-1);
  const ifLeft = (step: StepDraft, acts = [step.act]): StepDraft => ({
    ...step,
    title: `${step.title}, if it is left`,
    preconditions,
    act: null,
    select: actsIfLeft({ target, acts: acts.filter((act) => act != null) }),
    command: cloudCommand(step.act as CloudAct, inventory) ?? undefined,
  });
  return [
    {
      title: `Wait until ${describeDisk(disk)} is detached from its machine`,
      reason: "A deleted server can leave its attachment behind, and no cloud deletes a disk that is attached.",
      target,
      repair: detachesFromGoneMachines({ target }),
      done: [leftoverIsFree({ target })],
      waitsFor: "the disk to be deleted or detached",
      deadlineSeconds: 900,
    },
    ...(last
      ? [
          {
            ...ifLeft(
              last,
              copy.map(({ act }) => act),
            ),
            done: last.done?.map((check) => ({ ...check, args: { ...check.args, orGone: true } })),
          },
        ]
      : []),
    ifLeft(
      deleteDiskStep(disk, {
        reason: sentences(
          "It was stored in this plan as a root disk of the cluster.",
          cleanerOf(disk, inventory.registry)?.notes.rootDisk,
        ),
      }),
    ),
  ];
}

function seeKeepers(keepers: readonly VolumeOutcome[], witness: Ref | undefined, inventory: Inventory): StepDraft[] {
  const disks = keepers.flatMap(({ volume }) => volume.disks).filter(({ source }) => inventory.source(source)?.live);
  if (!disks[0]) return [];
  return [
    {
      title: "Check that every kept disk is still there",
      reason: "Whatever deleted the cluster may have taken more than was forecast.",
      target: refOf(witness ?? disks[0]),
      done: [keepersAreThere({ disks })],
      waitsFor: "the cloud to show the kept disks",
    },
  ];
}

/** From here on no step reads the cluster: its API is about to stop answering. */
export function finishSteps(
  cluster: Ref,
  clusterStorage: ClusterStorage,
  keepers: readonly VolumeOutcome[],
  copying: { wanted: boolean; planId: string },
  inventory: Inventory,
): StepDraft[] {
  const { managed, machines, roots, cascades } = clusterStorage;
  const losses = cascades.flatMap((cascade) => cascade.losses);
  const service = managed && clusterServiceTitle(inventory.at(managed));
  const witness = managed ?? machines[0];
  const target = refOf(witness ?? cluster);
  const unsafe = keepers.some(isUnsafeKeeper);
  const handOver: StepDraft = {
    title: `Delete cluster ${cluster.source} with your own tool`,
    reason: `Only the kept volumes are left in it, and ${unsafe ? "any whose storage is part of it will be lost" : "they are protected"}. Whatever made the cluster should also remove it.`,
    target,
    destroysData: unsafe || losses.length > 0,
    takes: keepers.filter(isUnsafeKeeper).map(({ volume }) => refOf(volume.head)),
    act: {
      type: "manual",
      target,
      instructions: [
        ...losses,
        `Delete ${managed ? `${service} cluster ${managed.displayName}` : `cluster ${cluster.source}`} now.${witness ? " The run goes on once its machines are seen to be gone." : ""}`,
      ].join(" "),
    },
    command: deleteClusterCommand(clusterStorage, inventory),
    done: witness ? [clusterIsGone({ managed: managed ?? null, machines, service })] : [],
    waitsFor: "the cluster to be gone",
    deadlineSeconds: DAY_SECONDS,
  };
  const lastLook = seeKeepers(keepers, witness, inventory);
  if (!witness) return [handOver, ...lastLook];
  const identity = inventory.source(cluster.source)?.identity ?? null;
  return [
    handOver,
    rememberStep(
      witness,
      RetiredClusters,
      cluster.source,
      { identity },
      {
        title: `Record that ${cluster.source} is gone`,
        reason: "Its API will never answer again, and that must not cast doubt on every disk in the cloud.",
      },
    ),
    ...roots.flatMap((disk) => sweepSteps(disk, copying, inventory)),
    ...lastLook,
  ];
}
