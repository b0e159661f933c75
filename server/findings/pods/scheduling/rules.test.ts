import { describe, expect, test, vi } from "vitest";
import { claim, deployment, LAB_DRIVER, manifest, pod, pv, statefulSet, storageClass } from "@/lab/manifests";
import { ago, bound, released, uidOf, withFields, worldOf } from "@/testing/world";
import { attachmentOf, deleted, downNode, liveNode, localOn, ownerOf, podOn } from "@/testing/world-parts";

const ZONE = "topology.kubernetes.io/zone";
const AFFINITY = "node(s) didn't match PersistentVolume's node affinity";
const CLUSTER_KINDS = ["Node", "PersistentVolume", "StorageClass", "CSINode", "CSIDriver", "CSIStorageCapacity"];

const says = (total: number, reasons: string) =>
  `0/${total} nodes are available: ${reasons}. no new PVCs to deallocate, preemption: 0/${total} nodes are available: ${total} Preemption is not helpful for scheduling.`;

function waiting(
  key: string,
  claims: string[],
  { message, minutes = 60, reason = "Unschedulable", ...options }: any = {},
) {
  const conditions = [{ type: "PodScheduled", status: "False", reason, message, lastTransitionTime: ago(minutes) }];
  return withFields(pod(key, { claims, ...options }), { status: { phase: "Pending", conditions } });
}

function tiedTo(key: string, labels: Record<string, string>) {
  const [pvc, volume] = bound(key);
  return [pvc, withFields(volume, { spec: { nodeAffinity: pv("any", { affinity: labels }).spec.nodeAffinity } })];
}
const inZone = (key: string, zone: string) => tiedTo(key, { [ZONE]: zone });
const pending = (key: string, options: any = {}) => withFields(claim(key, options), { status: { phase: "Pending" } });

const nodeA = liveNode("n-a", { zone: "a" });
const nodeB = liveNode("n-b", { zone: "b" });
const data = inZone("shop/data", "a");
const app = (options?: object) => waiting("shop/app", ["data"], options);

/** The cause of each finding, or the summary of one that has none. */
const told = (objects: any[], options?: object) =>
  worldOf(objects, options)
    .findings()
    .flatMap(({ verdict, cause, summary }) => (verdict === "stuck" ? (cause?.text ?? summary) : []));

describe("a disk in one zone", () => {
  test("with no node there makes its pod and its volume stuck, until a node comes", () => {
    const world = worldOf([nodeB, data, app()]);
    expect(world.findings()).toMatchObject([
      {
        rule: "unschedulable-pod",
        summary: "Pod shop/app cannot start. Its disk is in a, and no node is.",
        nextStep: expect.stringContaining("Add a node in a."),
      },
    ]);
    expect(world.volume("data").verdict).toBe("stuck");
    world.put(nodeA);
    expect(world.findings()).toEqual([]);
  });

  test("is one finding for all the pods of that zone", () => {
    const pods = ["x/one", "y/two"].flatMap((key) => [...inZone(key, "a"), waiting(key, [key.slice(2)])]);
    const summaries = worldOf([nodeB, pods, inZone("z/far", "c"), waiting("z/far", ["far"])]).findings();
    expect(summaries.map(({ summary }) => summary)).toEqual([
      "2 pods cannot start. Their disks are in a, and no node is.",
      "Pod z/far cannot start. Its disk is in c, and no node is.",
    ]);
  });

  const inA = (spec: object) => withFields(nodeA, { spec });
  const pressure = { key: "node.kubernetes.io/disk-pressure", effect: "NoSchedule" };
  const gpu = { key: "gpu", effect: "NoSchedule" };
  test.each([
    ["cordoned", inA({ unschedulable: true }), {}, "kubectl uncordon n-a"],
    ["not ready", downNode("n-a", { zone: "a" }), {}, "Bring node n-a back"],
    ["tainted gpu", inA({ taints: [gpu] }), {}, "Remove the taint gpu from node n-a"],
    ["tainted gpu", inA({ taints: [gpu] }), {}, "Add a node in a. Remove"],
    [`tainted ${pressure.key}`, inA({ taints: [pressure] }), {}, "kubectl describe node n-a"],
    ["ruled out by the pod's node selector or affinity", nodeA, { nodeSelector: { [ZONE]: "b" } }, "of pod shop/app"],
  ])("where every node is %s", (state, node, options, step) => {
    expect(worldOf([node, nodeB, data, app(options)]).findings()).toMatchObject([
      { cause: { text: `Its disk is in a, where every node is ${state}.` }, nextStep: expect.stringContaining(step) },
    ]);
  });

  test("is not blamed for a taint that the pod tolerates, nor when no node at all would take the pod", () => {
    const tolerant = app({ podSpec: { tolerations: [{ key: "gpu", operator: "Exists" }] } });
    expect(told([inA({ taints: [gpu] }), nodeB, data, tolerant])).toEqual([]);
    expect(told([inA({ unschedulable: true }), data, app()])).toEqual([]);
    expect(told([nodeB, data, app({ nodeSelector: { pool: "none" } })])).toEqual([]);
  });

  test("whose nodes lack the driver's own label is not said to have no node", () => {
    expect(told([nodeA, tiedTo("shop/data", { "topology.lab.test/zone": "a" }), app()])).toEqual([
      "Its disk is in a, and no node there has the label topology.lab.test/zone=a.",
    ]);
  });

  test("counts by the labels of an older PV, as the scheduler reads them", () => {
    const [pvc, volume] = bound("shop/data");
    const labelled = (zone: string) => [
      pvc,
      withFields(volume, { metadata: { labels: { "failure-domain.beta.kubernetes.io/zone": zone } } }),
      app(),
    ];
    expect(told([nodeB, ...labelled("a")])).toEqual(["Its disk is in a, and no node is."]);
    expect(told([nodeB, ...labelled("a__b")])).toEqual([]);
    expect(told([liveNode("zoneless"), ...labelled("a")])).toEqual([]);
  });

  test("and another elsewhere can never meet, whatever nodes there are", () => {
    const split = [data, inZone("shop/logs", "b"), waiting("shop/app", ["data", "logs"])];
    for (const nodes of [[nodeA, nodeB], [nodeB]])
      expect(told([nodes, ...split])).toEqual(["Its disks are in a and in b, and no node can reach them all."]);
    const local = [localOn("shop/data", "n-a"), localOn("shop/logs", "n-b"), waiting("shop/app", ["data", "logs"])];
    expect(told([nodeA, nodeB, ...local])[0]).toContain("on node n-a and on node n-b");
  });

  test.each([
    ["has only just come", { minutes: 1 }],
    ["is gated", { reason: "SchedulingGated" }],
  ])("says nothing of a pod that %s", (_, options) => {
    expect(told([nodeB, data, app(options)])).toEqual([]);
  });
});

