import { eventTime, Warnings } from "@/server/model/kubernetes/cluster";
import { rpcErrorIn } from "@/server/model/kubernetes/driver-error";
import { conditionOf, timeOf } from "@/server/model/kubernetes/object";
import type { Claim } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { formatBytes } from "@/server/model/words";
import { whyNoResizer } from "./expandability";
import type { Inventory } from "./inventory";
import { boundPv, warningsAbout } from "./links";
import { isOlderThanMinor } from "./versions";

/** `undetermined` is either `running` or `failing`, which only events tell apart. */
export type ExpansionPhase =
  "not-picked-up" | "running" | "failing" | "undetermined" | "infeasible" | "on-node" | "node-failing" | "node-refused";

/** An expansion that has not finished. Sizes are bytes. */
export interface Expansion {
  phase: ExpansionPhase;
  requested: number;
  capacity: number;
  /** The size that the resizer is working on. */
  attempted: number | null;
  /** A lower request must be larger than this. */
  floor: number;
  /** A lower request must be smaller than this. */
  ceiling: number;
  error: string | null;
  since: number | null;
  summary: string;
  /** Why lowering the request is not offered, or null where it is. */
  whyNot: string | null;
  /** What it takes for an offered lowering to help, where the claim does not show that. */
  caveat: string | null;
}

const RECOVERY_FROM_MINOR = 32;
const NODE_ALONE =
  "Lowering helps only if the driver expands on the node alone. With any other, the disk has already grown, and the cause must be fixed on the node.";
const RESIZE_CONDITIONS = ["Resizing", "ControllerResizeError", "NodeResizeError", "FileSystemResizePending"];

/** The codes that the kubelet takes to mean that a size is infeasible. */
const REFUSALS = ["InvalidArgument", "OutOfRange", "NotFound"];

/** Up to 1.30 the infeasible values ended in "Failed". */
const PHASES = new Map<string | undefined, ExpansionPhase>([
  ["ControllerResizeInfeasible", "infeasible"],
  ["ControllerResizeFailed", "infeasible"],
  ["NodeResizePending", "on-node"],
  ["NodeResizeInProgress", "on-node"],
  ["NodeResizeInfeasible", "node-refused"],
  ["NodeResizeFailed", "node-refused"],
]);

const SUMMARIES: Record<ExpansionPhase, (size: string) => string> = {
  "not-picked-up": (size) => `${size} is requested, and no resizer has begun on it.`,
  running: (size) => `The driver has not confirmed ${size}, and may still be growing the disk.`,
  failing: (size) => `The driver fails to grow the disk to ${size}.`,
  undetermined: (size) => `The driver has failed to grow the disk to ${size}, and may since have begun on it.`,
  infeasible: (size) => `The driver refused to grow the disk to ${size}.`,
  "on-node": (size) => `The disk has grown to ${size}. Its filesystem grows when a pod mounts it.`,
  "node-failing": (size) => `The node fails to grow the filesystem to ${size}.`,
  "node-refused": (size) => `The node refused to grow the filesystem to ${size}.`,
};

function phaseOf(claim: Claim, uncertain: boolean, inventory: Inventory): ExpansionPhase {
  const status = claim.status.allocatedResourceStatuses?.storage;
  const known = PHASES.get(status);
  // The resizer answers a node's refusal by asking again within a second. The condition lasts until the size changes.
  const onNode = conditionOf(claim, "NodeResizeError");
  if (onNode && known === "on-node")
    return REFUSALS.includes(rpcErrorIn(onNode.message)?.code ?? "") ? "node-refused" : "node-failing";
  if (known) return known;
  if (conditionOf(claim, "FileSystemResizePending")) return "on-node";
  if (!status && !conditionOf(claim, "Resizing")) return "not-picked-up";
  if (uncertain || !conditionOf(claim, "ControllerResizeError")) return "running";
  return inventory.at(claim).hasRead(Warnings, claim.namespace) ? "failing" : "undetermined";
}

