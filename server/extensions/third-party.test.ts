import { describe, expect, test } from "vitest";
import { claim, manifest, namespace, pv, storageClass } from "@/lab/manifests";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { datasetOf, ownerOf, zfsSnapshot, zfsVolume } from "@/testing/world-parts";

const object = (apiVersion: string, kind: string, key: string, spec = {}, status = {}) =>
  manifest(apiVersion, kind, key, { spec, status });
const mount = (claimName: string) => ({ name: "v", persistentVolumeClaim: { claimName } });
const vm = (spec: object, key = "a/vm") => object("kubevirt.io/v1", "VirtualMachine", key, spec);
const vmWith = (volume: object) => vm({ template: { spec: { volumes: [volume] } } });
const cdi = (kind: string, key: string, spec = {}, status = {}) =>
  object("cdi.kubevirt.io/v1beta1", kind, key, spec, status);
const argo = (kind: string, key: string, spec = {}, status = {}) =>
  object("argoproj.io/v1alpha1", kind, key, spec, status);
const fluid = (kind: string, key: string, spec = {}) => object("data.fluid.io/v1alpha1", kind, key, spec);
const transfer = (kind: string, spec: object, phase = "InProgress") =>
  object("velero.io/v2alpha1", kind, "velero/job", spec, { phase });
const run = (kind: string, status: string) =>
  object(
    "tekton.dev/v1",
    kind,
    "a/build",
    { workspaces: [mount("data")] },
    { conditions: [{ type: "Succeeded", status }] },
  );
const postgres = (status = {}) => object("postgresql.cnpg.io/v1", "Cluster", "a/pg", { instances: 2 }, status);
const kafka = object("kafka.strimzi.io/v1beta2", "Kafka", "a/events");
const waiting = withFields(claim("b/target"), { metadata: { uid: "1234" }, status: { phase: "Pending" } });
const fromData = { source: { pvc: { namespace: "a", name: "data" } } };
const pgLabels = { labels: { "cnpg.io/cluster": "pg", "cnpg.io/instanceName": "pg-2" } };

type Case = [what: string, holder: string | null, others: any[], metadata?: object, name?: string];

function worldFor([, , others, metadata = {}, name = "data"]: Case, options = {}) {
  const [pvc, volume] = bound(`a/${name}`);
  return worldOf([withFields(pvc, { metadata }), volume, ...others], options);
}

