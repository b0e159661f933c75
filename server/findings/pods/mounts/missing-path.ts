import { containerStatusesOf, volumeMountsOf } from "@/server/model/kubernetes/containers";
import type { Blockage } from "../blocked";
import { quoted, type Failure } from "./failures";
import { claimsOf, identityOf, labelOf } from "./pod-volumes";
import { firstOf, stalledPodRule } from "./rule";
import type { StalledPod } from "./stalled-pod";

type Explanation = Pick<Blockage, "id" | "text" | "textForMany" | "brief" | "nextStep">;

const LOCAL_PATH = /: path "([^"]{1,300})" does not exist|EvalHostSymlinks failed.*?: lstat (\S{1,300}): no such file/;
const HOST_PATH = /hostPath type check failed: (.{1,300}) is not an? ([a-z ]{1,20})$/;
const NO_EXPORT = /reason given by server: No such file or directory/i;
const SUB_PATH = /failed to (?:prepare subPath|create subPath directory) for volumeMount/;

function onNode({ volume, message }: Failure, { nodeName }: StalledPod): Explanation | undefined {
  const [, hostPath, type] = HOST_PATH.exec(message) ?? [];
  if (hostPath && !volume)
    return {
      id: `host:${hostPath}`,
      text: `It mounts ${hostPath} from node ${nodeName}, which has no such ${type}.`,
      textForMany: `They mount ${hostPath} from their nodes, which have no such ${type}.`,
      brief: `The node has no ${type} at the hostPath.`,
      nextStep: `Put ${hostPath} on the node, correct the hostPath's path or type, or keep the pod to the nodes that have it.`,
    };
  const [, localPath, device] = LOCAL_PATH.exec(message) ?? [];
  // For a device, the kubelet names the first part of the path that is not there.
  const path = hostPath ?? (volume && (localPath ?? (device && (volume.source?.local?.path ?? device))));
  if (!path) return undefined;
  const fault = type ? `is not a ${type}` : "does not exist";
  return {
    id: `${nodeName}:${path}`,
    text: `Its volume's path, ${path}, ${fault} on node ${nodeName}.`,
    textForMany: `Their volume's path, ${path}, ${fault} on node ${nodeName}.`,
    brief: `The volume's path ${fault} on node ${nodeName}.`,
    nextStep: device
      ? `Reconnect the device on node ${nodeName}. If it has another name now, make the PV again with a path under /dev/disk/by-id.`
      : `On node ${nodeName}, mount the disk that belongs at ${path}. Create the ${type ?? "directory"} only if the volume is new, since the pod would start with no data.`,
  };
}

function onServer({ volume, message }: Failure, { pod }: StalledPod): Explanation | undefined {
  if (!volume || !NO_EXPORT.test(message)) return undefined;
  return {
    id: `export:${identityOf(volume, pod)}`,
    text: `The NFS server does not have the directory of ${labelOf(volume)}.`,
    brief: "The NFS server does not have the volume's directory.",
    nextStep:
      "Restore the directory on the server, and export it. Create an empty one only if the volume is new, since the pod would start with no data.",
  };
}

function inVolume({ volume, message }: Failure, { pod }: StalledPod): Explanation | undefined {
  if (!volume || !SUB_PATH.test(message)) return undefined;
  const mounts = containerStatusesOf(pod).flatMap(({ name, state }) =>
    SUB_PATH.test(state?.waiting?.message ?? "") ? volumeMountsOf(pod, name) : [],
  );
  const [path, other] = new Set(
    mounts.flatMap(({ name, subPath, subPathExpr }) => (name === volume.name ? (subPath ?? subPathExpr ?? []) : [])),
  );
  const subPath = path && !other ? `The subPath ${path}` : "A subPath";
  return {
    id: `sub-path:${identityOf(volume, pod)}:${subPath}`,
    text: `${subPath} cannot be opened or created in ${labelOf(volume)}.`,
    brief: "A subPath cannot be opened or created in the volume.",
    nextStep:
      "Mount the whole volume in another pod, and make the subPath a real directory. The kubelet cannot if the volume is read-only, full or stale, or if a file or a broken link is in the way. Its log says which.",
  };
}

export const missingPath = stalledPodRule("missing-path", "Volume's path is missing", (stalled) =>
  firstOf(stalled.failures, (failure) => {
    const found = onNode(failure, stalled) ?? onServer(failure, stalled) ?? inVolume(failure, stalled);
    return found && { ...found, evidence: [quoted(failure, stalled.pod)], claims: claimsOf([failure.volume]) };
  }),
);
