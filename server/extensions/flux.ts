import { join } from "shlex";
import type { Extension } from "@/server/extension-points/extension";
import { heldByMark } from "@/server/holders/holder-source";
import { holdsWhatIsMarked } from "@/server/holders/object-marks";
import type { Reconciler } from "@/server/holders/reconciler";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { qualifiedName } from "@/server/model/ref";

const PRUNE = "kustomize.toolkit.fluxcd.io/prune";
const RECONCILE = "kustomize.toolkit.fluxcd.io/reconcile";
const FORCE = "kustomize.toolkit.fluxcd.io/force";
const CONTROLLERS = [
  ["Kustomization", "kustomize.toolkit.fluxcd.io"],
  ["HelmRelease", "helm.toolkit.fluxcd.io"],
] as const;

function controllerOf({ labels }: KubeObject): { kind: string; namespace?: string; name: string } | null {
  for (const [kind, prefix] of CONTROLLERS) {
    const name = labels[`${prefix}/name`];
    if (name) return { kind, namespace: labels[`${prefix}/namespace`], name };
  }
  return null;
}

function managerOf(object: KubeObject): string | null {
  const controller = controllerOf(object);
  return controller && `${controller.kind} ${qualifiedName(controller)}`;
}

/** Its objects are not read, so it is never known to be suspended. */
function reconciles(object: KubeObject): Reconciler | null {
  const controller = controllerOf(object);
  const setting = (key: string): string | undefined => (object.annotations[key] ?? object.labels[key])?.toLowerCase();
  if (!controller || setting(RECONCILE) === "disabled") return null;
  const { kind, namespace, name } = controller;
  const command = (verb: string): string =>
    join(["flux", verb, kind.toLowerCase(), ...(namespace ? [`--namespace=${namespace}`] : []), "--", name]);
  return {
    name: `Flux ${managerOf(object)}`,
    record: "in Git",
    when: "when it next reconciles",
    pause: { stop: command("suspend"), start: command("resume") },
    replacesBy: setting(FORCE) === "enabled" ? `${FORCE}: enabled` : undefined,
  };
}

export const flux: Extension = {
  id: "flux",
  ...holdsWhatIsMarked(({ labels, annotations }) =>
    [labels[PRUNE], annotations[PRUNE]].includes("disabled")
      ? heldByMark("flux-keep", "Flux", "Pruning is disabled for it, so it is meant to be kept.")
      : null,
  ),
  recreates(claim) {
    const manager = managerOf(claim);
    return manager && `Flux ${manager} brings this PVC back empty when it next reconciles. Remove it from Git first.`;
  },
  reconciles,
  ownsSize(claim, size) {
    const manager = managerOf(claim);
    return (
      manager &&
      `Flux ${manager} has this PVC's size in Git. Set it to ${size} there too, or Flux will try to lower the request, and fail.`
    );
  },
};