describe("a message with several reasons", () => {
  const both = (reasons: string) => {
    const refused = app({ message: says(2, reasons) });
    return [told([nodeA, nodeB, data, refused]), told([data[0], refused], { unread: CLUSTER_KINDS })];
  };

  test.each([
    "2 Insufficient cpu",
    "2 Insufficient ephemeral-storage",
    "1 Insufficient cpu, 1 node(s) exceed max volume count",
    `1 Insufficient cpu, 1 node(s) exceed max volume count, 1 ${AFFINITY}`,
    "1 Insufficient cpu, 1 node(s) didn't satisfy plugin(s) [VolumeBinding]",
    `1 node(s) didn't match pod anti-affinity rules, 1 ${AFFINITY}`,
    `1 ${AFFINITY}, 1 node(s) didn't match pod topology spread constraints`,
    `1 node(s) didn't have free ports for the requested pod ports, 1 ${AFFINITY}`,
    "2 node(s) had untolerated taint {storage.example.test/volume: only}",
  ])("is none of ours: %s", (reasons) => {
    expect(both(reasons)).toEqual([[], []]);
  });

  test("is ours when only the disk keeps the pod off the nodes that have room", () => {
    expect(both(`1 Insufficient nvidia.com/gpu, 1 ${AFFINITY}`)).toEqual([
      ["Its disk is in a, where every node is full while others have room."],
      ["Its disk is in a zone or on a node where no node can take it."],
    ]);
  });
});

describe("with nothing but its namespace to go by", () => {
  test.each([
    ["2 node(s) had volume node affinity conflict", "where no node can take it"],
    ["1 node(s) had no available volume zone, 1 node(s) were unschedulable", "where no node can take it"],
    ["1 node(s) didn't satisfy plugin(s) [VolumeBinding], 1 node(s) were unschedulable", "where no node can take it"],
    [`1 node(s) exceed max volume count, 1 ${AFFINITY}`, "attach limit"],
    ["2 node(s) did not have enough free storage", "enough free storage"],
    ["2 node(s) didn't find available persistent volumes to bind", "has a PV for its PVC"],
    ["2 node(s) had no available disk", "names directly"],
    ["2 node(s) disliked the volume in some new way", "no node that suits its volumes"],
  ])("%s", (reasons, cause) => {
    const [finding] = worldOf([data[0], app({ message: says(2, reasons) })], { unread: CLUSTER_KINDS }).findings();
    expect(finding.cause.text).toContain(cause);
    expect(finding.evidence.at(-1).text).toBe(`The scheduler says: 0/2 nodes are available: ${reasons}.`);
  });

  test("the event stands in for the condition", () => {
    const involvedObject = { kind: "Pod", namespace: "shop", name: "app", uid: uidOf(app()) };
    const body = { type: "Warning", reason: "FailedScheduling", message: says(1, `1 ${AFFINITY}`), involvedObject };
    expect(told([data, app(), manifest("v1", "Event", "shop/app.1", body)], { unread: ["Node"] })).toEqual([
      "Its disk is in a, and the scheduler finds no node to use there.",
    ]);
    expect(told([data, app()], { unread: ["Node"] })).toEqual([]);
  });
});