const CASES: Case[] = [
  ["a stopped VM's PVC", "VirtualMachine a/vm", [vmWith(mount("data"))]],
  ["a VM's data volume", "VirtualMachine a/vm", [vmWith({ dataVolume: { name: "data" } })]],
  ["a VM's ephemeral base", "VirtualMachine a/vm", [vmWith({ ephemeral: mount("data") })]],
  ["a VM's memory dump", "VirtualMachine a/vm", [vmWith({ memoryDump: { claimName: "data" } })]],
  ["a VM's template", "VirtualMachine a/vm", [vm({ dataVolumeTemplates: [{ metadata: { name: "data" } }] })]],
  ["the image that a VM clones", "VirtualMachine b/vm", [vm({ dataVolumeTemplates: [{ spec: fromData }] }, "b/vm")]],
  ["a VM's TPM state", "VirtualMachine a/vm", [vm({})], {}, "persistent-state-for-vm"],
  ["a VM's labelled TPM state", "VirtualMachine a/vm", [vm({})], { labels: { "persistent-state-for": "vm" } }],
  [
    "a namesake of another namespace's VM disk",
    null,
    [vm({ template: { spec: { volumes: [mount("data")] } } }, "b/vm")],
  ],
  ["a DataVolume's PVC", "DataVolume a/data", [cdi("DataVolume", "a/data")]],
  ["a clone's source", "DataVolume b/copy", [cdi("DataVolume", "b/copy", fromData, { phase: "CloneInProgress" })]],
  ["a finished clone's source", null, [cdi("DataVolume", "b/copy", fromData, { phase: "Succeeded" })]],
  ["a golden image", "DataSource b/fedora", [cdi("DataSource", "b/fedora", fromData)]],
  [
    "an imported image",
    "DataImportCron a/nightly",
    [cdi("DataImportCron", "a/nightly")],
    { labels: { "cdi.kubevirt.io/dataImportCron": "nightly" } },
  ],
  ["CDI's temporary PVC", "PVC b/target", [waiting], {}, "tmp-pvc-1234"],
  [
    "CDI's scratch space",
    "PVC a/disk",
    [claim("a/disk", { annotations: { "cdi.kubevirt.io/storage.pod.phase": "Pending" } })],
    {},
    "disk-scratch",
  ],
  ["a populator's work PVC", "PVC b/target", [waiting], {}, "prime-1234"],
  ["a work PVC whose target is gone", null, [], {}, "prime-1234"],
  ["a JupyterHub home", "JupyterHub user 42", [], { annotations: { "hub.jupyter.org/username": "42" } }],
  [
    "a JupyterHub home with only its component label",
    "A JupyterHub user",
    [],
    { labels: { component: "singleuser-storage" } },
  ],
  [
    "a notebook's PVC",
    "Notebook a/lab",
    [object("kubeflow.org/v1", "Notebook", "a/lab", { template: { spec: { volumes: [mount("data")] } } })],
  ],
  [
    "a free-standing Kubeflow volume",
    "Kubeflow profile a",
    [namespace("a", { labels: { "app.kubernetes.io/part-of": "kubeflow-profile" } })],
  ],
  [
    "a failed workflow's own PVC",
    "Workflow a/w",
    [argo("Workflow", "a/w")],
    { ownerReferences: ownerOf(argo("Workflow", "a/w")) },
  ],
  ["the PVC of a workflow that is gone", null, [], { ownerReferences: ownerOf(argo("Workflow", "a/w")) }],
  [
    "a workflow template's PVC",
    "WorkflowTemplate a/t",
    [argo("WorkflowTemplate", "a/t", { templates: [{ volumes: [mount("data")] }] })],
  ],
  [
    "a cron workflow's PVC",
    "CronWorkflow a/c",
    [argo("CronWorkflow", "a/c", { workflowSpec: { volumes: [mount("data")] } })],
  ],
  [
    "a cluster template's PVC",
    "ClusterWorkflowTemplate t",
    [argo("ClusterWorkflowTemplate", "t", { volumes: [mount("data")] })],
  ],
  [
    "a PVC named by a parameter",
    "WorkflowTemplate a/t",
    [
      argo("WorkflowTemplate", "a/t", {
        volumes: [mount("{{workflow.parameters.c}}")],
        arguments: { parameters: [{ value: "data" }] },
      }),
    ],
  ],
  [
    "a PVC that a cron workflow passes to a template",
    "CronWorkflow a/c",
    [argo("CronWorkflow", "a/c", { workflowSpec: { arguments: { parameters: [{ value: "data" }] } } })],
  ],
  [
    "a PVC that a step passes on",
    "WorkflowTemplate a/t",
    [
      argo("WorkflowTemplate", "a/t", {
        templates: [{ steps: [[{ arguments: { parameters: [{ value: "data" }] } }]] }],
      }),
    ],
  ],
  [
    "a PVC that fits a templated name",
    "WorkflowTemplate a/t",
    [argo("WorkflowTemplate", "a/t", { volumes: [mount("data-{{env}}")] })],
    {},
    "data-eu",
  ],
  [
    "a PVC that does not fit one",
    null,
    [argo("WorkflowTemplate", "a/t", { volumes: [mount("logs-{{env}}")] })],
    {},
    "data-eu",
  ],
  ["a PVC that a Task mounts", "Task a/t", [object("tekton.dev/v1", "Task", "a/t", { volumes: [mount("data")] })]],
  [
    "a workspace of runs to come",
    "TriggerTemplate a/t",
    [
      object("triggers.tekton.dev/v1beta1", "TriggerTemplate", "a/t", {
        resourcetemplates: [{ spec: { workspaces: [mount("data")] } }],
      }),
    ],
  ],
  [
    "a PVC that a finished workflow once mounted",
    null,
    [argo("Workflow", "a/w", { volumes: [mount("data")] }, { phase: "Succeeded" })],
  ],
  ["a running pipeline's workspace", "PipelineRun a/build", [run("PipelineRun", "Unknown")]],
  ["a workspace between runs", "TaskRun a/build", [run("TaskRun", "True")]],
  ["a broker's PVC", "Kafka a/events", [kafka], { labels: { "strimzi.io/cluster": "events" } }],
  ["the PVC of a Kafka that is gone", null, [], { labels: { "strimzi.io/cluster": "events" } }],
  [
    "a PVC being backed up",
    "DataUpload velero/job",
    [transfer("DataUpload", { sourceNamespace: "a", sourcePVC: "data" })],
  ],
  [
    "a PVC being restored",
    "DataDownload velero/job",
    [transfer("DataDownload", { targetVolume: { namespace: "a", pvc: "data" } })],
  ],
  [
    "a PVC that was once restored",
    null,
    [transfer("DataUpload", { sourceNamespace: "a", sourcePVC: "data" }, "Completed")],
    { labels: { "velero.io/restore-name": "r" } },
  ],
  ["a dangling Postgres instance", "Cluster a/pg", [postgres()], pgLabels],
  [
    "a database hibernated by the plugin",
    "A hibernated CloudNativePG cluster",
    [],
    { annotations: { "cnpg.io/hibernateClusterManifest": "{}" } },
  ],
  [
    "an instance destroyed with the keep option",
    "CloudNativePG",
    [],
    { annotations: { "cnpg.io/pvcStatus": "detached" } },
  ],
  ["the PVC of a database that is gone", null, [], pgLabels],
  ["a Dataset's PVC", "Dataset a/data", [fluid("Dataset", "a/data")], { annotations: { CreatedBy: "fluid" } }],
  [
    "a lone runtime's PVC",
    "JuiceFSRuntime a/data",
    [fluid("JuiceFSRuntime", "a/data")],
    { annotations: { CreatedBy: "fluid" } },
  ],
  [
    "a PVC that a Dataset reads",
    "Dataset a/cache",
    [fluid("Dataset", "a/cache", { mounts: [{ mountPoint: "pvc://data/images" }] })],
  ],
  ["a Fluid backup's PVC", "DataBackup a/b", [fluid("DataBackup", "a/b", { backupPath: "pvc://data/b" })]],
  [
    "a PVC that Helm keeps",
    "Helm release shop",
    [],
    { annotations: { "helm.sh/resource-policy": "keep", "meta.helm.sh/release-name": "shop" } },
  ],
  [
    "a PVC that Argo CD keeps",
    "Argo CD",
    [],
    { annotations: { "argocd.argoproj.io/sync-options": "ServerSideApply=true,Prune=false" } },
  ],
  ["a PVC that Flux keeps", "Flux", [], { labels: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } }],
];

