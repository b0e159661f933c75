import { describe, expect, it } from "vitest";
import { cronJob, deployment, manifest, namespace, statefulSet, volumeSnapshot } from "@/lab/manifests";
import { OwnerProbes } from "@/server/model/kubernetes/cluster";
import { SAVED_CLAIM_ANNOTATION, SCRATCH_LABEL } from "@/server/model/marks";
import { cloudWorld, DRIVERS, ebsTag } from "@/testing/cloud-world";
import { lapsedIn } from "@/testing/notes";
import { byTeam, ofTeam } from "@/testing/owners";
import { runningDeployment } from "@/testing/workloads";
import { ago, bound, released, uidOf, withFields, worldOf } from "@/testing/world";
import { deleted, ownerOf as controlledBy, podOn } from "@/testing/world-parts";
import { ownerOfObject } from "./object-owner";
import { RememberedOwners } from "./remembered-owners";

const shop = ofTeam("retail", namespace("shop"));
const [data, pv] = bound("shop/data", { policy: "Retain" });
const [web, replicaSet, pod] = runningDeployment("web", ["data"]);

function said(world: any, name = "data") {
  // The second pass sees what the first one remembered.
  world.findings();
  const { owner } = world.volume(name);
  return owner && `${owner.name} by ${owner.from.kind} ${owner.from.name}${owner.remembered ? ", remembered" : ""}`;
}
const ownerAmong = (objects: any[], name?: string) => said(worldOf(objects, byTeam()), name);
const notesOf = (world: any) => world.inventory().recallAll(RememberedOwners);
function watched(objects: any[], options = byTeam()) {
  const world = worldOf(objects, options);
  world.findings();
  return world;
}
function release(world: any) {
  world.remove(data);
  world.put(released("shop/data"));
}

describe("the owner of a claim", () => {
  it("comes from its label, its annotation, its workload and its namespace, in that order", () => {
    const annotated = withFields(data, { metadata: { annotations: { team: " Data & AI " } } });
    const rest = [pv, shop, ofTeam("web", web), replicaSet, pod];
    expect(ownerAmong([ofTeam("db", annotated), rest])).toBe("db by PersistentVolumeClaim data");
    expect(ownerAmong([annotated, rest])).toBe("Data & AI by PersistentVolumeClaim data");
    expect(ownerAmong([ofTeam("", data), rest])).toBe("web by Deployment web");
    expect(ownerAmong([data, pv, shop, web, replicaSet, pod])).toBe("retail by Namespace shop");
    expect(ownerAmong([data, pv, namespace("shop")])).toBeNull();
  });

  it("is looked for from the top of a workload down to its pod", () => {
    expect(ownerAmong([data, ofTeam("top", web), ofTeam("set", replicaSet), pod])).toBe("top by Deployment web");
    expect(ownerAmong([data, web, ofTeam("set", replicaSet), ofTeam("pod", pod)])).toBe("set by Deployment web");
    expect(ownerAmong([data, shop, web, replicaSet, ofTeam("pod", pod)])).toBe("pod by Deployment web");
  });

  it("comes from a workload with no pod, by its template too", () => {
    const onlyInTemplate = (workload: any) => withFields(workload, { metadata: { labels: {} } });
    const labels = { team: "idle" };
    const set = onlyInTemplate(statefulSet("shop/db", { replicas: 0, labels }));
    expect(ownerAmong([bound("shop/data-db-3"), shop, set], "data-db-3")).toBe("idle by StatefulSet db");
    const job = onlyInTemplate(cronJob("shop/nightly", { claims: ["data"], labels }));
    expect(ownerAmong([data, shop, job])).toBe("idle by CronJob nightly");
  });

  it("comes from a custom resource that owns it", () => {
    const widget = manifest("example.com/v1", "Widget", "shop/w", {});
    const world = worldOf([withFields(data, { metadata: { ownerReferences: controlledBy(widget) } }), shop], byTeam());
    const [uid, metadata] = [uidOf(widget), { labels: { team: "widgets" }, annotations: {} }];
    world.store.put({ source: "lab", kind: OwnerProbes.kind, name: uid, uid, exists: true, metadata } as any);
    expect(said(world)).toBe("widgets by Widget w");
  });

  it("is the older workload's when two disagree, whichever is running", () => {
    const old = ofTeam("app", deployment("shop/zebra", { claims: ["data"], replicas: 0 }));
    const backup = withFields(ofTeam("platform", podOn("shop/backup", "n1", ["data"])), {
      metadata: { creationTimestamp: ago(5) },
    });
    for (const objects of [
      [old, backup],
      [backup, old],
    ])
      expect(ownerAmong([data, objects])).toBe("app by Deployment zebra");
  });

  it("is never that of a helper pod, and a scratch claim has none", () => {
    const labels = { team: "platform", [SCRATCH_LABEL]: "run" };
    expect(ownerAmong([data, shop, podOn("shop/helper", "n1", ["data"], { labels })])).toBe("retail by Namespace shop");
    expect(ownerAmong([withFields(data, { metadata: { labels } }), shop])).toBeNull();
  });

  it("takes no key from an object's prototype", () => {
    expect(said(worldOf([ofTeam("db", data)], byTeam({ label: "constructor" })))).toBeNull();
  });

  it("changes no verdict when it cannot be read", () => {
    const unread = { unread: ["Namespace"] };
    expect(worldOf([data, pv], byTeam({}, unread)).verdicts()).toEqual(worldOf([data, pv], unread).verdicts());
    expect(worldOf([data, pv], unread).verdicts()).toEqual(["orphan unused-claim data"]);
  });
});

