import { join } from "shlex";
import type { Words } from "@/server/extension-points/cloud-disks";
import type { Registry } from "@/server/extension-points/registry";
import { csiHandle } from "@/server/inventory/disk-handles";
import { providerOf } from "@/server/inventory/providers";
import type { ActorVolume } from "../kinds";

const NODE = "NODE";

export interface ManualDetach {
  command: string;
  /** How to use that command. */
  guide: string;
}

/** First where the disk is attached, since neither the record nor our history need be right, then the detach. */
function throughCloud(lines: Words[], node: string | null): ManualDetach {
  const known = node ? `It was last seen on ${node}` : "Its node is not known";
  const fill = lines.flat().some((word) => word === NODE || word.endsWith(`=${NODE}`))
    ? ` Put that in place of ${NODE}.`
    : "";
  return {
    command: lines.map((words) => join([...words])).join("\n"),
    guide: `${known}; the first command shows where it is.${fill}`,
  };
}

/** By the CSI specification, a request with no node detaches the volume from all of them. */
function throughDriver({ driver, handle }: ActorVolume, node: string | null, kubectl: string): ManualDetach {
  const endpoint = `${kubectl} ${join(["get", `csidriverconfig/${driver}`, "-o", "jsonpath={.spec.controllerEndpoint}"])}`;
  const request = JSON.stringify({ volume_id: handle, ...(node && { node_id: node }) });
  const reach = node
    ? `It was last seen on ${node}, and the commands ask its CSI driver to detach it from there.`
    : "Its node is not known, so the commands ask its CSI driver to detach it from every node.";
  return {
    command: `endpoint=$(${endpoint})\n${join(["grpcurl", "-plaintext", "-proto", "csi.proto", "-d", request])} "\${endpoint#tcp://}" csi.v1.Controller/ControllerUnpublishVolume`,
    guide: `${reach} Run them where the driver's endpoint can be reached, beside csi.proto from github.com/container-storage-interface/spec.`,
  };
}

/** For a disk that no connected cloud lists. `node` is our best knowledge of where it is. */
export function manualDetachOf(
  volume: ActorVolume,
  node: string | null,
  kubectl: string,
  registry: Registry,
): ManualDetach {
  const disk = csiHandle(volume.driver, volume.handle ?? "", registry);
  const lines = disk && providerOf(disk.provider, registry)?.detach?.byHand?.(disk.id, node ?? NODE);
  return lines ? throughCloud(lines, node) : throughDriver(volume, node, kubectl);
}
