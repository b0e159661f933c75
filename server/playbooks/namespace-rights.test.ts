import { describe, expect, test } from "vitest";
import { snapshotClass } from "@/lab/csi/snapshot-kinds";
import { claim, cronJob, manifest, namespace, pod, storageClass, volumeSnapshot } from "@/lab/manifests";
import { lapsedNotes } from "@/server/findings/lapsed-notes";
import { renderMetrics } from "@/server/integrations/metrics";
import { LastSeenNotes } from "@/server/inventory/last-seen";
import { Watches } from "@/server/inventory/watch-history";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import { Pods, StatefulSets } from "@/server/model/kubernetes/workloads";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { coverageOfNamespaces } from "@/server/model/namespace-scope";
import { noteOn } from "@/server/model/notes";
import { destroysData } from "@/server/model/plan";
import { HOUR } from "@/server/model/words";
import { beyondConsent } from "@/server/runs/standing-consent";
import { cloudWorld, ebsTag } from "@/testing/cloud-world";
import { narrow, type ROLES } from "@/testing/narrow";
import { startProduct } from "@/testing/product";
import { ago, bound, NOW, released, withFields, worldOf } from "@/testing/world";
import {
  actsOf,
  attachmentOf,
  blockersOf,
  deleted,
  downNode,
  liveNode,
  localOn,
  podOn,
  setOn,
  typedOf,
} from "@/testing/world-parts";
import { scriptFor } from "./script";

const DRIVER = "disk.csi.lab.test";
const LANDMARKS = "Namespace/pay/uid-pay,Namespace/shop/uid-shop";
const [unprovisioned, volume] = bound("shop/data");
const data = withFields(unprovisioned, {
  metadata: { annotations: { "volume.kubernetes.io/storage-provisioner": DRIVER } },
});
const dataRef = { source: "lab", kind: "PersistentVolumeClaim", namespace: "shop", name: "data" };

function seenBy(role: (typeof ROLES)[number], objects: any[], settings = {}) {
  const world = worldOf([namespace("shop"), namespace("pay"), ...objects], { settings });
  narrow(world.store, ["shop", "pay"], role);
  return world;
}
type World = ReturnType<typeof seenBy>;

const developer = (...more: any[]) => seenBy("developer", [data, volume, ...more]);
const redescribe = ({ store }: World, news: object) => store.describe({ ...store.sources()[0], ...news });
const lookAgain = (world: World, { steps }: any) => world.judge(steps.flatMap((step) => step.preconditions));
const cover = ({ store }: World, kind: any, shop: any) =>
  store.setCoverage(
    "lab",
    kind,
    coverageOfNamespaces(
      kind,
      new Map([
        ["shop", shop],
        ["pay", { state: "complete" }],
      ]),
    ),
  );