test.each(CASES)("%s is held by %s", (...testCase) => {
  const [, holder, , , name = "data"] = testCase;
  const { usage, verdict } = worldFor(testCase).volume(name);
  expect(usage.state === "held" ? usage.holders.map(({ title }) => title) : []).toEqual(holder ? [holder] : []);
  expect(verdict).toBe(holder ? "held" : "orphan");
});

test.each(
  CASES.filter(
    ([, holder, others]) => holder && others[0] && !["Namespace", "PersistentVolumeClaim"].includes(others[0].kind),
  ),
)(
  "%s is unknown, not an orphan, when its holder's kind is forbidden",
  (what, holder, others, metadata, name = "data") => {
    expect(worldFor([what, holder, [], metadata, name], { unread: [others[0].kind] }).volume(name).verdict).toBe(
      "unknown",
    );
  },
);

test("a primary's claim cannot be overruled, and a replica's can", () => {
  const overrulable = (status: object) =>
    worldFor(["", null, [postgres(status)], pgLabels]).volume("data").usage.holders[0].overrulable;
  expect([{ currentPrimary: "pg-2" }, { targetPrimary: "pg-2" }, { currentPrimary: "pg-1" }].map(overrulable)).toEqual([
    false,
    false,
    true,
  ]);
});

test("a populator's target is held while it waits", () => {
  const target = claim("a/data", {
    storageClass: "late",
    spec: { dataSourceRef: { apiGroup: "example.test", kind: "Image", name: "base" } },
  });
  const world = worldOf([
    withFields(target, { status: { phase: "Pending" } }),
    storageClass("late", { waitForConsumer: true }),
  ]);
  expect(world.volume("data").verdict).toBe("held");
});