function whyNotLower(phase: ExpansionPhase, diskHasGrown: boolean, canRecover: boolean): string | null {
  const cannotHelp = (why: string): string => `Lowering the request cannot help. ${why}`;
  if (phase === "on-node")
    return cannotHelp("The disk has already grown, and nothing ever shrinks. A pod must mount it to finish.");
  if (phase === "node-failing") return cannotHelp("The kubelet keeps trying, so fix the cause on the node.");
  if (diskHasGrown) return cannotHelp("The disk has already grown to the requested size, and nothing ever shrinks.");
  if (!canRecover)
    return "This cluster does not let a request be lowered (RecoverVolumeExpansionFailure, on from 1.32). The way out is to set the PV to Retain and make the PVC again against it.";
  if (phase === "running")
    return "Lowering the request cannot help yet. The resizer stays on the larger size until the driver gives a definite answer, and the disk may still grow to it.";
  if (phase === "undetermined")
    return "Unberth cannot tell whether lowering the request would help. Only events show whether the driver's last error was final, and they could not be read. Let Unberth list and watch events, or add them to the export.";
  return null;
}

/** The driver or the node will not give this size, however long it is asked. */
export function isRefused({ phase }: Expansion): boolean {
  return phase === "infeasible" || phase === "node-refused";
}

/** The resizer has done its part. */
export function isOnNode({ phase }: Expansion): boolean {
  return phase === "on-node" || phase === "node-failing" || phase === "node-refused";
}

export function requestedBytes({ spec }: Claim): number {
  return parseQuantity(spec.resources?.requests?.storage) ?? 0;
}

/** Whether a resizer or a kubelet still has a word of its own on the claim. */
export function hasResizeStatus({ status: { allocatedResourceStatuses, conditions = [] } }: Claim): boolean {
  return Boolean(allocatedResourceStatuses?.storage) || conditions.some(({ type }) => RESIZE_CONDITIONS.includes(type));
}

export function expansionOf(claim: Claim, inventory: Inventory): Expansion | null {
  const requested = requestedBytes(claim);
  const capacity = parseQuantity(claim.status.capacity?.storage);
  if (claim.status.phase !== "Bound" || capacity === null || requested <= capacity) return null;

  const cluster = inventory.at(claim);
  // An uncertain error writes only an event, so the condition beside it may be an older one.
  const event = warningsAbout(inventory, claim).find(({ reason }) => reason === "VolumeResizeFailed");
  const condition = conditionOf(claim, "NodeResizeError") ?? conditionOf(claim, "ControllerResizeError");
  const uncertain = rpcErrorIn(event?.message)?.kind === "uncertain";
  const phase = phaseOf(claim, uncertain, inventory);
  const attempted = parseQuantity(claim.status.allocatedResources?.storage);
  const byNode = phase === "node-refused";
  // For a driver that expands on the node alone, the resizer writes the size to the PV though nothing has grown.
  const pv = byNode ? undefined : boundPv(cluster, claim);
  const disk = parseQuantity(pv?.spec.capacity?.storage) ?? capacity;
  const canRecover = attempted !== null || !isOlderThanMinor(cluster, RECOVERY_FROM_MINOR);
  const began = timeOf((condition ?? conditionOf(claim, "Resizing"))?.lastTransitionTime);
  const fixed = pv && phase === "not-picked-up" && whyNoResizer(pv, inventory);
  const whyNot = fixed
    ? `Lowering the request cannot help. ${fixed.text}`
    : whyNotLower(phase, disk >= requested, canRecover);
  return {
    phase,
    requested,
    capacity,
    attempted,
    floor: Math.max(capacity, disk),
    ceiling: byNode ? Math.min(requested, attempted ?? requested) : requested,
    error: (phase === "running" ? event?.message : condition?.message) ?? null,
    since: began ?? (event ? eventTime(event) : null),
    summary: SUMMARIES[phase](formatBytes(phase === "not-picked-up" ? requested : (attempted ?? requested))),
    whyNot,
    caveat: byNode && !whyNot ? NODE_ALONE : null,
  };
}