describe("verdicts for a developer", () => {
  test("an unused claim is one calm unknown, with its idle time, one line on what is unseen, and a delete", () => {
    const [finding, ...others] = developer().findings();
    expect(others).toEqual([]);
    expect(finding).toMatchObject({ verdict: "unknown", rule: "claim-unused-in-namespace", idle: { known: false } });
    expect(finding.summary).toContain("Nothing in its namespace uses it");
    expect(finding.evidence.filter(({ text }) => /sight|could not be read/.test(text))).toEqual([
      { text: "Out of sight in lab: PVs.", missing: true },
    ]);
    expect(finding.remedies.map(({ playbook }) => playbook)).toEqual(["keep", "delete-orphan"]);
  });

  test("a claim is in use, then held through its grace period, then reported with a known idle time", () => {
    const web = podOn("shop/web", "node-a", ["data"]);
    const world = developer(web);
    expect(world.volume("data").verdict).toBe("in-use");
    world.remove(web);
    expect([world.volume("data").verdict, world.verdicts()]).toEqual(["held", []]);
    world.now += 25 * HOUR;
    expect(world.findings()[0].idle).toMatchObject({ known: true, since: NOW });
  });

  test("what is out of sight is not taken for gone", () => {
    const snapshot = withFields(volumeSnapshot("shop/nightly", "data"), {
      status: { readyToUse: true, boundVolumeSnapshotContentName: "content" },
    });
    expect(developer(podOn("shop/web", "node-a", ["data"], { phase: "Pending" }), snapshot).verdicts()).toEqual([]);
    const [stuck] = seenBy("developer", [deleted(data), volume, podOn("shop/web", "node-a", ["data"])]).findings();
    expect(stuck.rule).toBe("terminating-claim");
    expect(stuck.evidence.at(-1)?.text).toContain("the disk may be destroyed");
  });

  test("a pod that lacks one claim is stranded, though the PV of its other claim is unseen", () => {
    expect(developer(podOn("shop/web", undefined, ["data", "gone"])).verdicts()).toEqual(["stuck stranded-pod web"]);
  });

  test("a use that was seen with the PV out of sight still counts once the whole cluster is read", () => {
    const web = podOn("shop/web", "node-a", ["data"]);
    const world = developer(web);
    world.findings();
    world.remove(web);
    world.findings();
    world.addSource("lab", "kubernetes", { identity: "cluster-uid" });
    world.put(volume);
    expect([world.volume("data").verdict, world.verdicts()]).toEqual(["held", []]);
    world.now += 25 * HOUR;
    expect(world.findings()[0]).toMatchObject({ verdict: "orphan", idle: { since: NOW } });
  });

  test("history is dropped only for a namespace that is still read", () => {
    const [ledger] = bound("pay/ledger");
    const world = developer(ledger);
    redescribe(world, { identity: LANDMARKS });
    world.findings();
    for (const each of [data, ledger]) world.remove(each);
    redescribe(world, { identity: "Namespace/shop/uid-shop", namespaces: ["shop"] });
    expect(lapsedNotes(["lab"], [], world.inventory()).map(({ key }) => key)).toEqual([
      "uid-PersistentVolumeClaim-shop-data",
    ]);
  });
});

describe("when cluster-wide rights go and come back", () => {
  const web = podOn("shop/web", "node-a", ["data"]);
  function widen(world: World, pv = volume) {
    world.addSource("lab", "kubernetes", { identity: "cluster-uid" });
    world.put(pv);
  }
  function justLeft() {
    const world = worldOf([data, volume, web]);
    world.findings();
    world.remove(web);
    world.findings();
    return world;
  }

  test("a grace period goes on through both changes", () => {
    const world = justLeft();
    world.now += HOUR;
    narrow(world.store, ["shop"]);
    expect([world.verdicts(), blockersOf(world.plan("delete-orphan", data))]).toEqual([
      [],
      expect.stringContaining("grace period"),
    ]);
    widen(world);
    expect(world.verdicts()).toEqual([]);
    world.now += 24 * HOUR;
    expect(world.findings()).toMatchObject([{ verdict: "orphan", idle: { since: NOW } }]);
  });

  test("a use that an earlier release noted is not written over", () => {
    const world = justLeft();
    for (const [key, { claimUid: _, ...note }] of world.inventory().recallAll(LastSeenNotes))
      world.store.remember(noteOn(LastSeenNotes, key, note));
    narrow(world.store, ["shop"]);
    world.findings();
    widen(world);
    expect(world.verdicts()).toEqual([]);
  });

  test("a holder that went while it was out of sight is taken to have just gone", () => {
    const kept = withFields(volume, { metadata: { annotations: { [KEEP_ANNOTATION]: "Wanted" } } });
    const world = worldOf([data, kept]);
    world.findings();
    narrow(world.store, ["shop"]);
    world.findings();
    world.now += 48 * HOUR;
    widen(world);
    expect(world.verdicts()).toEqual([]);
  });

  test("a time when nobody looked is not known idle time in a namespace that has no watch yet", () => {
    const world = justLeft();
    world.store.remember(noteOn(Watches, "cluster-uid", { since: NOW, until: NOW }));
    world.now += 48 * HOUR;
    narrow(world.store, ["shop"], "admin");
    expect(world.findings()[0].idle?.known).toBe(false);
  });

  test.each(["before", "after"])(
    "a word on one volume, said %s its PV went out of sight, outranks one on all",
    (when) => {
      const managed = withFields(data, { metadata: { labels: { "app.kubernetes.io/managed-by": "portal" } } });
      const world = worldOf([managed, volume]);
      const say = (options: object) =>
        world.store.remember(
          world.plan("settle-manager", managed, { note: "I asked", ...options }).steps[0].act as any,
        );
      world.findings();
      if (when === "after") narrow(world.store, ["shop"]);
      say({ answer: "released" });
      say({ answer: "wanted", scope: "volume" });
      if (when === "after") widen(world);
      else narrow(world.store, ["shop"]);
      expect(blockersOf(world.plan("delete-orphan", managed))).toContain("I asked");
      say({ answer: "unknown", scope: "volume" });
      expect(blockersOf(world.plan("delete-orphan", managed))).not.toContain("I asked");
    },
  );

  test("two contexts of one cluster, known by different identities, do not write over each other's history", () => {
    const world = developer();
    redescribe(world, { identity: LANDMARKS });
    world.addSource("whole", "kubernetes", { identity: "cluster-uid" });
    for (const each of [data, volume]) world.put(each, "whole");
    const written = () => world.findingsCache.advance(world.now).notes.length;
    expect([written() > 0, written(), written()]).toEqual([true, 0, 0]);
  });

  test("a source that fell back is not up", async ({ onTestFinished }) => {
    const world = developer();
    const { settings } = world.inventory();
    const inventoryService: any = { ...world, settings, facts: world.store, statuses: () => world.store.statuses() };
    const product = await startProduct(null);
    onTestFinished(() => product.stop());
    const up = async () =>
      /source_up.* (\d)$/m.exec(await renderMetrics({ ...product.runtime.runs.services, inventoryService }, []))?.[1];
    expect(await up()).toBe("1");
    redescribe(world, { fellBack: true });
    expect(await up()).toBe("0");
  });
});

