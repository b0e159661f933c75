import { describe, expect, test } from "vitest";
import { manifest, statefulSet } from "@/lab/manifests";
import { KindDecisions } from "@/server/inventory/decisions";
import { ClaimSearches, DEFINITIONS, searchFact } from "@/server/model/kubernetes/search";
import { noteOn } from "@/server/model/notes";
import { bound, released, uidOf, withFields, worldOf } from "@/testing/world";
import { searchObject } from "./references";
import { likelihoodOf } from "./schema";

const custom = (body: object, key = "a/thing", kind = "Thing", metadata = {}) =>
  manifest("things.example.test/v1", kind, key, body, metadata);
const mount = (claimName: string) => ({ volumes: [{ name: "v", persistentVolumeClaim: { claimName } }] });
const template = (name?: string) => ({ metadata: { name }, spec: { accessModes: ["ReadWriteOnce"] } });
const PVC = "PersistentVolumeClaim";

function holdersOf(name: string, ...objects: object[]) {
  const { usage } = worldOf([bound(`a/${name}`), objects]).volume(name);
  return usage.state === "held" ? usage.holders : [];
}

describe("a custom resource holds a claim", () => {
  test.each([
    ["spec.jobs[1].pod.volumes[0].persistentVolumeClaim.claimName", { spec: { jobs: [{}, { pod: mount("data") }] } }],
    ["spec.existingClaim", { spec: { existingClaim: "data" } }],
    ["spec.storage.pvc_name", { spec: { storage: { pvc_name: "data" } } }],
    ["spec.storeClaim", { spec: { storeClaim: "data" } }],
    ["spec.sourcePVC", { spec: { sourcePVC: "a/data" } }],
    ["spec.claimRef", { spec: { claimRef: { name: "data", namespace: "a" } } }],
    ["spec.pvcs", { spec: { pvcs: { logs: "data" } } }],
    ["spec.claimNames", { spec: { claimNames: "other, data" } }],
    ["status.danglingPVC[1]", { status: { danglingPVC: ["other", "data"] } }],
    ["spec.env[0]", { spec: { env: [{ name: "PVC_NAME", value: "data" }] } }],
    ["spec.model.storageUri", { spec: { model: { storageUri: "pvc://data/models/1" } } }],
    ["spec.args[0]", { spec: { args: ["--from=pvc://data"] } }],
    ["status.destination", { status: { destination: "pvc/data" } }],
    ["spec.target", { spec: { target: { kind: PVC, name: "data" } } }],
    ["status.latestImage", { status: { latestImage: { kind: PVC, name: "data" } } }],
    ["storage.claimName", { storage: { claimName: "data" } }],
  ])("that it names at %s", (path, body) => {
    expect(holdersOf("data", custom(body))).toMatchObject([
      { title: "Thing a/thing", reason: `It names this PVC at ${path}.`, overrulable: true },
    ]);
  });

  test.each([
    ["data-thing-7", { spec: { template: {}, volumeClaimTemplates: [template("data")] } }],
    ["data-thing-es-hot-0", { spec: { nodeSets: [{ volumeClaimTemplates: [template("data")] }] } }],
    ["db-metrics-thing-0", { spec: { storage: { volumeClaimTemplate: template() } } }],
    [
      "data-inner-0",
      { spec: { run: { kind: "X", metadata: { name: "inner" }, volumeClaimTemplates: [template("data")] } } },
    ],
    ["cache-staging", { spec: mount("cache-{{ env }}") }],
    ["worker-3", { spec: { pvcPrefix: "worker-" } }],
  ])("called %s, which a template or a pattern gives", (name, body) => {
    expect(holdersOf(name, custom(body))).toHaveLength(1);
  });

  test.each([
    { spec: { volume: { namespace: "a", claimName: "data" } } },
    { spec: { targetNamespace: "a", storage: { pod: mount("data") } } },
    { spec: { where: { namespace: "a" }, storage: { pvc: "data" } } },
    { spec: { pvc: "a/data" } },
  ])("from cluster scope, with its namespace: %j", (body) => {
    expect(holdersOf("data", custom(body, "thing"))).toHaveLength(1);
  });

  test("at any depth", () => {
    const spec = Array.from({ length: 20_000 }).reduce((inner) => ({ inner }), mount("data"));
    expect(searchObject(custom({ spec }), "Thing", "g").found).toMatchObject([{ naming: { name: "data" } }]);
  });

  test("and lets it go with the object", () => {
    const holder = custom({ spec: mount("data") });
    const world = worldOf([bound("a/data"), holder], { settings: { graceMs: 0 } });
    expect(world.verdicts()).toEqual([]);
    world.remove(holder);
    expect(world.verdicts()).toEqual(["orphan unused-claim data"]);
  });
});