describe("the attach limit", () => {
  const limited = (name: string, count: number) =>
    manifest("storage.k8s.io/v1", "CSINode", name, {
      spec: { drivers: [{ name: LAB_DRIVER, allocatable: { count } }] },
    });
  const base = [nodeA, limited("n-a", 1), bound("shop/data"), bound("shop/other"), app()];
  const reached = [`Every node that it could run on has reached its attach limit for ${LAB_DRIVER}.`];

  test("counts the volumes of a node's pods and what is still attached, each once", () => {
    const user = podOn("shop/user", "n-a", ["other"]);
    const world = worldOf([...base, user, attachmentOf("pv-other", "n-a")]);
    expect(world.findings()[0].evidence[0].text).toBe(
      `Node n-a has 1 volume of ${LAB_DRIVER}, and its CSINode allows 1.`,
    );
    world.remove(user);
    expect(world.findings()[0].cause.text).toBe(reached[0]);
    world.put(limited("n-a", 2));
    expect(world.findings().filter(({ cause }) => cause)).toEqual([]);
  });

  test("leaves out finished pods, other drivers, and a volume that the node already has", () => {
    expect(told([...base, podOn("shop/user", "n-a", ["other"], { phase: "Succeeded" })])).toEqual([]);
    expect(told([...base, bound("shop/nfs", { driver: "nfs" }), podOn("shop/user", "n-a", ["nfs"])])).toEqual([]);
    expect(told([...base, podOn("shop/user", "n-a", ["data", "other"])])).toEqual([]);
  });

  test("must be reached on every node that the pod could use", () => {
    const full = [...base, podOn("shop/user", "n-a", ["other"]), nodeB];
    expect(told(full)).toEqual([]);
    expect(told([...full, data])).toEqual(reached);
  });
});

describe("a ReadWriteOncePod claim", () => {
  const [pvc, volume] = bound("shop/data");
  const single = [nodeA, withFields(pvc, { spec: { accessModes: ["ReadWriteOncePod"] } }), volume];

  test("names the pod that has it, even where nodes cannot be read", () => {
    expect(told([single, podOn("shop/first", "n-a", ["data"]), app()], { unread: CLUSTER_KINDS })).toEqual([
      "PVC data is ReadWriteOncePod, and pod first has it.",
    ]);
    expect(told([single, podOn("shop/first", "n-a", ["data"], { phase: "Failed" }), app()])).toEqual([]);
  });

  test("in a rolling update asks for the Recreate strategy", () => {
    const owner = deployment("shop/web");
    const pods = [podOn("shop/first", "n-a", ["data"], { owner }), app({ ownerReferences: ownerOf(owner) })];
    expect(worldOf([single, owner, pods]).findings()[0].nextStep).toContain("Give Deployment shop/web one replica");
  });
});

