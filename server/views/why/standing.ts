import { isWaiting, type ObjectChain } from "@/server/findings/why/chain";
import type { Inventory } from "@/server/inventory/inventory";
import { warningsAbout } from "@/server/inventory/links";
import type { Evidence } from "@/server/model/finding";
import { eventTime } from "@/server/model/kubernetes/cluster";
import { containerStatusesOf, SANDBOX_READY } from "@/server/model/kubernetes/containers";
import { conditionOf, type KubeObject } from "@/server/model/kubernetes/object";
import { isPodReady, Pods, type Pod, type Templated } from "@/server/model/kubernetes/workloads";
import { qualifiedName } from "@/server/model/ref";
import { capitalize, count } from "@/server/model/words";

export type State = "stuck" | "waiting" | "at-risk" | "not-storage" | "unknown" | "ok" | "in-use" | "held" | "unused";

/** How things stand with an object that no finding holds back. */
export interface Standing {
  state: State;
  /** What is plain to see, in a sentence. */
  sight: string;
  /** What follows for storage. It is left unsaid where a finding has more to say. */
  conclusion?: string;
  evidence: Evidence[];
  nextStep?: string;
}

const NOT_STORAGE = "Storage is not the reason.";
const UNEXPLAINED = "No storage cause was found, and none is ruled out.";
const OF_VOLUMES = /volume|claim|(?<!ephemeral-)storage|\/capacity|free space/i;
const VOLUME_FAILED = /^Failed(Mount|AttachVolume|MapVolume|Binding)$/;
/** A kubelet reports a missing ConfigMap or Secret as a failed mount too. */
const NO_CONFIG = /(configmap|secret) "[^"]+" not found/i;
/** The kubelet's path of a mounted volume, other than one that it fills itself. */
const IN_A_VOLUME = /\/volumes\/(?!kubernetes\.io~(?:configmap|secret|projected|downward-api|empty-dir))[\w.-]+~/;
/** What a container waits for until the kubelet gets to it, which is after the mounts. */
const NOT_REACHED = new Set([undefined, "ContainerCreating", "PodInitializing"]);

const NOUNS: Record<string, string> = { Pod: "pod", PersistentVolumeClaim: "PVC", PersistentVolume: "PV" };

export function nounFor({ kind }: { kind: string }): string {
  return NOUNS[kind] ?? kind;
}

export function titleOf(object: KubeObject): string {
  return capitalize(`${nounFor(object)} ${qualifiedName(object)}`);
}

function describeCommand({ kind, name, namespace }: KubeObject): string {
  return `See kubectl describe ${kind.toLowerCase()} ${name} -n ${namespace}`;
}

function containerEvidence(pod: Pod): Evidence[] {
  return containerStatusesOf(pod).flatMap(({ name, state }) => {
    const { reason, message } = state?.waiting ?? {};
    return NOT_REACHED.has(reason)
      ? []
      : { text: `Container ${name} waits with ${reason}${message ? `: ${message}` : "."}` };
  });
}

function hasMounted(pod: Pod): boolean {
  const begun = containerStatusesOf(pod).some(({ state }) => state?.running ?? state?.terminated);
  return begun || pod.status.phase === "Running" || conditionOf(pod, SANDBOX_READY)?.status === "True";
}

/** `clears` is set only where what Kubernetes says points away from storage. */
function whatKubernetesSays(pod: Pod, inventory: Inventory): { evidence: Evidence[]; clears: boolean } {
  if (!pod.spec.nodeName) {
    const { message } = conditionOf(pod, "PodScheduled") ?? {};
    const evidence = message ? [{ text: `The scheduler says: ${message}` }] : [];
    return { evidence, clears: Boolean(message) && !OF_VOLUMES.test(message ?? "") };
  }
  const containers = containerEvidence(pod);
  if (containers.length > 0)
    return { evidence: containers, clears: !containers.some(({ text }) => IN_A_VOLUME.test(text)) };
  const mounted = hasMounted(pod);
  const isOfVolumes = ({ reason = "" }): boolean => VOLUME_FAILED.test(reason);
  const warning = warningsAbout(inventory, pod).find(
    (each) => each.reason !== "FailedScheduling" && !(mounted && isOfVolumes(each)),
  );
  if (!warning) return { evidence: [], clears: mounted };
  const { reason, message = "" } = warning;
  const lacksConfig = NO_CONFIG.test(message) && !/rpc error|csi/i.test(message);
  return {
    evidence: [{ text: `Its last warning is ${reason}: ${message}` }],
    clears: mounted || (isOfVolumes(warning) ? lacksConfig : !OF_VOLUMES.test(message)),
  };
}