describe("what is remembered", () => {
  it("outlasts the claim and the namespace, and a later namespace of that name", () => {
    const world = watched([ofTeam("db", data), pv, shop]);
    release(world);
    world.put(withFields(ofTeam("other", shop), { metadata: { uid: "new", creationTimestamp: ago(1) } }));
    expect(said(world, "pv-data")).toBe("db by PersistentVolumeClaim data, remembered");
  });

  it("outlasts a workload that goes piece by piece", () => {
    const parts = [ofTeam("web", web), replicaSet, ofTeam("pod", pod)];
    const world = watched([data, pv, shop, parts]);
    world.put(deleted(parts[0]));
    for (const part of parts) {
      world.remove(part);
      expect(said(world)).toBe("web by Deployment web, remembered");
    }
  });

  it("outlasts the pods that alone had the label", () => {
    const world = watched([data, pv, shop, web, replicaSet, ofTeam("pod", pod)]);
    world.remove(pod);
    expect(said(world)).toBe("pod by Deployment web, remembered");
    world.put(pod);
    expect(said(world)).toBe("retail by Namespace shop");
  });

  it.each([
    ["claim", data],
    ["workload", web],
    ["namespace", namespace("shop")],
  ])("is forgotten when a person takes the label off the %s", (_, object) => {
    const world = watched([data, pv, namespace("shop"), web, ofTeam("db", object)]);
    expect(notesOf(world).size).toBe(1);
    world.put(object);
    expect(said(world)).toBeNull();
    expect(notesOf(world).size).toBe(0);
  });

  it("stays with a restored claim, and not with a claim of another namespace", () => {
    const world = watched([data, pv, shop, ofTeam("web", web)]);
    world.remove(web);
    release(world);
    const rebind = (key: string) => {
      const claim = withFields(bound(key)[0], { metadata: { uid: key }, spec: { volumeName: "pv-data" } });
      const { namespace: ns, name } = claim.metadata;
      for (const each of [claim, withFields(pv, { spec: { claimRef: { namespace: ns, name, uid: key } } })])
        world.put(each);
      return claim;
    };
    const restored = rebind("shop/restored");
    expect(said(world, "restored")).toBe("web by Deployment web, remembered");
    world.remove(restored);
    rebind("other/taken");
    expect(said(world, "taken")).toBeNull();
  });

  it("is not what a spare PV or a bare disk said of itself, once a claim has it", () => {
    const spare = ofTeam("platform", withFields(pv, { spec: { claimRef: undefined }, status: { phase: "Available" } }));
    const world = watched([spare, shop]);
    expect(said(world, "pv-data")).toBe("platform by PersistentVolume pv-data");
    for (const object of [ofTeam("platform", pv), data]) world.put(object);
    expect(said(world)).toBe("retail by Namespace shop");

    const cloud = cloudWorld("aws", byTeam());
    cloud.put(shop);
    for (const name of ["vol-1", "vol-2"]) cloud.disk(name, { tags: { team: "platform" } });
    cloud.findings();
    cloud.claim("shop/data", "vol-1", null);
    cloud.put(ofTeam("db", released("shop/left", { handle: "vol-2", driver: DRIVERS.aws })));
    expect([said(cloud), said(cloud, "pv-left")]).toEqual([
      "retail by Namespace shop",
      "db by PersistentVolume pv-left",
    ]);
  });

  it("is written once, not at all without an owner or of an export, and is pruned with the volume", () => {
    const world = watched([data, pv, bound("shop/spare"), web, replicaSet, ofTeam("pod", pod)]);
    expect([...notesOf(world).keys()]).toEqual([uidOf(pv)]);
    world.remove(pod);
    world.put(withFields(ofTeam("pod", pod), { metadata: { name: "web-abc-new" } }));
    expect(world.findingsCache.advance(world.now).notes.filter(({ topic }) => topic === RememberedOwners.id)).toEqual(
      [],
    );
    expect(lapsedIn(world).join()).not.toContain(RememberedOwners.id);
    for (const object of [data, pv]) world.remove(object);
    expect(lapsedIn(world)).toContain(`${RememberedOwners.id} ${uidOf(pv)}`);
    expect(notesOf(watched([data, pv, shop], byTeam({}, { live: false }))).size).toBe(0);
  });
});