describe("verdicts for an admin who names namespaces", () => {
  test("nothing is said of the storage of other namespaces", () => {
    const content = manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshotContent", "content", {
      spec: { driver: DRIVER, volumeSnapshotRef: { namespace: "other", name: "nightly", uid: "1" } },
    });
    const others = [bound("other/logs"), released("other/old"), content, attachmentOf("pv-logs", "gone")];
    const world = seenBy("admin", [data, volume, ...others, deleted(namespace("other"))]);
    expect(world.verdicts()).toEqual(["orphan unused-claim data"]);
    expect(world.findingsCache.volumes()).toHaveLength(1);

    const cloud = cloudWorld("aws");
    const madeFor = (where: string) => ({ ...ebsTag("lab"), "kubernetes.io/created-for/pvc/namespace": where });
    cloud.disk("vol-1", { tags: madeFor("other") });
    cloud.disk("vol-2", { tags: madeFor("shop") });
    narrow(cloud.store, ["shop"], "admin");
    expect(cloud.findings().map(({ verdict, subject }) => `${verdict} ${subject.name}`)).toEqual(["unknown vol-2"]);
  });

  test("nor of storage that cannot be traced to a namespace", () => {
    const spare = withFields(released("shop/spare"), { spec: { claimRef: undefined }, status: { phase: "Available" } });
    expect(worldOf([spare]).findings()).toHaveLength(1);
    expect(seenBy("admin", [spare]).verdicts()).toEqual([]);

    function listedFor(role?: (typeof ROLES)[number]) {
      const cloud = cloudWorld("aws");
      cloud.disk("vol-1", { tags: ebsTag("lab") });
      cloud.disk("vol-2", { tags: { ...ebsTag("lab"), "kubernetes.io/created-for/pvc/namespace": "shop" } });
      if (role) narrow(cloud.store, ["shop"], role);
      return cloud
        .findings()
        .map(({ subject }) => subject.name)
        .sort();
    }
    expect([listedFor(), listedFor("admin"), listedFor("developer")]).toEqual([["vol-1", "vol-2"], ["vol-2"], []]);
  });

  const onShare = withFields(volume, { spec: { csi: undefined, nfs: { server: "nas", path: "/data" } } });
  test.each([
    ["a pod elsewhere could mount its share", [data, onShare]],
    ["its backend's objects are elsewhere", localOn("shop/data", "node-a")],
    ["a PVC elsewhere could ask for its Released PV", [released("shop/data")]],
  ])("a volume is no orphan while %s", (_, objects) => {
    expect(worldOf(objects).findings()[0].verdict).toBe("orphan");
    expect(seenBy("admin", objects).findings()).toMatchObject([{ verdict: "unknown" }]);
  });

  test("a PV of another namespace on the same disk holds a claim", () => {
    const world = seenBy("admin", [data, volume, bound("other/twin", { handle: "disk-shop/data" })]);
    expect(blockersOf(world.plan("delete-orphan", data))).toContain("It uses the same disk");
  });

  test("a dead node is reported for the pods that are read", () => {
    const objects = [data, volume, downNode("node-a"), deleted(podOn("shop/web", "node-a", ["data"]))];
    expect(seenBy("admin", objects).verdicts()).toEqual(["stuck dead-node node-a"]);
  });
});

