import { capitalize } from "@/server/model/words";
import type { Blockage } from "../blocked";
import { unregisteredDriverIn } from "./driver-not-registered";
import { quoted, WHILE_EXPANDING, type Failure } from "./failures";
import { fingerprintOf } from "./fingerprint";
import { backendOf, claimsOf, identityOf, labelOf, type StorageVolume } from "./pod-volumes";
import { firstOf, stalledPodRule } from "./rule";
import type { StalledPod } from "./stalled-pod";

interface KnownError {
  id: string;
  pattern: RegExp;
  /** Whether one fix cures this volume alone, or all that the same backend serves. */
  cures: "volume" | "backend";
  /** Completes "… cannot be mounted: ". */
  because: string;
  nextStep: string;
}

/** The first that matches counts. */
const KNOWN_ERRORS: readonly KnownError[] = [
  {
    id: "expansion",
    pattern: WHILE_EXPANDING,
    cures: "volume",
    because: "the node must first grow the file system, and that fails",
    nextStep: "Fix what the driver's error names. The pod starts once the expansion has finished.",
  },
  {
    id: "plugin-down",
    pattern: /dial unix \S+: connect: /,
    cures: "backend",
    because: "the driver's node plugin does not answer",
    nextStep: "Find the driver's DaemonSet pod on the node, read its log, and restart it.",
  },
  {
    id: "no-helper",
    pattern: /unknown filesystem type|mount\.<type> helper|executable file not found/,
    cures: "backend",
    because: "the node lacks the tools for this type of file system",
    nextStep:
      "Check the fsType of the PV or its StorageClass. If it is right, install that file system's tools on the node, such as nfs-common, cifs-utils or xfsprogs.",
  },
  {
    id: "file-system",
    pattern: /bad superblock|can't read superblock|UNEXPECTED INCONSISTENCY|'fsck' found errors|needs cleaning/i,
    cures: "volume",
    because: "the file system is damaged, or does not suit the fsType or the mount options",
    nextStep:
      "Read dmesg on the node, and check the PV's fsType and mountOptions. If the file system is damaged, take a snapshot before you repair it. Do not format it.",
  },
  {
    id: "denied",
    pattern: /access denied by server|mount error\(13\)/i,
    cures: "backend",
    because: "the file server refuses access",
    nextStep: "Check that the server exports this path to the node's address, and that any credentials are right.",
  },
  {
    id: "unreachable",
    pattern:
      /mount(?:\.\w+:| error).{0,200}(?:timed out|connection refused|no route to host|host is down|unreachable|resolve)|Output: Failed to resolve/i,
    cures: "backend",
    because: "the file server cannot be reached",
    nextStep: "From the node itself, check the server's name, its address and the firewall between them.",
  },
];

const OWNERSHIP = /Setting volume ownership/;
const TIMEOUT = /code = (?:DeadlineExceeded|Aborted)|context deadline exceeded/;

/** As in `server:/export` and `//server/share`. */
const MOUNTED_FROM = /Mounting arguments:.*? (?:\/\/([^\s/]+)\/|([^\s/]+):\/)/;

function serverOf({ source }: StorageVolume, message: string): string {
  const [, smb, nfs] = MOUNTED_FROM.exec(message) ?? [];
  return source?.nfs?.server ?? source?.csi?.volumeAttributes?.server ?? smb ?? nfs ?? "";
}

function isTimeout({ step, message }: Failure): boolean {
  return step === "wait" || (TIMEOUT.test(message) && !KNOWN_ERRORS.some(({ pattern }) => pattern.test(message)));
}

function explainError(failure: Failure, stalled: StalledPod): Blockage | undefined {
  const { step, volume, message } = failure;
  if (!volume || (step !== "mount" && step !== "map") || isTimeout(failure) || unregisteredDriverIn(message))
    return undefined;
  const verb = step === "map" ? "mapped" : "mounted";
  const backend = `${step}:${backendOf(volume)}:${serverOf(volume, message)}`;
  const common = { evidence: [quoted(failure, stalled.pod)], claims: claimsOf([volume]) };
  const known = KNOWN_ERRORS.find(({ pattern }) => pattern.test(message));
  if (!known)
    return {
      ...common,
      id: `${backend}:${fingerprintOf(failure, stalled)}`,
      text: `${labelOf(volume)} cannot be ${verb} on node ${stalled.nodeName}.`,
      textForMany: `Their volumes cannot be ${verb}, all with the same error.`,
      brief: `The volume cannot be ${verb}.`,
      nextStep: `Fix what the error in the evidence names. The log of ${volume.driver ? `${volume.driver}'s pod` : "the kubelet"} on the node has more. The kubelet tries again every two minutes.`,
    };
  const isOwn = known.cures === "volume";
  return {
    ...common,
    id: `${known.id}:${isOwn ? identityOf(volume, stalled.pod) : backend}`,
    text: `${labelOf(volume)} cannot be ${verb} on node ${stalled.nodeName}: ${known.because}.`,
    textForMany: `${isOwn ? labelOf(volume) : "Their volumes"} cannot be ${verb}: ${known.because}.`,
    brief: `${capitalize(known.because)}.`,
    nextStep: known.nextStep,
  };
}

function explainTimeout(failure: Failure, { pod, nodeName }: StalledPod): Blockage | undefined {
  const { step, volume, message } = failure;
  if (!volume || step === "attach" || step === "start" || !isTimeout(failure)) return undefined;
  const common = { evidence: [quoted(failure, pod)], claims: claimsOf([volume]) };
  if (OWNERSHIP.test(message))
    return {
      ...common,
      id: `ownership:${identityOf(volume, pod)}`,
      text: `The kubelet is still giving every file in ${labelOf(volume)} to the pod's fsGroup.`,
      brief: "The kubelet is still giving every file in the volume to the fsGroup.",
      nextStep:
        "Let it finish, since a new pod would begin again. To skip this next time, set fsGroupChangePolicy: OnRootMismatch in the pod's securityContext.",
    };
  return {
    ...common,
    id: `${backendOf(volume)}:${serverOf(volume, message)}`,
    text: `Mounting ${labelOf(volume)} on node ${nodeName} times out.`,
    textForMany: "Mounting their volumes times out.",
    brief: "Mounting the volume times out.",
    nextStep: `Check that the node can reach the storage, and read the log of ${volume.driver ? `${volume.driver}'s pod and of ` : ""}the kubelet there. If the pod has an fsGroup and the volume has many files, set fsGroupChangePolicy: OnRootMismatch.`,
  };
}

export const mountFailed = stalledPodRule("mount-failed", "Volume does not mount", (stalled) =>
  firstOf(stalled.failures, (failure) => explainError(failure, stalled)),
);

export const mountTimeout = stalledPodRule("mount-timeout", "Mount times out", (stalled) =>
  firstOf(stalled.failures, (failure) => explainTimeout(failure, stalled)),
);