describe("a Released PV that was never seen with its claim", () => {
  it("goes by its former namespace, unless that is younger than the release", () => {
    const younger = withFields(shop, { metadata: { creationTimestamp: ago(1) } });
    expect(ownerAmong([released("shop/data"), shop], "pv-data")).toBe("retail by Namespace shop");
    expect(ownerAmong([released("shop/data"), younger], "pv-data")).toBeNull();
  });

  it("goes by the claim that a quarantine saved on it", () => {
    const saved = { namespace: "shop", name: "data", labels: { team: "db" }, annotations: {}, spec: {} };
    const annotations = { [SAVED_CLAIM_ANNOTATION]: JSON.stringify(saved) };
    expect(ownerAmong([withFields(released("shop/data"), { metadata: { annotations } }), shop], "pv-data")).toBe(
      "db by PersistentVolumeClaim data, remembered",
    );
  });
});

describe("a bare disk", () => {
  it.each([
    ["aws", { Team: "db" }, {}, "db"],
    ["azure", { "example.com-team": "db" }, { label: "example.com/team" }, "db"],
    ["gcp", { "example-com-team": "data-ai" }, { label: "example.com/team", contacts: { "Data.AI": {} } }, "Data.AI"],
    ["aws", { team: "db", cost: "finance" }, { tag: "cost" }, "finance"],
  ] as const)("goes by its tag on %s: %j", (provider, tags, config, name) => {
    const world = cloudWorld(provider, byTeam(config));
    world.disk("vol-1", { tags });
    expect(said(world, "vol-1")).toBe(`${name} by Disk vol-1`);
  });

  it("goes by the namespace in its tags only where its cluster is known", () => {
    const world = cloudWorld("aws", byTeam());
    const origin = { "kubernetes.io/created-for/pvc/namespace": "shop", "kubernetes.io/created-for/pvc/name": "old" };
    world.put(shop);
    world.claim("shop/data", "vol-0", { tags: ebsTag("prod") });
    world.disk("vol-1", { tags: { ...ebsTag("prod"), ...origin } });
    world.disk("vol-2", { tags: { ...ebsTag("elsewhere"), ...origin } });
    expect([said(world, "vol-1"), said(world, "vol-2")]).toEqual(["retail by Namespace shop", null]);
  });

  it("keeps the owner of its claim after the PV is gone", () => {
    const world = cloudWorld("aws", byTeam());
    const objects = world.claim("shop/data", "vol-1");
    world.put(ofTeam("db", objects[0]));
    world.findings();
    for (const object of objects) world.remove(object);
    expect(said(world, "vol-1")).toBe("db by PersistentVolumeClaim data, remembered");
    expect(lapsedIn(world)).not.toContain(`${RememberedOwners.id} uid-vol-1`);
  });
});

describe("the owner of a finding", () => {
  it("is its volume's, and is absent where there is none", () => {
    const findings = worldOf([ofTeam("db", data), pv, bound("shop/spare")], byTeam()).findings();
    expect(findings.map(({ subject, owner }) => [subject.name, owner])).toEqual([
      ["data", "db"],
      ["spare", undefined],
    ]);
  });

  it("is, for a snapshot, its claim's or else its namespace's", () => {
    const snapshots = [volumeSnapshot("shop/a", "data"), volumeSnapshot("shop/b", "gone")];
    const inventory = worldOf([ofTeam("db", data), shop, snapshots], byTeam()).inventory();
    const of = (name: string) => {
      const ref = { source: "lab", kind: "VolumeSnapshot", group: "snapshot.storage.k8s.io", namespace: "shop", name };
      return ownerOfObject(inventory.resolve(ref)!, inventory);
    };
    expect([of("a"), of("b")]).toEqual(["db", "retail"]);
  });
});