describe("a claim that waits for its pod", () => {
  const late = storageClass("late", { waitForConsumer: true });
  const base = [nodeA, nodeB, pending("shop/data", { storageClass: "late", size: "10Gi" })];
  const reporting = manifest("storage.k8s.io/v1", "CSIDriver", LAB_DRIVER, { spec: { storageCapacity: true } });
  const room = (zone: string, capacity: string, maximumVolumeSize?: string) =>
    manifest("storage.k8s.io/v1", "CSIStorageCapacity", `csi/${zone}`, {
      storageClassName: "late",
      nodeTopology: { matchLabels: { [ZONE]: zone } },
      capacity,
      maximumVolumeSize,
    });

  test("needs room on a node that the pod can use", () => {
    const objects = [...base, late, reporting, room("a", "1Ti", "4Gi")];
    const [finding] = worldOf([...objects, app()]).findings();
    expect(finding.cause.text).toBe("StorageClass late has too little free space on every node that it could run on.");
    expect(finding.evidence[1].text).toContain("is 4 GiB");
    expect(told([...objects, room("b", "10Gi"), app()])).toEqual([]);
    expect(told([...objects, room("b", "10Gi"), app({ nodeSelector: { [ZONE]: "a" } })])).toHaveLength(1);
  });

  test("is not blamed on capacity that could not be read", () => {
    expect(told([...base, late, reporting, app()])[0]).toContain("reports no capacity");
    expect(told([...base, late, reporting, app()], { unread: ["CSIStorageCapacity"] })).toEqual([]);
  });

  test("needs a node in the class's topology", () => {
    const only = (zone: string) => ({
      ...late,
      allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: [zone] }] }],
    });
    expect(told([...base, only("c"), app()])[0]).toContain(`makes volumes only where ${ZONE}=c`);
    expect(told([...base, only("b"), app()])).toEqual([]);
  });

  const local = { ...late, provisioner: "kubernetes.io/no-provisioner" };
  const spare = (name: string, size: string) =>
    withFields(pv(name, { storageClass: "late", size, affinity: { "kubernetes.io/hostname": "n-a" } }), {
      status: { phase: "Available" },
    });

  test("needs a PV of its own that fits, where the class makes none", () => {
    expect(told([...base, local, spare("small", "1Gi"), app()])[0]).toContain("has no Available PV that fits");
    expect(told([...base, local, spare("large", "10Gi"), app()])).toEqual([]);
    expect(told([...base, local, app()], { unread: ["CSIDriver"] })).toHaveLength(1);
    expect(told([...base, local, app({ message: says(2, "2 Insufficient cpu") })])).toEqual([]);
    const second = [pending("shop/logs", { storageClass: "late" }), waiting("shop/app", ["data", "logs"])];
    expect(told([...base, local, spare("large", "10Gi"), second])).toHaveLength(1);
  });

  test("is offered the Released PV of an earlier claim, in one finding", () => {
    const earlier = withFields(released("shop/data"), {
      spec: { storageClassName: "late", claimRef: { namespace: "shop", name: "data", uid: "old" } },
    });
    expect(worldOf([...base, local, earlier, app()]).findings()).toMatchObject([
      { rule: "pending-claim", remedies: [{ playbook: "rebind-volume" }] },
    ]);
  });

  test("is not stuck because its pod is short of something else, or of another volume's zone", () => {
    expect(told([...base, late, app({ message: says(2, "2 Insufficient ephemeral-storage") })])).toEqual([]);
    const far = [inZone("shop/far", "c"), waiting("shop/app", ["data", "far"], { message: says(2, `2 ${AFFINITY}`) })];
    expect(told([...base, late, ...far])).toEqual(["Its disk is in c, and no node is."]);
  });

  test("waits for ever if the pod sets nodeName", () => {
    const pinned = podOn("shop/app", "n-a", ["data"], { phase: "Pending" });
    for (const unread of [[], CLUSTER_KINDS])
      expect(worldOf([...base, late, pinned], { unread }).verdicts()).toEqual(["stuck node-name-skips-binding app"]);
    expect(worldOf([...base, storageClass("late"), pinned]).verdicts()).toEqual(["stuck pending-claim data"]);
  });
});

test("an ephemeral volume cannot have a name that another claim has", () => {
  const scratch = waiting("shop/app", [], { podSpec: { volumes: [{ name: "tmp", ephemeral: {} }] } });
  const [pvc, volume] = bound("shop/app-tmp");
  expect(told([nodeA, scratch, pvc, volume])[0]).toContain("needs the name app-tmp");
  expect(told([nodeA, scratch, withFields(pvc, { metadata: { ownerReferences: ownerOf(scratch) } }), volume])).toEqual(
    [],
  );
});

describe("a pod whose claim or node has a finding of its own is named there, and has no other", () => {
  const [pvc, volume] = data;
  const dead = [downNode("n-a"), deleted(podOn("shop/old", "n-a", ["data"]))];
  test.each([
    ["pending-claim", [pending("shop/data", { storageClass: "none" })]],
    ["terminating-claim", [deleted(pvc), volume]],
    ["lost-claim", [withFields(pvc, { status: { phase: "Lost" } })]],
    ["stranded-pod", [pvc]],
    ["local-volume-without-node", [localOn("shop/data", "gone")]],
    ["dead-node", [localOn("shop/data", "n-a"), dead]],
    ["dead-node", [withFields(pvc, { spec: { accessModes: ["ReadWriteOncePod"] } }), volume, dead]],
  ])("%s", (rule, objects) => {
    const pods = ["shop/app", "shop/twin"].map((key) => waiting(key, ["data"], { message: says(1, `1 ${AFFINITY}`) }));
    const findings = worldOf([nodeB, ...objects, pods]).findings();
    expect(findings.map((finding) => finding.rule)).toEqual([rule]);
    expect(findings[0].related.map(({ name }) => name)).toEqual(expect.arrayContaining(["app", "twin"]));
  });
});

