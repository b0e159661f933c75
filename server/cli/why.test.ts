import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { claim, deployment, manifest, statefulSet } from "@/lab/manifests";
import { FindingsCache } from "@/server/findings/cache";
import { kindsToRead } from "@/server/holders/catalog";
import { FactStore } from "@/server/inventory/fact-store";
import { Inventory } from "@/server/inventory/inventory";
import { LazyStore, type Read } from "@/server/inventory/lazy-store";
import { valueAt } from "@/server/model/json";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { VolumeReadings } from "@/server/model/kubernetes/readings";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods, templatedKinds } from "@/server/model/kubernetes/workloads";
import { BEYOND_RIGHTS } from "@/server/model/namespace-scope";
import { refKey } from "@/server/model/ref";
import { DEFAULT_SETTINGS as settings } from "@/server/model/settings";
import { GIB } from "@/server/model/words";
import { registry } from "@/server/registry";
import { explain } from "@/server/views/why/answer";
import { ago, bound, LONG_AGO, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";
import { attachmentOf, deleted, downNode, liveNode, ownerOf, podOn } from "@/testing/world-parts";
import { setUp } from "./setup";
import { why } from "./why";
import { whyReport } from "./why-report";
import { parseTarget } from "./why-target";

const folder = mkdtempSync(join(tmpdir(), "unberth-why-"));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;

function exportOf(objects: any[]) {
  const items = objects.flat().map((object) => ({
    ...object,
    metadata: { creationTimestamp: LONG_AGO, ...object.metadata, uid: uidOf(object) },
  }));
  const file = join(folder, `cluster-${files++}.json`);
  writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  return file;
}

const ask = (target: string, objects: any[], flags = {}) =>
  why([target], { from: [exportOf(objects)], complete: true, asOf: NOW, ...flags });

/** Asks as of a live cluster, whose reads are answered from `whole` with no more than they ask for. */
async function askLive(object: any, whole: FactStore, { full = false } = {}) {
  const store = new LazyStore(registry, whole.allKinds());
  for (const info of whole.sources()) store.describe({ ...info, live: true, namespaces: undefined });
  const reads: Read[] = [];
  const fetch = async (read: Read) => {
    const { name, where } = read;
    reads.push(read);
    const isAsked = (fact) =>
      (name === undefined || fact.name === name) && (!where || valueAt(fact, where.field.split(".")) === where.value);
    return whole.gap(read) ?? whole.list(read).filter(isAsked);
  };
  const question = () =>
    explain(object, {
      inventory: new Inventory(store, settings, NOW),
      impatient: new Inventory(store, { ...settings, stuckAfterMs: 0 }, NOW),
      freely: (compute) => store.freely(compute),
    });
  const answer = await store.answer(full ? () => store.freely(question) : question, fetch);
  const wide = reads.filter(({ kind, namespace, name, where }) => {
    const isMany = [Pods.id, Claims.id, PersistentVolumes.id].includes(kind.id);
    return isMany && !namespace && !name && !where;
  });
  return { ...answer, reads, wide: wide.map(({ kind }) => kind.plural) };
}

const factIn = ({ store }, kind, name: string) => store.list({ source: "lab", kind }).find((f) => f.name === name);
const rival = [bound("shop/data"), liveNode("a"), liveNode("b"), attachmentOf("pv-data", "a")];
const holder = podOn("shop/old", "a", ["data"]);
const newcomer = (minutes: number) => podOn("shop/new", "b", ["data"], { phase: "Pending", minutes });

describe("the rules are the dashboard's", () => {
  const cases = readdirSync("testing/cases", { withFileTypes: true }).filter((entry) => entry.isDirectory());

  const ofPods = cases.filter(({ name }) => /^(pod|node|resize)-/.test(name));

  test.each([
    ...cases.map(({ name }) => [name, "every right"]),
    ...ofPods.map(({ name }) => [name, "a namespace's rights"]),
  ])("%s, with %s", async (name, rights) => {
    const path = join("testing/cases", name);
    const { complete = true } = JSON.parse(readFileSync(join(path, "expect.json"), "utf8"));
    const from = readdirSync(path).flatMap((file) => (file === "expect.json" ? [] : join(path, file)));
    const whole = new FactStore(registry, kindsToRead(registry, settings));
    const cache = new FindingsCache(whole, settings);
    for (const source of (await setUp({ from, complete, asOf: NOW })).sources) source.start(whole);
    for (const info of rights === "every right" ? [] : whole.sources()) {
      const namespaces = whole.list({ source: info.id, kind: Pods }).map(({ namespace }) => namespace!);
      whole.describe({ ...info, namespaces });
      for (const kind of whole.allKinds().filter(({ namespaced }) => !namespaced)) {
        whole.replace(info.id, kind, []);
        whole.setCoverage(info.id, kind, BEYOND_RIGHTS);
      }
    }
    cache.advance(NOW);
    const troubles = cache.findings().filter(({ verdict }) => verdict === "stuck" || verdict === "at-risk");
    const objects = whole
      .sources()
      .flatMap(({ id }) =>
        [Pods, Claims, PersistentVolumes, ...templatedKinds].flatMap((kind) => whole.list({ source: id, kind })),
      );
    expect(whole.sources()).not.toEqual([]);
    for (const object of objects) {
      const naming = troubles.filter(({ subject, related }) =>
        [subject, ...related].map(refKey).includes(refKey(object)),
      );
      for (const full of [true, false]) {
        const { state, cause, findings } = await askLive(object, whole, { full });
        const said = [...(state === "stuck" ? [cause] : []), ...findings].map((finding) => finding!.id);
        const due = naming.filter(({ rule }) => full || rule !== "shared-disk").map(({ id }) => id);
        expect(said, refKey(object)).toEqual(expect.arrayContaining(due));
        expect(
          troubles.map(({ id }) => id),
          refKey(object),
        ).toEqual(expect.arrayContaining(said));
      }
    }
  });
});

describe("what is read", () => {
  test("for a healthy pod, and for one that waits for its disk, no list of every pod, PVC or PV", async () => {
    const world = worldOf([...rival, holder, newcomer(60), bound("other/data2"), podOn("other/x", "b", ["data2"])]);
    const [well, stuck] = await Promise.all(
      ["x", "new"].map((name) => askLive(factIn(world, Pods, name), world.store)),
    );
    expect([well.state, well.wide, stuck.cause?.rule, stuck.wide]).toEqual(["ok", [], "multi-attach", []]);
    expect(well.reads.filter(({ namespace }) => namespace === "shop")).toEqual([]);
  });

  test("nothing more for the sake of a class that is Terminating, unless the volume has that class", async () => {
    const body = { driverName: "disk.csi.lab.test" };
    const gold = deleted(manifest("storage.k8s.io/v1", "VolumeAttributesClass", "gold", body), 60, ["a.test/b"]);
    const [pvc, pv] = bound("other/fast");
    const spec = { volumeAttributesClassName: "gold" };
    const status = { currentVolumeAttributesClassName: "gold" };
    const world = worldOf([...rival, holder, gold, withFields(pvc, { spec, status }), withFields(pv, { spec })]);
    const [apart, named] = await Promise.all(
      ["data", "fast"].map((name) => askLive(factIn(world, Claims, name), world.store)),
    );
    expect([apart.wide, named.findings.map(({ rule }) => rule)]).toEqual([[], ["class-terminating"]]);
  });

  test("every PV, where the cause is among them", async () => {
    const waiting = withFields(claim("shop/data"), { status: { phase: "Pending" } });
    const former = withFields(released("shop/data"), {
      spec: { claimRef: { namespace: "shop", name: "data", uid: "x" } },
    });
    const world = worldOf([waiting, former]);
    const { cause, wide } = await askLive(factIn(world, Claims, "data"), world.store);
    expect([cause?.summary, wide]).toEqual([expect.stringContaining("PV pv-data is Released"), ["persistentvolumes"]]);
  });

  test("one list in place of many gets", async () => {
    const set = withFields(statefulSet("shop/db", { replicas: 50 }), { status: { replicas: 50 } });
    const replicas = Array.from({ length: 50 }, (_, n) => [
      ...bound(`shop/data-db-${n}`),
      podOn(`shop/db-${n}`, "a", [`data-db-${n}`], { owner: set }),
    ]);
    const world = worldOf([set, liveNode("a"), ...replicas]);
    const { summary, reads } = await askLive(factIn(world, templatedKinds[1], "db"), world.store);
    expect(summary).toContain("has 50 of 50 pods ready");
    const ofVolumes = reads.filter(({ kind }) => kind.id === Claims.id || kind.id === PersistentVolumes.id);
    expect(ofVolumes.map(({ kind, namespace, name, where }) => [kind.kind, namespace, name ?? where])).toEqual([
      ["PersistentVolumeClaim", "shop", undefined],
      ["PersistentVolume", undefined, undefined],
    ]);
  });

  test("two PVs on one disk show only in a full look", async () => {
    const world = worldOf([bound("a/one", { handle: "same" }), bound("b/two", { handle: "same" })]);
    const looks = [false, true].map((full) => askLive(factIn(world, Claims, "two"), world.store, { full }));
    expect((await Promise.all(looks)).map(({ findings }) => findings.map(({ rule }) => rule))).toEqual([
      [],
      ["shared-disk"],
    ]);
  });

  test("a kind is not taken to be readable untried, and is not listed to find out", async () => {
    const whole = worldOf([], { unread: ["Node"] }).store;
    const store = new LazyStore(registry, whole.allKinds());
    store.describe(whole.sources()[0]);
    const reads: Read[] = [];
    const question = () => [Nodes, Pods].map((kind) => new Inventory(store, settings, NOW).at("lab").hasRead(kind));
    expect(await store.answer(question, async (read) => (reads.push(read), whole.gap(read) ?? []))).toEqual([
      false,
      true,
    ]);
    expect(reads.map(({ where }) => where?.field)).toEqual(["metadata.name", "metadata.name"]);
  });

  test("what could not be read is not called missing", async () => {
    const unread = ["PersistentVolume", "Node", "VolumeAttachment"];
    const world = worldOf([...rival, holder], { unread });
    const { state, chain } = await askLive(factIn(world, Pods, "old"), world.store);
    expect([state, chain.map((link) => link.state)]).toEqual(["ok", ["Running", "Not read", "Bound", "Not read"]]);
  });
});

describe("a pod", () => {
  const unscheduled = (message: string) =>
    withFields(podOn("shop/web", undefined, ["data"]), {
      status: { conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }] },
    });

  test("that is not overdue has a likely cause, and the pod in its way is not called stuck", async () => {
    const early = await ask("pod/new", [...rival, holder, newcomer(1)]);
    expect(early).toMatchObject({ state: "waiting", cause: { rule: "multi-attach" } });
    expect(early.nextStep).toContain("Stop one of the two pods");
    expect(whyReport(early, { width: 80, colour: false })).toMatch(/is not overdue[^]*\nLikely cause /);
    const other = await ask("pod/old", [...rival, holder, newcomer(60)]);
    expect(other).toMatchObject({ state: "at-risk", cause: null, findings: [{ rule: "multi-attach" }] });
  });

  test("is held back by a finding whose subject is a node", async () => {
    const objects = [bound("shop/data"), downNode("a"), liveNode("b"), attachmentOf("pv-data", "a")];
    const { state, cause } = await ask("pod/new", [...objects, deleted(holder), newcomer(60)]);
    expect([state, cause?.rule, cause?.subject.name]).toEqual(["stuck", "dead-node", "a"]);
  });

  test("is not held back by the claim that waits for it to go", async () => {
    const [pvc, pv] = bound("shop/data");
    const answer = await ask("pod/old", [deleted(pvc), pv, liveNode("a"), holder]);
    expect(answer).toMatchObject({ state: "at-risk", cause: null, findings: [{ rule: "terminating-claim" }] });
  });

  test.each([
    ["0/1 nodes are available: 1 Insufficient cpu.", "not-storage"],
    ["0/1 nodes are available: 1 Insufficient ephemeral-storage.", "not-storage"],
    ["0/1 nodes are available: 1 node(s) had a volume problem of a new sort.", "stuck"],
  ])("of which the scheduler says %j is %s", async (message, state) => {
    const answer = await ask("pod/web", [bound("shop/data"), liveNode("a"), unscheduled(message)]);
    expect([answer.state, answer.evidence]).toEqual([state, [{ text: `The scheduler says: ${message}` }]]);
  });

  test("that is overdue on its node, with nothing said of it, is not cleared", async () => {
    const silent = podOn("shop/web", "a", ["data"], { phase: "Pending" });
    expect(["stuck", "unknown"]).toContain((await ask("pod/web", [...rival, silent])).state);
  });

  test("with a bad image is told that storage is not the reason", async () => {
    const containerStatuses = [{ name: "main", state: { waiting: { reason: "ImagePullBackOff" } } }];
    const pod = withFields(podOn("shop/web", "a", ["data"], { phase: "Pending" }), { status: { containerStatuses } });
    expect(await ask("pod/web", [...rival, pod])).toMatchObject({
      summary: "Pod shop/web is Pending. Storage is not the reason.",
      evidence: [{ text: "Container main waits with ImagePullBackOff." }],
    });
  });
});

