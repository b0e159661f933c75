import { schedulingBlockageOf } from "@/server/findings/pods/scheduling/diagnose";
import { mentions, reportOn, type SchedulerReport } from "@/server/findings/pods/scheduling/scheduler-report";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { boundPv, podsNaming, warningsAbout } from "@/server/inventory/links";
import { isLocal, pinsNodes } from "@/server/inventory/locality";
import { NO_PROVISIONER } from "@/server/inventory/placement";
import { isForOnePod, SELECTED_NODE } from "@/server/model/kubernetes/binding";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { excerptOf } from "@/server/model/kubernetes/driver-error";
import { conditionOf } from "@/server/model/kubernetes/object";
import { Claims, StorageClasses, type Claim } from "@/server/model/kubernetes/storage";
import { claimNamesOf, isActive, type Pod } from "@/server/model/kubernetes/workloads";
import type { Judgement } from "@/server/model/plan";
import { MINUTE, SECOND, sentences } from "@/server/model/words";
import { failed, pending } from "../check";
import { whyNeverBound } from "../parts/dead-ends";
import { afterWait } from "./starting";

/** For the scheduler to see what the run has only just made or removed. */
const SETTLE_MS = 5 * SECOND;
/** For the pods that are leaving a full node to go. */
const MAKE_ROOM_MS = 45 * SECOND;
/** For the binder, which looks every 15 seconds. */
const BIND_MS = 20 * SECOND;
const PROVISION_MS = MINUTE;
const SCALE_UP_MS = 5 * MINUTE;
/** A provisioner that gives up waiting for its driver asks again, while the disk is still being made. */
const STILL_AT_WORK = /code = (DeadlineExceeded|Aborted)|context deadline exceeded/;

/** Undefined for a claim that is bound, or that waits for the helper to have a node. */
function judgeClaim(claim: Claim, pod: Pod, inventory: Inventory): Judgement | undefined {
  const lead = `The helper pod's PVC ${claim.name}`;
  if (claim.deletedAt !== null) return failed(`${lead} is being deleted.`);
  if (claim.status.phase === "Lost") return failed(`${lead} has lost its PV.`);
  if (claim.status.phase === "Bound") return undefined;
  const never = whyNeverBound(claim, inventory);
  if (never) return failed(`${lead} cannot be bound. ${never}`);
  const { volumeName, storageClassName = "" } = claim.spec;
  if (volumeName) return pending(`${lead} is being bound to PV ${volumeName}.`);

  const storageClass = inventory.optional(() => inventory.at(claim).get(StorageClasses, storageClassName));
  const error = warningsAbout(inventory, claim).find(({ reason }) => reason === "ProvisioningFailed")?.message;
  const isAsked = storageClass?.volumeBindingMode === "Immediate" || SELECTED_NODE in claim.annotations;
  if (isAsked && storageClass?.provisioner === NO_PROVISIONER)
    return afterWait(
      pod,
      BIND_MS,
      inventory,
    )(`${lead} has no PV, and StorageClass ${storageClassName} makes none. Create one that fits it.`);
  if (error && !STILL_AT_WORK.test(error))
    return afterWait(pod, PROVISION_MS, inventory)(`${lead} gets no volume. Its provisioner said: ${excerptOf(error)}`);
  return isAsked
    ? pending(`${storageClass?.provisioner ?? "A provisioner"} is making the volume for PVC ${claim.name}.`)
    : undefined;
}

/** An autoscaler shows itself only in events that we do not read, so any cluster of machines that a cloud manages may have one. */
function mayGetNewNode(pod: Pod, claims: readonly Claim[], cluster: Scope): boolean {
  const terms = pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const pvs = claims.flatMap((claim) => boundPv(cluster, claim) ?? []);
  if (pinsNodes(terms ?? []) || pvs.some(isLocal)) return false;
  return !cluster.hasRead(Nodes) || cluster.list(Nodes).some(({ spec }) => spec.providerID);
}

/** What the scheduler said of a claim may be over, and it has yet to look again. */
function isPassing(report: SchedulerReport, pod: Pod, claims: readonly Claim[], cluster: Scope): boolean {
  if (mentions(report, "unbound-claim", "claim")) return true;
  const rivals = claims.filter(isForOnePod).flatMap((claim) => podsNaming(cluster, claim).filter(isActive));
  return mentions(report, "single-pod") && rivals.every(({ uid, deletedAt }) => uid === pod.uid || deletedAt !== null);
}

function adviceOn(report: SchedulerReport, onStorage?: string): string | undefined {
  if (mentions(report, "resources"))
    return "Make room on the node, or lower helpers.resources.requests in Unberth's config.";
  if (/taint|were unschedulable/.test(report.message))
    return "Uncordon the node or lift its taint, or add a toleration to helpers.tolerations in Unberth's config.";
  return (
    onStorage ?? (mentions(report, "placement") ? "No node is the one that it needs, or is in its zone." : undefined)
  );
}

/** For a helper that has no node yet. */
export function judgeScheduling(pod: Pod, inventory: Inventory): Judgement {
  const cluster = inventory.at(pod);
  const found = claimNamesOf(pod).map((name) => cluster.get(Claims, name, pod.namespace) ?? name);
  const missing = found.find((each) => typeof each === "string");
  if (missing) return afterWait(pod, SETTLE_MS, inventory)(`The helper pod's PVC ${missing} does not exist.`);
  const claims = found.filter((each) => typeof each !== "string");
  const answers = claims.flatMap((claim) => judgeClaim(claim, pod, inventory) ?? []);
  const worst = answers.find(({ state }) => state === "failed") ?? answers[0];
  if (worst) return worst;

  const report = conditionOf(pod, "PodScheduled")?.reason === "Unschedulable" && reportOn(pod, inventory);
  if (!report) return pending("The scheduler has yet to give it a node.");
  const said = `The scheduler says: ${report.message}.`;
  return inventory.optional(() => {
    if (isPassing(report, pod, claims, cluster)) return pending(said);
    const blockage = schedulingBlockageOf(pod, inventory);
    const note = sentences(
      "The helper pod is unschedulable.",
      blockage?.text,
      adviceOn(report, blockage?.nextStep),
      said,
    );
    const isNodeLacking = !mentions(report, "single-pod", "no-pv");
    if (isNodeLacking && mayGetNewNode(pod, claims, cluster))
      return afterWait(pod, SCALE_UP_MS, inventory)(`${note} An autoscaler is given 5 minutes to add a node.`);
    return afterWait(pod, mentions(report, "resources") ? MAKE_ROOM_MS : SETTLE_MS, inventory)(note);
  });
}