test("a local replica on a down node that holds nothing else can be rebuilt, with a caution", () => {
  const owner = statefulSet("shop/db");
  const replica = waiting("shop/db-0", ["data-db-0"], { ownerReferences: ownerOf(owner) });
  expect(worldOf([downNode("n-a"), nodeB, owner, localOn("shop/data-db-0", "n-a"), replica]).findings()).toMatchObject([
    {
      cause: { text: "Its disk is on node n-a, which is not ready." },
      remedies: [{ playbook: "reclaim-node", caution: expect.any(String) }],
    },
  ]);
});

test("a node's volumes are counted once, however many pods wait", () => {
  const range = (n: number) => Array.from({ length: n }, (_, i) => i);
  const claimsRead = (pods: number) => {
    const nodes = range(10).flatMap((n) => [
      liveNode(`n${n}`),
      manifest("storage.k8s.io/v1", "CSINode", `n${n}`, {
        spec: { drivers: [{ name: LAB_DRIVER, allocatable: { count: 10 } }] },
      }),
      ...range(10).flatMap((i) => [...bound(`shop/v${n}-${i}`), podOn(`shop/u${n}-${i}`, `n${n}`, [`v${n}-${i}`])]),
    ]);
    const world = worldOf([
      nodes,
      range(pods).flatMap((i) => [...bound(`shop/w${i}`), waiting(`shop/w${i}`, [`w${i}`])]),
    ]);
    const get = vi.spyOn(world.store, "get");
    expect(world.findings()).toHaveLength(1);
    return get.mock.calls.filter(([{ kind }]) => kind.kind === "PersistentVolumeClaim").length;
  };
  expect(claimsRead(21) - claimsRead(1)).toBeLessThan(20 * 10);
});

test("the pods that name one missing claim are one finding", () => {
  expect(worldOf([nodeA, app(), waiting("shop/twin", ["data"])]).findings()).toMatchObject([
    { rule: "stranded-pod", summary: "2 pods cannot start. PVC data does not exist." },
  ]);
});

describe("other schedulers and autoscalers", () => {
  test.each([
    'Failed to schedule pod, no instance type satisfied resources {"cpu":"96","ephemeral-storage":"1Gi"}',
    "queue resource quota insufficient: insufficient ephemeral-storage",
    "shop/storage-gateway-0 is queued and waiting for allocation",
    "volume/pvc-viewer is queued and waiting for allocation",
  ])("%s does not blame a volume", (message) => {
    expect(told([nodeA, data, app({ message })])).toEqual([]);
  });

  test("an extender that finds no space is believed", () => {
    const objects = [
      pending("shop/data", { storageClass: "lvm" }),
      app({ message: says(1, "1 out of VG free space") }),
    ];
    expect(told(objects, { unread: CLUSTER_KINDS }).join()).toContain("enough free storage");
  });

  test("an autoscaler's later event does not hide the scheduler's", () => {
    const involvedObject = { kind: "Pod", namespace: "shop", name: "app", uid: uidOf(app()) };
    const events = ["Failed to schedule pod, the node pool is at its limit", says(1, `1 ${AFFINITY}`)].map(
      (message, i) =>
        manifest("v1", "Event", `shop/app.${i}`, {
          type: "Warning",
          reason: "FailedScheduling",
          message,
          involvedObject,
          lastTimestamp: ago(1 + i),
        }),
    );
    expect(told([data, app(), events], { unread: ["Node"] }).join()).toContain("Its disk is in a");
  });
});

test.each([1, 2])("the placeholder size of a file share is not counted, with %i waiting", (pods) => {
  const [share, volume] = bound("a/share", { driver: "efs.csi.aws.com", handle: "fs-0123456789abcdef0" });
  const nowhere = { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: "In", values: ["zone-b"] }] }] };
  const world = worldOf([
    liveNode("n1", { zone: "zone-a" }),
    withFields(share, { status: { capacity: { storage: "1Pi" } } }),
    withFields(volume, { spec: { nodeAffinity: { required: nowhere } } }),
    Array.from({ length: pods }, (_, i) => waiting(`a/web-${i}`, ["share"])),
  ]);
  expect(world.findings()).toMatchObject([{ rule: "unschedulable-pod", bytes: null }]);
});