const owner = { ownerReferences: [{ apiVersion: "v1", kind: PVC, name: "data", uid: "1" }] };
test.each([
  ["an emptyDir", custom({ spec: { volumes: [{ name: "data", emptyDir: {} }] } })],
  ["a port", custom({ spec: { ports: [{ name: "data", port: 80 }] } })],
  ["a reclaim policy", custom({ spec: { reclaimMode: "data", onReclaim: "data" } })],
  ["a device PVC", custom({ spec: { resourceClaimName: "data", resources: { claims: [{ name: "data" }] } } })],
  ["a PVC's class or namespace", custom({ spec: { pvcStorageClassName: "data", claimNamespace: "data" } })],
  ["a PVC of another kind", custom({ spec: { claimRef: { kind: "Bucket", name: "data" } } })],
  ["a message", custom({ status: { message: "waiting for pvc/data to go" } })],
  ["its metadata", custom({}, "a/thing", "Thing", { annotations: { claim: "data" } })],
  ["an inventory", custom({ status: { resources: [{ kind: PVC, name: "data" }], inventory: ["pvc/data"] } })],
  ["a list in a status", custom({ status: { seen: [{ kind: PVC, name: "data" }] } })],
  ["a health check", custom({ spec: { healthChecks: [{ kind: PVC, name: "data" }] } })],
  ["a report", custom({ spec: { pvcName: "data" }, scope: { kind: PVC, name: "data" } }, "a/r", "UsageReport")],
  ["what it owns", custom({ spec: { pvcName: "data" } }, "a/thing", "Thing", owner)],
  ["an object of another namespace", custom({ spec: mount("data") }, "b/thing")],
  ["a pointer to another namespace", custom({ spec: { pvc: { namespace: "b", name: "data" } } })],
  ["cluster scope with no namespace", custom({ spec: mount("data") }, "thing")],
  [
    "cluster scope with another namespace",
    custom({ spec: { x: { namespace: "a" }, y: { namespace: "b", pvc: "data" } } }, "thing"),
  ],
  ["a template's bare name", custom({ spec: { volumeClaimTemplates: [template("data")] } })],
  ["a name that is all placeholder", custom({ spec: mount("{{ PVC }}") })],
])("a mention is not a want: %s", (_what, object) => {
  expect(worldOf([bound("a/data"), object]).verdicts()).toEqual(["orphan unused-claim data"]);
});

test.each(["data-thing-two-0", "data-thing-x", "data-things-0", "logs-thing-0"])("a set does not hold %s", (name) => {
  expect(holdersOf(name, custom({ spec: { template: {}, volumeClaimTemplates: [template("data")] } }))).toEqual([]);
});

test("a report that mounts a claim wants it", () => {
  expect(holdersOf("data", custom({ spec: mount("data") }, "a/r", "Report"))).toHaveLength(1);
});

test("YAML that refers to itself is searched once", () => {
  const spec: any = mount("data");
  spec.again = spec;
  expect(new Set(searchObject(custom({ spec }), "Thing", "g").found.map(({ naming }: any) => naming.name))).toEqual(
    new Set(["data"]),
  );
});

const text = { type: "string" };
const withSpec = (properties: object) => ({ properties: { kind: text, metadata: {}, spec: { properties } } });
test.each([
  ["likely", "Thing", undefined],
  ["likely", "Thing", withSpec({ values: { "x-kubernetes-preserve-unknown-fields": true } })],
  ["likely", "Thing", withSpec({ volumes: { items: { properties: { claimName: text } } } })],
  ["likely", "Thing", withSpec({ pvc: { properties: { name: text } } })],
  ["likely", "Thing", withSpec({ disk: { ...text, description: "The PVC to use." } })],
  ["likely", "Thing", withSpec({ modelUri: text })],
  ["likely", "Thing", withSpec({ of: { properties: { kind: text, name: text } } })],
  ["likely", "Thing", withSpec({ options: { additionalProperties: text } })],
  ["unlikely", "Thing", withSpec({ colour: text })],
  ["unlikely", "Thing", withSpec({ of: { properties: { kind: { ...text, enum: ["Pod"] }, name: text } } })],
  ["never", "Thing", withSpec({ size: { type: "integer" }, reclaim: { ...text, enum: ["Delete"] } })],
  ["never", "PolicyReport", { properties: { scope: { properties: { kind: text, name: text } } } }],
])("a schema is %s to name a claim: %s %j", (likelihood, kind, schema) => {
  expect(likelihoodOf(kind, schema)).toBe(likelihood);
});

