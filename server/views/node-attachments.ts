import { slotsTakenOn } from "@/server/findings/pods/scheduling/attach-limit";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { CsiNodes, type CsiNode } from "@/server/model/kubernetes/limits";
import { Attachments, Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import type { Viewer } from "./viewer";

const NEARLY_FULL = 0.8;
const COUNTED = [Nodes, Pods, Claims, PersistentVolumes, Attachments];

export interface DriverSlots {
  driver: string;
  used: number;
  /** Null where the driver sets none. */
  limit: number | null;
  nearlyFull: boolean;
}

export type NodeAttachments =
  | { state: "limit-unread" }
  /** With `partial`, each `used` is only a lower bound. No drivers means that none sets a limit or has a volume here. */
  | { state: "read"; drivers: DriverSlots[]; partial: boolean };

function isNearly(used: number, limit: number | null | undefined): boolean {
  return limit != null && used >= limit * NEARLY_FULL;
}

/** Null for someone limited to namespaces, since the count takes in every namespace's volumes. */
export function nodeAttachments(viewer: Viewer, source: string, node: string): NodeAttachments | null {
  if (!viewer.sees({ source })) return null;
  const { facts } = viewer.inventoryService;
  if (facts.gap({ source, kind: CsiNodes })) return { state: "limit-unread" };
  const cluster = viewer.inventoryService.inventory(source).at(source);
  const all = (cluster.get(CsiNodes, node)?.spec.drivers ?? []).map(({ name: driver, allocatable }): DriverSlots => {
    const [used, limit] = [slotsTakenOn(cluster, node, driver).length, allocatable?.count ?? null];
    return { driver, used, limit, nearlyFull: isNearly(used, limit) };
  });
  return {
    state: "read",
    drivers: all.filter(({ used, limit }) => used > 0 || limit !== null),
    partial: COUNTED.some((kind) => facts.gap({ source, kind })),
  };
}

/** For ranking a thousand nodes: only one with about as many `volumes` as a limit is counted exactly. */
export function isNearlyFull(viewer: Viewer, source: string, node: string, volumes: number): boolean {
  const csiNode = viewer.inventoryService.facts.get({ source, kind: CsiNodes, name: node }) as CsiNode | undefined;
  if (!csiNode?.spec.drivers?.some(({ allocatable }) => isNearly(volumes, allocatable?.count))) return false;
  const attachments = nodeAttachments(viewer, source, node);
  return attachments?.state === "read" && attachments.drivers.some(({ nearlyFull }) => nearlyFull);
}