describe("deleting a claim whose PV is out of sight", () => {
  test("takes a consent of its own and the typed name, destroys data, and frees nothing", () => {
    const plan = developer().plan("delete-orphan", data);
    expect([plan.blockers, actsOf(plan)]).toEqual([[], ["delete PersistentVolumeClaim data"]]);
    expect(typedOf(plan)).toEqual(["delete anyway", "data"]);
    expect(plan.confirmations[0].prompt).toMatch(/^The reclaim policy and other holders of PVC shop\/data could not/);
    expect([destroysData(plan), plan.undo.possible, plan.frees.bytes]).toEqual([true, false, 0]);
  });

  test("takes a snapshot first, where the driver's are known to outlive the volume", () => {
    const objects = [data, volume, snapshotClass("snap", DRIVER)];
    const plan = seenBy("developer", objects, { snapshotDrivers: [DRIVER] }).plan("delete-orphan", data);
    expect(plan.steps.map(({ act }) => act?.type)).toEqual(["create", "delete"]);
    expect(plan.steps[0].act).toHaveProperty("manifest.spec", { source: { persistentVolumeClaimName: "data" } });
    expect(plan.undo.text).toContain("default VolumeSnapshotClass");
    expect(seenBy("plain", objects, { snapshotDrivers: [DRIVER] }).plan("delete-orphan", data).undo.possible).toBe(
      false,
    );
  });

  test.each([
    ["a pod", () => developer(podOn("shop/web", "node-a", ["data"])), "is in use by pod shop/web"],
    ["a holder", () => developer(cronJob("shop/backup", { claims: ["data"] })), "CronJob shop/backup holds it"],
    [
      "the grace period",
      () => developer(withFields(data, { metadata: { creationTimestamp: ago(5) } })),
      "grace period",
    ],
  ])("is blocked by %s", (_, make, words) => {
    expect(make().plan("delete-orphan", data).blockers).toEqual([{ message: expect.stringContaining(words) }]);
  });

  test.each([
    [Pods, { state: "forbidden", reason: "Refused." }],
    [Pods, { state: "out-of-scope", reason: "Refused." }],
    [StatefulSets, { state: "stale", reason: "The watch broke." }],
  ])("is blocked, and stopped, by a read of its own namespace that fell short", (kind, shortfall) => {
    const world = developer();
    const plan = world.plan("delete-orphan", data);
    cover(world, kind, shortfall);
    expect(blockersOf(world.plan("delete-orphan", data))).toContain(kind.plural);
    expect(lookAgain(world, plan).state).not.toBe("met");
  });

  test("a search that failed blocks it, and one that was refused is accepted by name", () => {
    const world = developer();
    const before = world.plan("delete-orphan", data);
    const [search] = world.store.list({ source: "lab", kind: ClaimSearches, namespace: "shop" });
    const unread = (forbidden: boolean) => [{ resource: "widgets.acme.io", reason: "No.", forbidden }];
    world.store.put({ ...search, unread: unread(false) });
    expect(blockersOf(world.plan("delete-orphan", data))).toContain("widgets.acme.io");
    world.store.put({ ...search, unread: unread(true) });
    const plan = world.plan("delete-orphan", data);
    expect([plan.blockers, plan.confirmations[0].prompt]).toEqual([[], expect.stringContaining("widgets.acme.io")]);
    expect(lookAgain(world, plan).state).toBe("met");
    expect(lookAgain(world, before).note).toBe("More is out of sight than was accepted: widgets.acme.io.");
  });

  test("stops for a new holder, a use since the plan, or a namespace that is no longer read", () => {
    const changes: [string, (world: World) => void][] = [
      ["is now wanted", (world) => world.put(pod("shop/late", { claims: ["data"] }))],
      ["namespace pay", (world) => redescribe(world, { namespaces: ["shop"] })],
      [
        "has been used since",
        (world) => {
          const web = podOn("shop/web", "node-a", ["data"]);
          world.now += HOUR;
          world.put(web);
          world.findings();
          world.remove(web);
        },
      ],
    ];
    for (const [words, change] of changes) {
      const world = developer();
      const plan = world.plan("delete-orphan", data);
      expect(lookAgain(world, plan).state).toBe("met");
      change(world);
      expect(lookAgain(world, plan)).toEqual({ state: "failed", note: expect.stringContaining(words) });
    }
  });

  test("neither a batch nor a standing consent gives that consent", () => {
    const world = developer(bound("pay/ledger"));
    const targets = [dataRef, { ...dataRef, namespace: "pay", name: "ledger" }];
    const items = targets.map((target) => ({ playbook: "delete-orphan", target }));
    expect(typedOf(world.plan("batch", dataRef, { items }))).toEqual(["delete 2", "delete anyway", "delete anyway"]);

    const plan = world.plan("delete-orphan", data);
    const given = { ...worldOf([data, volume]).plan("delete-orphan", data), affects: [plan.target] };
    const consent = { planId: given.id, playbook: "delete-orphan", target: plan.target, bytes: null };
    expect(beyondConsent(plan, consent, given)).toContain("only a person can give");
  });

  test("is pinned to the claim's own namespace, in a run and in a script", () => {
    const world = developer();
    redescribe(world, { identity: LANDMARKS });
    const plan = world.plan("delete-orphan", data);
    expect(plan.identities).toEqual({ lab: "Namespace/shop/uid-shop" });
    expect(scriptFor(plan, world.inventory())).toMatch(/get namespace\/shop .* = uid-shop/);
  });
});