export function standingOfPod(pod: Pod, inventory: Inventory): Standing {
  const title = titleOf(pod);
  const { phase = "Pending" } = pod.status;
  const hasVolumes = (pod.spec.volumes ?? []).length > 0;
  if (!isWaiting(pod)) {
    if (isPodReady(pod)) {
      const conclusion = hasVolumes ? "Its volumes are mounted." : "It has no persistent storage.";
      return { state: "ok", sight: `${title} is running and ready.`, conclusion, evidence: [] };
    }
    const sight = `${title} has ${phase === "Failed" ? "failed" : "finished"}.`;
    return { state: "ok", sight, conclusion: "It is not waiting for storage.", evidence: [] };
  }
  const nextStep = describeCommand(pod);
  if (pod.deletedAt !== null) {
    const [warning] = warningsAbout(inventory, pod).filter((each) => eventTime(each) >= (pod.deletedAt ?? 0));
    const evidence = [
      ...pod.finalizers.map((finalizer) => ({ text: `It waits for the finalizer ${finalizer}.` })),
      ...(warning ? [{ text: `Its last warning is ${warning.reason}: ${warning.message}` }] : []),
    ];
    const state = !inventory.isOverdue(pod.deletedAt) ? "waiting" : hasVolumes ? "unknown" : "not-storage";
    const conclusion = { waiting: "It is not overdue yet.", unknown: UNEXPLAINED, "not-storage": NOT_STORAGE }[state];
    return { state, sight: `${title} is Terminating.`, conclusion, evidence, nextStep };
  }
  const { evidence, clears } = whatKubernetesSays(pod, inventory);
  const sight = `${title} is ${phase === "Running" ? "running, but not ready" : phase}.`;
  // A program can fail on what it finds in a volume, so a running pod is not cleared outright.
  if (clears && phase === "Running" && hasVolumes) {
    const conclusion = "Its volumes are mounted, and nothing that was read points to storage.";
    return { state: "not-storage", sight, conclusion, evidence, nextStep };
  }
  if (clears) return { state: "not-storage", sight, conclusion: NOT_STORAGE, evidence, nextStep };
  if (!inventory.isOverdue(pod.createdAt))
    return { state: "waiting", sight, conclusion: "It is not overdue yet, and no cause shows so far.", evidence };
  if (!hasVolumes && evidence.length === 0)
    return { state: "not-storage", sight, conclusion: "It has no persistent storage.", evidence, nextStep };
  return { state: "unknown", sight, conclusion: UNEXPLAINED, evidence, nextStep };
}

export function standingOfWorkload({ object, workloads, pods }: ObjectChain, inventory: Inventory): Standing {
  const title = titleOf(object);
  const nextStep = describeCommand(object);
  if (!inventory.at(object).hasRead(Pods, object.namespace))
    return { state: "unknown", sight: `The pods of ${title} could not be read.`, evidence: [] };
  const wanted = (object as Templated).spec.replicas;
  const ready = pods.filter(isPodReady).length;
  const sight =
    pods.length === 0 && !wanted
      ? `${title} has no pods.`
      : `${title} has ${wanted ? `${ready} of ${count(wanted, "pod")}` : count(ready, "pod")} ready.`;
  if (pods[0] && isWaiting(pods[0])) {
    const own = standingOfPod(pods[0], inventory);
    return { ...own, sight: `${sight} ${own.sight}` };
  }
  const isShort = wanted === undefined ? pods.length === 0 : ready < wanted;
  const [refusal] = (isShort ? workloads : [])
    .flatMap((workload) => warningsAbout(inventory, workload))
    .filter(({ reason }) => reason === "FailedCreate")
    .sort((a, b) => eventTime(b) - eventTime(a));
  if (refusal) {
    const evidence = [{ text: `It could not create a pod: ${refusal.message}` }];
    return OF_VOLUMES.test(refusal.message ?? "")
      ? { state: "unknown", sight, conclusion: UNEXPLAINED, evidence, nextStep }
      : { state: "not-storage", sight, conclusion: NOT_STORAGE, evidence, nextStep };
  }
  if (isShort && wanted) return { state: "unknown", sight, conclusion: UNEXPLAINED, evidence: [], nextStep };
  return { state: "ok", sight, conclusion: "None of its pods is waiting for storage.", evidence: [] };
}
