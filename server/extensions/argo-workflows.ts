import type { Extension } from "@/server/extension-points/extension";
import { heldBy } from "@/server/holders/holder-source";
import { namingClaims, ownerOfKind, textsAt, type ClaimFinder } from "@/server/holders/references";
import { fitsPattern, patternOf } from "@/server/holders/search/patterns";
import type { Kind } from "@/server/model/fact";
import { kubeKind, type KubeObject } from "@/server/model/kubernetes/object";

type Volumes = { persistentVolumeClaim?: { claimName: string } }[];

interface Call {
  arguments?: { parameters?: { value?: string }[] };
}

interface WorkflowSpec extends Call {
  volumes?: Volumes;
  templates?: {
    volumes?: Volumes;
    inputs?: { parameters?: { value?: string; default?: string }[] };
    steps?: Call[][];
    dag?: { tasks?: Call[] };
  }[];
}

type Workflow = KubeObject<WorkflowSpec & { workflowSpec?: WorkflowSpec }, { phase?: string }>;

/** A claim's name may be a parameter, even of another object's template, so every parameter's value counts as one. */
const SPEC_FIELDS = [
  "volumes.persistentVolumeClaim.claimName",
  "templates.volumes.persistentVolumeClaim.claimName",
  "arguments.parameters.value",
  "templates.inputs.parameters.value",
  "templates.inputs.parameters.default",
  "templates.steps.arguments.parameters.value",
  "templates.dag.tasks.arguments.parameters.value",
] as const;
const PATHS = (["spec", "spec.workflowSpec"] as const).flatMap((spec) =>
  SPEC_FIELDS.map((field) => `${spec}.${field}` as const),
);

function argoKind(kind: string, namespaced = true): Kind<Workflow> {
  const plural = `${kind.toLowerCase()}s`;
  return kubeKind<Workflow>({
    kind,
    group: "argoproj.io",
    plural,
    versions: ["v1alpha1"],
    namespaced,
    keep: [...PATHS, "status.phase"],
  });
}

const Workflows = argoKind("Workflow");
const kinds = [
  Workflows,
  argoKind("WorkflowTemplate"),
  argoKind("CronWorkflow"),
  argoKind("ClusterWorkflowTemplate", false),
];

const CLAIM_PATHS = PATHS.filter((path) => path.endsWith("claimName"));
/** No claim has this name, so it can be the index key of every partly templated one. */
const PATTERNED = "*";

function patternsOf(object: Workflow): string[][] {
  return textsAt(object, CLAIM_PATHS)
    .map(patternOf)
    .filter((parts) => parts !== undefined);
}

function claimNames(object: Workflow): string[] {
  if (object.status.phase === "Succeeded") return [];
  return [...textsAt(object, PATHS), ...(patternsOf(object).length > 0 ? [PATTERNED] : [])];
}

const finders = kinds.map((kind): ClaimFinder<Workflow> => {
  const naming = namingClaims(kind, claimNames);
  return (claim, cluster) => [
    ...naming(claim, cluster),
    ...naming({ ...claim, name: PATTERNED }, cluster).filter((object) =>
      patternsOf(object).some((parts) => fitsPattern(claim.name, parts)),
    ),
  ];
});

export const argoWorkflows: Extension = {
  id: "argo-workflows",
  // It goes on naming a claim after it has finished.
  unsearched: [{ group: "argoproj.io", kinds: ["Workflow"] }],
  kinds,
  holdsClaim: (claim, cluster) => [
    ...finders
      .flatMap((find) => find(claim, cluster))
      .map((object) => heldBy(object, "It names this PVC, as a volume or a parameter.")),
    ...ownerOfKind(Workflows, claim, cluster).map((workflow) =>
      heldBy(workflow, "It made this PVC, and keeps it for a retry until the workflow is deleted."),
    ),
  ],
};
