import { quote } from "shlex";
import type { Extension } from "@/server/extension-points/extension";
import { heldByMark } from "@/server/holders/holder-source";
import { holdsWhatIsMarked } from "@/server/holders/object-marks";
import type { Reconciler, StopAndStart } from "@/server/holders/reconciler";
import { defineIndex } from "@/server/inventory/fact-index";
import type { Scope } from "@/server/inventory/inventory";
import { kubeKind, type KubeObject } from "@/server/model/kubernetes/object";
import { Claims } from "@/server/model/kubernetes/storage";
import { templatedKinds } from "@/server/model/kubernetes/workloads";
import { qualifiedName } from "@/server/model/ref";

type Application = KubeObject<
  { syncPolicy?: { automated?: { enabled?: boolean; selfHeal?: boolean }; syncOptions?: string[] } },
  { resources?: { kind?: string; namespace?: string; name: string }[] }
>;

const SYNC_OPTIONS = "argocd.argoproj.io/sync-options";
const KEEPING_OPTION = /\b(Prune|Delete)=(false|confirm)\b/;

const Applications = kubeKind<Application>({
  kind: "Application",
  group: "argoproj.io",
  plural: "applications",
  versions: ["v1alpha1"],
  keep: [
    "spec.syncPolicy.automated.enabled",
    "spec.syncPolicy.automated.selfHeal",
    "spec.syncPolicy.syncOptions",
    "status.resources.kind",
    "status.resources.namespace",
    "status.resources.name",
  ],
});

const keyOf = (object: { kind?: string; namespace?: string; name: string }): string =>
  `${object.kind}/${qualifiedName(object)}`;
const INDEXED = new Set([Claims, ...templatedKinds].map(({ kind }) => kind));
const applicationsByObject = defineIndex(Applications, ({ status }) =>
  (status.resources ?? []).filter(({ kind = "" }) => INDEXED.has(kind)).map(keyOf),
);

function listing(object: KubeObject, cluster: Scope): Application | undefined {
  return cluster.inventory.optional(() => cluster.find(applicationsByObject, keyOf(object)))[0];
}

function applicationOf(object: KubeObject, cluster: Scope): string | undefined {
  // An operator may copy the annotation from its own object, so it counts only when it names this one.
  const [application, , tracked] = object.annotations["argocd.argoproj.io/tracking-id"]?.split(":") ?? [];
  if (tracked === qualifiedName(object)) return application;
  // Charts set the usual tracking label too, so the label alone proves nothing.
  return listing(object, cluster)?.name ?? object.labels["argocd.argoproj.io/instance"];
}

function pauseOf(name: string, application: Application | undefined): StopAndStart | undefined {
  const set = `argocd app set ${quote(name)} --self-heal`;
  // It may be in another cluster.
  if (!application) return { stop: `${set}=false`, start: `# If it healed itself before: ${set}` };
  const { enabled = true, selfHeal = false } = application.spec.syncPolicy?.automated ?? {};
  const [owner] = application.owners;
  const above = owner ? `\n# ${owner.kind} ${owner.name} would turn that on again, so change it there.` : "";
  return enabled && selfHeal ? { stop: `${set}=false${above}`, start: set } : undefined;
}

function reconciles(object: KubeObject, cluster: Scope): Reconciler | null {
  const name = applicationOf(object, cluster);
  if (!name) return null;
  const application = listing(object, cluster);
  const options = [object.annotations[SYNC_OPTIONS], application?.spec.syncPolicy?.syncOptions].join();
  return {
    name: `Argo CD application ${name}`,
    record: "in Git",
    when: "at its next sync",
    pause: pauseOf(name, application),
    replacesBy: /\bForce=true\b/.test(options) ? "the sync option Force=true" : undefined,
  };
}

export const argoCd: Extension = {
  id: "argo-cd",
  // It lists what it has synced, wanted or not.
  unsearched: [{ group: "argoproj.io", kinds: ["Application"] }],
  kinds: [Applications],
  ...holdsWhatIsMarked(({ annotations }) => {
    const option = KEEPING_OPTION.exec(annotations[SYNC_OPTIONS] ?? "");
    return option && heldByMark("argo-cd-keep", "Argo CD", `The sync option ${option[0]} says that it is to be kept.`);
  }),
  recreates(claim, cluster) {
    const application = applicationOf(claim, cluster);
    if (!application) return null;
    return `Argo CD application ${application} brings this PVC back empty at its next sync. Remove it from Git first.`;
  },
  reconciles,
  ownsSize(claim, size, cluster) {
    const application = applicationOf(claim, cluster);
    if (!application) return null;
    return `Argo CD application ${application} has this PVC's size in Git. Set it to ${size} there too, or its next sync will try to lower the request, and fail.`;
  },
};