test.each([true, false])("a workload is explained by its pod that waits (ReplicaSets read: %s)", async (hasSet) => {
  const app = deployment("shop/app", { replicas: 2, claims: ["data"] });
  const set = manifest("apps/v1", "ReplicaSet", "shop/app-1", { spec: app.spec }, { ownerReferences: ownerOf(app) });
  const pods = [holder, newcomer(60)].map((pod) => withFields(pod, { metadata: { ownerReferences: ownerOf(set) } }));
  const report = whyReport(await ask("deploy/app", [...rival, app, hasSet ? set : [], ...pods]), {
    width: 80,
    colour: false,
  });
  expect(report.split("\n\n").slice(0, 2)).toEqual([
    "Deployment shop/app has been stuck for 1 hour.",
    [
      "Workload       app      Deployment",
      "Pod            new      Pending",
      "Node           b        Ready",
      "Pod            and 1 more",
      "PVC            data     Bound, 1 GiB, ReadWriteOnce",
      "PV             pv-data  Bound, disk.csi.lab.test, policy Delete",
      "Attachment     a        Attached",
      "Disk           disk-shop/data",
    ].join("\n"),
  ]);
});

test("a StatefulSet that a quota refuses is explained, though it has no pod", async () => {
  const limits = { hard: { "requests.storage": "1Gi" }, used: { "requests.storage": "1Gi" } };
  const quota = manifest("v1", "ResourceQuota", "shop/small", { spec: { hard: limits.hard }, status: limits });
  const { state, cause, chain } = await ask("sts/db", [statefulSet("shop/db"), quota]);
  expect([state, cause?.rule, chain.map(({ role }) => role)]).toEqual(["stuck", "claim-refused", ["Workload"]]);
});

