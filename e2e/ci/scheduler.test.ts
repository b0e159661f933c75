import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claim, claimSpec, eventually, manifest, namespace, node, pod, pv, statefulSet, storageClass } from "@/lab";
import { labForFile } from "@/e2e/support/lab";
import { why } from "@/server/cli/why";
import { productForFile, startProduct } from "@/testing/product";

const ZONE = "topology.kubernetes.io/zone";
const DRIVER = "static.csi.lab.test";
const STORAGE = "storage.k8s.io/v1";

const lab = labForFile({
  nodes: ["a", "b", "cordoned"].map((zone) =>
    node(`n-${zone}`, { zone, spec: { unschedulable: zone === "cordoned" } }),
  ),
});
const product = productForFile(lab);

function volume(key: string, zone?: string, options = {}) {
  const name = key.replace("/", "-");
  return [
    pv(name, { claim: key, affinity: zone ? { [ZONE]: zone } : undefined, ...options }),
    claim(key, { volumeName: name, ...options }),
  ];
}
const cpu = (amount: string) => ({
  containers: [{ name: "main", image: "app", resources: { requests: { cpu: amount } } }],
});
const app = (space: string, options = {}) => pod(`${space}/app`, { claims: ["data"], ...options });
const late = (name: string, fields: object) => ({ ...storageClass(name, { waitForConsumer: true }), ...fields });
const quota = (space: string) =>
  manifest("v1", "ResourceQuota", `${space}/q`, { spec: { hard: { "requests.storage": "1Gi" } } });
const large = { size: "2Gi" };

/** By namespace: what must be scheduled first, what is then refused, and the cause from objects and from messages. */
const INCIDENTS: Record<string, { first?: any[]; refused: any[]; cause?: string; reported?: string }> = {
  zone: {
    refused: [volume("zone/data", "c"), app("zone")],
    cause: "in c, and no node is",
    reported: "no node can take it",
  },
  labelled: {
    refused: [
      volume("labelled/data", undefined, { labels: { "failure-domain.beta.kubernetes.io/zone": "d" } }),
      app("labelled"),
    ],
    cause: "in d, and no node is",
    reported: "no node can take it",
  },
  cordon: {
    refused: [volume("cordon/data", "cordoned"), app("cordon")],
    cause: "every node is cordoned",
    reported: "no node can take it",
  },
  split: {
    refused: [volume("split/data", "a"), volume("split/logs", "b"), app("split", { claims: ["data", "logs"] })],
    cause: "in a and in b",
    reported: "no node can take it",
  },
  full: {
    first: [pod("full/first", { node: "n-a", podSpec: cpu("10") })],
    refused: [volume("full/data", "a"), app("full", { podSpec: cpu("10") })],
    cause: "every node is full",
    reported: "no node can take it",
  },
  limit: {
    first: [
      manifest(STORAGE, "CSINode", "n-b", {
        spec: { drivers: [{ name: DRIVER, nodeID: "n-b", allocatable: { count: 1 } }] },
      }),
      volume("limit/other", "b", { driver: DRIVER }),
      pod("limit/first", { claims: ["other"] }),
    ],
    refused: [volume("limit/data", "b", { driver: DRIVER }), app("limit")],
    cause: `attach limit for ${DRIVER}`,
    reported: "attach limit",
  },
  single: {
    first: [claim("single/data", { accessMode: "ReadWriteOncePod" }), pod("single/first", { claims: ["data"] })],
    refused: [app("single")],
    cause: "pod first has it",
    reported: "pod first has it",
  },
  room: {
    refused: [
      manifest(STORAGE, "CSIDriver", DRIVER, { spec: { storageCapacity: true, attachRequired: false } }),
      manifest(STORAGE, "CSIStorageCapacity", "room/all", {
        storageClassName: "tight",
        nodeTopology: {},
        capacity: "1Gi",
      }),
      late("tight", { provisioner: DRIVER }),
      claim("room/data", { storageClass: "tight", ...large }),
      app("room"),
    ],
    cause: "too little free space",
    reported: "enough free storage",
  },
  topology: {
    refused: [
      late("far", { allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ["c"] }] }] }),
      claim("topology/data", { storageClass: "far" }),
      app("topology"),
    ],
    cause: "makes volumes only where",
    reported: "has a PV for its PVC",
  },
  local: {
    refused: [
      late("local", { provisioner: "kubernetes.io/no-provisioner" }),
      claim("local/data", { storageClass: "local" }),
      app("local"),
    ],
    cause: "no Available PV",
    reported: "has a PV for its PVC",
  },
  pinned: {
    refused: [claim("pinned/data", { storageClass: "late" }), app("pinned", { spec: { nodeName: "n-a" } })],
    cause: "sets nodeName",
    reported: "sets nodeName",
  },
  set: {
    first: [quota("set")],
    refused: [statefulSet("set/db", { templates: { data: large } })],
    cause: "ResourceQuota q",
    reported: "ResourceQuota q",
  },
  scratch: {
    first: [quota("scratch")],
    refused: [
      pod("scratch/app", {
        podSpec: { volumes: [{ name: "tmp", ephemeral: { volumeClaimTemplate: { spec: claimSpec(large) } } }] },
      }),
    ],
    cause: "ResourceQuota q",
    reported: "ResourceQuota q",
  },
  range: {
    first: [
      manifest("v1", "LimitRange", "range/sizes", {
        spec: { limits: [{ type: "PersistentVolumeClaim", max: { storage: "1Gi" } }] },
      }),
    ],
    refused: [statefulSet("range/db", { templates: { data: large } })],
    cause: "LimitRange sizes",
    reported: "a LimitRange",
  },
  cpu: { refused: [volume("cpu/data", "a"), app("cpu", { podSpec: cpu("100") })] },
  apart: {
    first: [pod("apart/first", { node: "n-a", labels: { app: "app" } })],
    refused: [volume("apart/data", "a"), app("apart", { spread: true })],
  },
};

