import type { FullDiskReport } from "@/server/extension-points/full-disk";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { STALE_AFTER_MS } from "@/server/inventory/readings";
import { suppliedFor } from "@/server/inventory/registered";
import {
  containerStatusesOf,
  lastTerminationOf,
  NO_SPACE,
  volumeMountsOf,
  type ContainerStatus,
  type VolumeMount,
} from "@/server/model/kubernetes/containers";
import { excerptOf } from "@/server/model/kubernetes/driver-error";
import { timeOf } from "@/server/model/kubernetes/object";
import { fillsOf, VolumeReadings } from "@/server/model/kubernetes/readings";
import type { Claim } from "@/server/model/kubernetes/storage";
import { Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { qualifiedName } from "@/server/model/ref";
import { MINUTE, sentences } from "@/server/model/words";
import { offerExpansion } from "../../expansion/offer";
import { waitingSince } from "../../nodes/stranded-pod";
import type { ObjectRule } from "../../rule";
import { blocked } from "../blocked";
import { claimsOf, storageVolumesOf } from "./pod-volumes";
import { isScheduledAndUnready } from "./progress";

const reportersIn = suppliedFor("reportsFullDisk");

/** The kernel gives the same error when it runs out of these. */
const NOT_A_DISK = /inotify|watch|semget|shmget|shared memory|cgroup|keyring/i;
const ABSOLUTE_PATH = /(?<=^|[\s"'`(=[‘])\/[^\s"'`,:;)\]’]*/g;
/** A container that has stayed up this long is getting somewhere, whatever ended it before. */
const RECOVERING_AFTER_MS = MINUTE;
const ROOMY_BELOW = 0.8;

const UNTIL_RESTART = "This finding stays until the container's next restart, which can take five minutes.";

function isDown(status: ContainerStatus, inventory: Inventory): boolean {
  const { ready, state } = status;
  if (ready || !lastTerminationOf(status)?.exitCode) return false;
  return !state?.running || !inventory.isOlderThan(timeOf(state.running.startedAt), RECOVERING_AFTER_MS);
}

/** With no readiness probe a pod is Ready for a moment at each restart, which starts its clock again. */
function isOverdue(pod: Pod, down: readonly ContainerStatus[], inventory: Inventory): boolean {
  const loops = down.some(({ restartCount }) => restartCount >= 3);
  return inventory.isOverdue(loops ? pod.createdAt : waitingSince(pod));
}

/** The mount with the last path that the line names. Where it names none, the only one that can be written to. */
function mountMeantBy(line: string, mounts: readonly VolumeMount[]): VolumeMount | undefined {
  // A shell begins its complaints with its own path.
  const path = line
    .replace(/^\S*\/bin\/\S+: /, "")
    .match(ABSOLUTE_PATH)
    ?.at(-1);
  const writable = mounts.filter(({ readOnly }) => !readOnly);
  if (!path) return writable.length === 1 ? writable[0] : undefined;
  const above = mounts.filter(({ mountPath }) => `${path}/`.startsWith(mountPath.replace(/\/*$/, "/")));
  return above.toSorted((a, b) => b.mountPath.length - a.mountPath.length)[0];
}

/** The full disk may be the node's, or that of a server whose error the program has passed on. */
function isReadToHaveRoom(claim: Claim, cluster: Scope): boolean {
  const reading = cluster.get(VolumeReadings, claim.name, claim.namespace);
  if (reading?.uid !== claim.uid || cluster.inventory.isOlderThan(reading.at, STALE_AFTER_MS)) return false;
  const fills = fillsOf(reading);
  return fills.length > 0 && fills.every(({ share }) => share < ROOMY_BELOW);
}

function reportOf(status: ContainerStatus, pod: Pod, cluster: Scope): FullDiskReport | [] {
  const line = excerptOf(lastTerminationOf(status)?.message ?? "", 2000);
  if (!NO_SPACE.test(line) || NOT_A_DISK.test(line)) return [];
  const mount = mountMeantBy(line, volumeMountsOf(pod, status.name));
  const { claim } = (mount && storageVolumesOf(pod, cluster).find(({ name }) => name === mount.name)) ?? {};
  if (!claim) return [];
  const isGuess = !line.includes(mount?.mountPath ?? "");
  if (isGuess && isReadToHaveRoom(claim, cluster)) return [];
  const who = `container ${status.name} of pod ${qualifiedName(pod)}`;
  const tie = isGuess ? ", and can write to no other volume" : "";
  return {
    claim,
    evidence: [
      { text: `The termination message of ${who} says: ${excerptOf(line)}`, ref: pod },
      { text: `It mounts the PVC at ${mount?.mountPath}${tie}.`, ref: claim },
    ],
  };
}

/** It reads nothing for a pod whose containers have not failed. */
function reportOn(pod: Pod, inventory: Inventory): FullDiskReport | undefined {
  if (!isScheduledAndUnready(pod)) return undefined;
  const down = containerStatusesOf(pod).filter((status) => isDown(status, inventory));
  if (down.length === 0 || !isOverdue(pod, down, inventory)) return undefined;
  const cluster = inventory.at(pod);
  const claims = claimsOf(storageVolumesOf(pod, cluster));
  return inventory.optional(() => [
    ...reportersIn(inventory.registry).flatMap((report) => report(pod, claims, cluster) ?? []),
    ...down.flatMap((status) => reportOf(status, pod, cluster)),
  ])[0];
}

export const outOfSpace: ObjectRule<Pod> = {
  id: "out-of-space",
  title: "Pod is out of disk space",
  kind: Pods,
  check(pod, inventory) {
    const report = reportOn(pod, inventory);
    if (!report) return null;
    const { claim, evidence, reporter, advice, insteadOfExpanding } = report;
    const offer = insteadOfExpanding
      ? { remedies: [], nextStep: insteadOfExpanding }
      : offerExpansion(claim, inventory);
    return blocked(pod, waitingSince(pod), inventory, {
      id: qualifiedName(claim),
      text: `PVC ${claim.name} is full.`,
      brief: "The PVC is full.",
      nextStep:
        offer.remedies.length > 0
          ? sentences("Give the PVC more room.", offer.nextStep, advice, UNTIL_RESTART)
          : sentences(offer.nextStep, advice),
      remedies: offer.remedies,
      evidence,
      claims: [claim],
      related: reporter ? [reporter] : [],
    });
  },
};
