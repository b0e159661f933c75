import type { Extension } from "@/server/extension-points/extension";
import { heldBy } from "@/server/holders/holder-source";
import { namingClaims, namingClaimsAt, ownerOfKind, textsAt } from "@/server/holders/references";
import { conditionOf, kubeKind, type Condition, type KubeObject } from "@/server/model/kubernetes/object";

type Volumes = { persistentVolumeClaim?: { claimName: string } }[];

type TektonRun = KubeObject<
  {
    workspaces?: Volumes;
    podTemplate?: { volumes?: Volumes };
    taskRunTemplate?: { podTemplate?: { volumes?: Volumes } };
    taskSpec?: { volumes?: Volumes };
  },
  { conditions?: Pick<Condition, "type" | "status">[] }
>;

type TriggerTemplate = KubeObject<{ params?: { default?: string }[] }>;

const CLAIM_NAME = "persistentVolumeClaim.claimName";
const PATHS = (
  ["workspaces", "podTemplate.volumes", "taskRunTemplate.podTemplate.volumes", "taskSpec.volumes"] as const
).map((field) => `spec.${field}.${CLAIM_NAME}` as const);

/** A claim's name may be a parameter of any name, and only this template is left once a pruner has removed its runs. */
const DEFAULTS = ["spec.params.default"] as const;
const TriggerTemplates = kubeKind<TriggerTemplate>({
  kind: "TriggerTemplate",
  group: "triggers.tekton.dev",
  plural: "triggertemplates",
  versions: ["v1beta1", "v1alpha1"],
  keep: DEFAULTS,
});
const templatesNaming = namingClaimsAt(TriggerTemplates, DEFAULTS);

const kinds = ["PipelineRun", "TaskRun"].map((kind) =>
  kubeKind<TektonRun>({
    kind,
    group: "tekton.dev",
    plural: `${kind.toLowerCase()}s`,
    versions: ["v1", "v1beta1"],
    keep: [...PATHS, "status.conditions.type", "status.conditions.status"],
  }),
);

function hasEnded(run: TektonRun): boolean {
  return (conditionOf(run, "Succeeded")?.status ?? "Unknown") !== "Unknown";
}

const finders = kinds.map((kind) => namingClaims(kind, (run) => textsAt(run, PATHS)));

export const tekton: Extension = {
  id: "tekton",
  // They go on naming a claim after they have finished.
  unsearched: [{ group: "tekton.dev", kinds: ["PipelineRun", "TaskRun"] }],
  kinds: [...kinds, TriggerTemplates],
  holdsClaim: (claim, cluster) => [
    ...templatesNaming(claim, cluster).map((each) => heldBy(each, "One of its parameters defaults to this PVC.")),
    // A workspace that runs share, such as a cache, may be named by nothing between runs but the runs that came before.
    ...finders.flatMap((find) => {
      const runs = find(claim, cluster);
      const active = runs.filter((run) => !hasEnded(run));
      if (active.length > 0)
        return active.map((run) => heldBy(run, "It has this PVC as a workspace.", { overrulable: false }));
      const latest = runs.toSorted((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0)).slice(0, 1);
      return latest.map((run) => heldBy(run, "It had this PVC as a workspace, and the next run may too."));
    }),
    ...kinds
      .flatMap((kind) => ownerOfKind(kind, claim, cluster))
      .map((run) =>
        heldBy(run, "It made this PVC, which stays until the run is deleted.", { overrulable: hasEnded(run) }),
      ),
  ],
};