const wanted = (key: "cause" | "reported") =>
  Object.fromEntries(
    Object.entries(INCIDENTS).flatMap(([space, incident]) =>
      incident[key] ? [[space, [expect.stringContaining(incident[key])]]] : [],
    ),
  );

function causesIn(findings: any[]) {
  const causes: Record<string, string[]> = {};
  for (const { verdict, subject, summary } of findings)
    if (verdict === "stuck") (causes[subject.namespace] ??= []).push(summary);
  return causes;
}

const untilCauses = (read: () => Promise<any[]>, key: "cause" | "reported") =>
  expect.poll(async () => causesIn(await read()), { timeout: 90_000, interval: 500 }).toEqual(wanted(key));

test("what the real scheduler and controllers refuse for storage is explained, and nothing else is", async () => {
  await Promise.all(
    Object.entries(INCIDENTS).map(async ([space, { first = [], refused }]) => {
      await lab.kube.apply(namespace(space), ...first.flat());
      const kinds = first.flat().map(({ kind }) => kind);
      if (kinds.includes("Pod")) await lab.kube.until("Pod", `${space}/first`, ({ spec }) => spec.nodeName);
      if (kinds.includes("ResourceQuota"))
        await lab.kube.until("ResourceQuota", `${space}/q`, ({ status }) => status?.used);
      await lab.kube.apply(...refused.flat());
    }),
  );
  for (const [space, reason] of [
    ["cpu", "Insufficient cpu"],
    ["apart", "anti-affinity"],
  ])
    await lab.kube.until("Pod", `${space}/app`, ({ status }) => status?.conditions?.[0]?.message?.includes(reason));
  await untilCauses(() => product.findings(), "cause");
});

test("why, which reads only what it needs, gives the same causes", async () => {
  const config = join(lab.dir, "impatient.yaml");
  await writeFile(config, "stuckAfter: 0s");
  const told: Record<string, string[]> = {};
  for (const [space, { refused }] of Object.entries(INCIDENTS)) {
    const { kind, metadata } = refused.at(-1);
    const { cause } = await why([`${kind}/${space}/${metadata.name}`], { kubeconfig: lab.kubeconfig, config });
    Object.assign(told, causesIn(cause ? [cause] : []));
  }
  expect(told).toEqual(wanted("cause"));
});

const READ = ["get", "list", "watch"];

async function findingsWith(name: string, resources: string[]) {
  const user = await lab.addUser(name, {
    rules: [{ apiGroups: ["", "apps", "storage.k8s.io"], resources, verbs: READ }],
  });
  const limited = await startProduct(lab, { config: { clusters: [{ kubeconfig: user.kubeconfig }] } });
  onTestFinished(() => limited.stop());
  return () => limited.findings();
}

const WORKLOADS = ["pods", "persistentvolumeclaims", "statefulsets"];

test("with no events, the objects give the same causes", async () => {
  const storage = ["persistentvolumes", "storageclasses", "csinodes", "csidrivers", "csistoragecapacities"];
  await untilCauses(
    await findingsWith("no-events", [...WORKLOADS, ...storage, "nodes", "resourcequotas", "limitranges"]),
    "cause",
  );
});

test("with no nodes, PVs, classes or quotas, the messages still give a cause", async () => {
  await untilCauses(await findingsWith("messages", [...WORKLOADS, "events"]), "reported");
});

test("a node in the disk's zone lets the pod start, and ends the finding", async () => {
  await lab.kube.apply(node("n-c", { zone: "c" }));
  await lab.kube.until("Pod", "zone/app", ({ spec }) => spec.nodeName === "n-c");
  await eventually("the finding to go", async () => !causesIn(await product.findings()).zone);
});