describe("other plans", () => {
  test.each([
    ["quarantine", data, "PVs"],
    ["rescue-volume", data, "PVs"],
    ["delete-orphan", volume, "PVs"],
    ["fence-node", liveNode("node-a"), "nodes"],
    ["delete-orphan", claim("other/logs"), "other namespaces"],
  ])("%s is blocked with one reason", (playbook, target, needed) => {
    const { steps, blockers } = developer(storageClass("standard")).plan(playbook, target);
    expect([steps, blockers]).toEqual([[], [{ message: expect.stringContaining(`This needs ${needed}, which`) }]]);
  });

  test("an admin cannot quarantine what could not then be restored, and accepts other namespaces for a Retain PV", () => {
    const objects = bound("shop/data", { policy: "Retain" });
    const world = seenBy("admin", objects);
    expect(blockersOf(world.plan("quarantine", data))).toContain("This needs other namespaces");
    const plan = world.plan("delete-orphan", data);
    expect([plan.blockers, typedOf(plan)]).toEqual([[], ["delete anyway", "data"]]);
    world.remove(data);
    world.put(released("shop/data"));
    expect(world.judge(plan.steps[1].preconditions).state).toBe("met");
    expect(typedOf(seenBy("admin", [data, volume]).plan("delete-orphan", data))).toEqual(["data"]);
  });

  test("a keep mark goes on the claim alone", () => {
    const plan = developer().plan("keep", data, { reason: "Wanted" });
    expect([plan.blockers, actsOf(plan)]).toEqual([[], ["patch PersistentVolumeClaim data"]]);
    expect(plan.warnings).toEqual([expect.stringContaining("only the PVC is marked")]);
  });

  test("a stranded pod is deleted, and is not forced off a node that is merely unseen", () => {
    const [set] = setOn(["node-a"]);
    const stranded = podOn("db/store-0", "node-a", ["data-store-0"], { owner: set, phase: "Pending" });
    const world = worldOf([set, stranded, liveNode("node-a")]);
    narrow(world.store, ["db"]);
    const plan = world.plan("delete-stranded-pod", stranded);
    expect([plan.blockers, plan.steps[0].act]).toMatchObject([[], { type: "delete", force: false }]);
  });
});