describe("a delete warns that the claim comes back empty", () => {
  const application = argo(
    "Application",
    "argocd/shop",
    {},
    { resources: [{ kind: "PersistentVolumeClaim", namespace: "a", name: "data" }] },
  );
  const tracking = (id: string) => ({ annotations: { "argocd.argoproj.io/tracking-id": id } });
  test.each<Case>([
    ["Argo CD's annotation", "Argo CD application shop", [], tracking("shop:/PersistentVolumeClaim:a/data")],
    ["an annotation copied from another object", null, [], tracking("shop:apps/StatefulSet:a/db")],
    ["an application's own list", "Argo CD application shop", [application]],
    ["a chart's instance label", null, [], { labels: { "app.kubernetes.io/instance": "shop" } }],
    [
      "Flux",
      "Flux Kustomization flux/apps",
      [],
      { labels: { "kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "flux" } },
    ],
    ["Helm", "Helm release shop", [], { annotations: { "meta.helm.sh/release-name": "shop" } }],
  ])("%s: %s", (...testCase) => {
    const { warnings, blockers } = worldFor(testCase).plan("delete-orphan", claim("a/data"));
    expect(warnings.filter((warning) => warning.includes("back empty"))).toEqual(
      testCase[1] ? [expect.stringContaining(testCase[1])] : [],
    );
    expect(blockers).toEqual([]);
  });
});

describe("volumes with no claim", () => {
  const longhorn = (name: string, spec = {}, status = {}) =>
    object(
      "longhorn.io/v1beta2",
      "Volume",
      `longhorn-system/${name}`,
      { size: "1024", ...spec },
      { state: "detached", ...status },
    );
  const runners = object("actions.summerwind.dev/v1alpha1", "RunnerSet", "ci/runners", {
    volumeClaimTemplates: [{ spec: { storageClassName: "cache" } }],
  });
  const available = withFields(pv("x", { storageClass: "cache" }), { status: { phase: "Available" } });
  const [dataset, , , fluidPv] = datasetOf("a/images");
  test.each([
    ["a runner's cache", "held", [available, runners]],
    [
      "a PV that Velero is moving",
      "held",
      [withFields(released("velero/job"), { metadata: { name: "x" } }), transfer("DataDownload", {})],
    ],
    [
      "a Fluid PV between PVCs",
      "held",
      [withFields(fluidPv, { metadata: { name: "x" }, status: { phase: "Released" } }), dataset],
    ],
    ["a ZFSVolume", "orphan", [zfsVolume("x", "n1")]],
    ["a ZFSVolume with a snapshot", "held", [zfsVolume("x", "n1"), zfsSnapshot("s", "x")]],
    ["a ZFSVolume with a clone", "held", [zfsVolume("x", "n1"), zfsVolume("y", "n1", { snapname: "x@s" })]],
    [
      "a ZFSVolume whose delete was put off for snapshots that are gone",
      "unknown",
      [withFields(zfsVolume("x", "n1"), { metadata: { annotations: { "openebs.io/mark-for-deletion": "true" } } })],
    ],
    ["an LVMVolume", "orphan", [object("local.openebs.io/v1alpha1", "LVMVolume", "openebs/x", { ownerNodeID: "n1" })]],
    ["a detached Longhorn volume", "orphan", [longhorn("x")]],
    ["a Longhorn standby", "held", [longhorn("x", { Standby: true })]],
    ["a Longhorn restore", "held", [longhorn("x", {}, { restoreRequired: true })]],
    ["a Longhorn volume attached to a host", "held", [longhorn("x", {}, { state: "attached" })]],
    ["the source of a Longhorn clone", "held", [longhorn("x"), longhorn("y", { dataSource: "vol://x" })]],
    [
      "a Longhorn volume that had a PVC an hour ago",
      "held",
      [longhorn("x", {}, { kubernetesStatus: { lastPVCRefAt: "2026-12-26T11:00:00Z" } })],
    ],
  ])("%s is %s", (_what, verdict, objects) => expect(worldOf(objects).volume("x").verdict).toBe(verdict));

  test("a ZFSVolume that is being made for a claim is held", () => {
    expect(worldOf([zfsVolume("pvc-1234", "n1"), waiting]).volume("pvc-1234").verdict).toBe("held");
  });
});