describe("a volume that is not stuck", () => {
  test("is never called an orphan, and is offered no delete", async () => {
    for (const target of ["pvc/data", "pv/pv-left"]) {
      const answer = await ask(target, [bound("shop/data"), released("shop/left")], { grace: 0 });
      expect(answer).toMatchObject({ state: "unused", cause: null, findings: [] });
      expect(answer.nextStep).toContain("does not make it an orphan");
    }
  });

  test("names what holds it", async () => {
    const answer = await ask("pvc/data-db-1", [statefulSet("shop/db"), bound("shop/data-db-1")]);
    expect([answer.state, answer.summary]).toEqual(["held", expect.stringContaining("held by StatefulSet shop/db")]);
  });

  test("is at risk when it is nearly full, and says so when there is no reading", async () => {
    const [pvc, pv] = bound("shop/data");
    const world = worldOf([pvc, pv, liveNode("a"), holder]);
    const before = await askLive(factIn(world, Pods, "old"), world.store);
    expect([before.state, before.notLookedAt]).toEqual(["ok", ["How full PVC data is: no usage figures were read."]]);
    const sizes = { usedBytes: 0.97 * GIB, availableBytes: 0.03 * GIB, capacityBytes: GIB, claimBytes: null };
    const rest = { inodes: null, inodesUsed: null, bytesPerHour: null, inodesPerHour: null, from: "kubelet", at: NOW };
    const { source, namespace, name, uid } = factIn(world, Claims, "data");
    world.store.put({ source, kind: VolumeReadings.kind, namespace, name, uid, createdAt: null, ...sizes, ...rest });
    const { state, chain, findings, notLookedAt } = await askLive(factIn(world, Pods, "old"), world.store);
    expect([state, findings[0].summary, notLookedAt]).toEqual(["at-risk", expect.stringContaining("97% full"), []]);
    expect(chain.find(({ role }) => role === "Claim")?.details).toContain("97% full");
  });

  test("may be in use where its pods, or its claim, were not read", async () => {
    const [pvc, pv] = bound("shop/data");
    const answers = [
      await ask("pvc/data", [pvc, pv], { complete: false }),
      await ask("pv/pv-data", [pv], { complete: false }),
    ];
    expect(answers.map(({ state }) => state)).toEqual(["unknown", "unknown"]);
    expect(answers[0].notLookedAt).toEqual([expect.stringContaining("pods")]);
  });
});