describe("a kind that cannot be read", () => {
  function withUnread(resource: string, settings = {}) {
    const world = worldOf([bound("a/data")], { settings });
    world.store.put(searchFact("lab", "a", { unread: [{ resource, reason: "No.", forbidden: true }] }));
    return world;
  }
  const THINGS = "things.example.test";

  test("makes the claim unknown, blocks its delete, and offers the decision", () => {
    const world = withUnread(THINGS);
    expect(world.findings()).toMatchObject([
      { verdict: "unknown", summary: expect.stringContaining(THINGS), remedies: [{ playbook: "settle-kind" }] },
    ]);
    expect(world.plan("delete-orphan", bound("a/data")[0]).blockers).toMatchObject([
      { message: expect.stringContaining(THINGS), remedy: { playbook: "settle-kind" } },
    ]);
  });

  test("is set aside by one decision, which the evidence names and which can be taken back", () => {
    const world = withUnread(THINGS);
    const decide = (resources: string[]) => {
      const plan = world.plan("settle-kind", world.findings()[0].subject, { resources, note: "Its docs say so" });
      expect(plan.blockers).toEqual([]);
      world.store.remember(plan.steps[0].act as any);
    };
    decide([THINGS]);
    expect(world.verdicts()).toEqual(["orphan unused-claim data"]);
    expect(JSON.stringify(world.findings()[0].evidence)).toContain(`Not searched: ${THINGS} (unreadable`);
    decide([]);
    expect(world.verdicts()).toEqual(["unknown unused-claim data"]);
  });

  test.each([
    [THINGS, "orphan"],
    ["*.example.test", "orphan"],
    ["*.other.example.test", "unknown"],
  ])("with holdsNoClaims: [%s] is %s", (entry, verdict) => {
    expect(withUnread(THINGS, { holdsNoClaims: [entry] }).findings()[0].verdict).toBe(verdict);
  });

  test("nothing sets aside the definitions themselves", () => {
    const world = withUnread(DEFINITIONS, { holdsNoClaims: [DEFINITIONS] });
    world.store.remember(noteOn(KindDecisions, "cluster-uid", { resources: [DEFINITIONS], note: "", at: 0 }));
    expect(world.findings()).toMatchObject([{ verdict: "unknown", remedies: [] }]);
  });
});

test("until its namespace is searched a claim has no finding, and only a claim that nothing holds asks for that", () => {
  const world = worldOf([bound("a/data"), bound("b/data-db-0"), statefulSet("b/db", { replicas: 0 })]);
  world.store.replace("lab", ClaimSearches, []);
  expect([world.verdicts(), world.volume("data").verdict]).toEqual([[], "unknown"]);
  expect([...world.findingsCache.candidateNamespaces("lab")]).toEqual(["a"]);
});

describe("while no claim has its name, a Released PV is held", () => {
  const pv = released("a/data-db-0");
  const holders = [statefulSet("a/db", { replicas: 0 }), custom({ spec: mount("data-db-0") })];

  test.each(holders)("by a $kind that would hold the claim", (holder) => {
    expect(worldOf([pv, holder]).volume(pv.metadata.name).usage).toMatchObject({
      state: "held",
      holders: [{ id: uidOf(holder), reason: expect.stringContaining("a/data-db-0, is gone") }],
    });
  });

  test("and no longer once a new claim has it", () => {
    const [claim, other] = bound("a/data-db-0", { handle: "other" });
    const anew = withFields(claim, { metadata: { uid: "new" }, spec: { volumeName: "new" } });
    const newPv = withFields(other, {
      metadata: { name: "new" },
      spec: { claimRef: { ...other.spec.claimRef, uid: "new" } },
    });
    expect(worldOf([pv, anew, newPv, holders]).verdicts()).toEqual([`orphan released-pv ${pv.metadata.name}`]);
  });
});