test.each([40, 60, 80])(
  "the report fits %i columns, and the cluster's text cannot control the terminal",
  async (width) => {
    const [pvc, pv] = bound("shop/data", { handle: `projects/p/zones/z/disks/${"x".repeat(90)}` });
    const detachError = { message: "no\u001b[2J\nforged", time: ago(9) };
    const stuck = deleted(attachmentOf("pv-data", "a", { status: { detachError } }));
    const answer = await ask("pvc/data", [pvc, pv, liveNode("a"), stuck]);
    const [plain, coloured] = [false, true].map((colour) => whyReport(answer, { width, colour }));
    expect(plain.split("\n").filter((line) => line.length > width)).toEqual([]);
    expect(plain.replaceAll(/\s/g, "")).toContain(pv.spec.csi.volumeHandle);
    expect(plain).toMatch(/no\s+\[2J\s+forged/);
    expect([coloured === plain, stripVTControlCharacters(coloured)]).toEqual([false, plain]);
  },
);

describe("naming the object", () => {
  test.each([
    ["po/x", "Pod"],
    ["Pods x", "Pod"],
    ["pvc shop/x", "PersistentVolumeClaim"],
    ["persistentvolume/x", "PersistentVolume"],
    ["statefulset.apps/x", "StatefulSet"],
    ["deployments.v1.apps/x", "Deployment"],
    ["cj/x", "CronJob"],
  ])("%s is a %s", (words, kind) => {
    expect(parseTarget(words.split(" "))).toMatchObject({ kind: { kind }, name: "x" });
  });

  test.each([
    ["db-0", "has no kind"],
    ["svc/db", "not a kind that why explains"],
    ["statefulset.kruise.io/db", "not a kind that why explains"],
    ["pod", "The name is missing"],
    ["pod/a pod/b", "Name one object"],
    ["pv/shop/x", "cannot be the name"],
    ["pod/..", "cannot be the name"],
  ])("%s is refused", (words, problem) => {
    expect(() => parseTarget(words.split(" "))).toThrow(problem);
  });

  test("an export with several of a name asks for the namespace", async () => {
    const pods = [podOn("a/web", "n", []), podOn("b/web", "n", [])];
    await expect(ask("pod/web", pods)).rejects.toThrow("There is a pod web in namespaces a and b. Name one with -n.");
    expect((await ask("pod/web", pods, { namespace: ["b"] })).object.namespace).toBe("b");
    await expect(ask("pod/a/web", pods, { namespace: ["b"] })).rejects.toThrow("-n names another");
    await expect(ask("pvc/web", pods, { complete: false })).rejects.toThrow("Cannot look for PVC web");
  });
});

test("the command prints JSON, and exits 0 for a stuck pod", () => {
  const flags = ["--from", exportOf([...rival, holder, newcomer(60)]), "--complete", "--json", "-n", "shop"];
  const args = ["--import", "tsx", "server/cli/main.ts", "why", "pod", "new", ...flags];
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: "utf8" });
  expect([status, Object.keys(JSON.parse(stdout))]).toEqual([
    0,
    ["object", "state", "summary", "chain", "cause", "evidence", "nextStep", "findings", "notLookedAt"],
  ]);
});

test.each([
  [
    "a mount that gives I/O errors",
    "n1",
    "stat /var/lib/kubelet/pods/1/volumes/kubernetes.io~csi/pv-data/mount: input/output error",
  ],
  ["a driver's own resource", undefined, "0/1 nodes are available: 1 Insufficient lvm.lab.test/capacity."],
])("storage is not cleared over %s", async (_, nodeName, message) => {
  const status = nodeName
    ? { containerStatuses: [{ name: "main", state: { waiting: { reason: "CreateContainerError", message } } }] }
    : { conditions: [{ type: "PodScheduled", status: "False", message }] };
  const pod = withFields(podOn("shop/app", nodeName, ["data"], { phase: "Pending" }), { status });
  expect((await ask("pod/shop/app", [liveNode("n1"), bound("shop/data"), pod])).state).toBe("unknown");
});

test("--complete is not offered for a kind that it does not vouch for", async () => {
  const pod = podOn("shop/app", "n1", ["data"], { phase: "Pending" });
  const { notLookedAt } = await ask("pod/shop/app", [liveNode("n1"), bound("shop/data"), pod]);
  expect(notLookedAt.find((line) => line.includes("csinodes"))).toMatch(/Export them too\.$/);
});
