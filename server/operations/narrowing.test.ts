import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually } from "@/lab/eventually";
import { manifest, storageClass } from "@/lab/manifests";
import { tokenSignIn } from "@/server/auth/single-user";
import { createGateway } from "@/server/http/gateway";
import { VolumeReadings } from "@/server/model/kubernetes/readings";
import { COPY_EXPIRES_ANNOTATION } from "@/server/model/marks";
import { GIB } from "@/server/model/words";
import { infeasible } from "@/testing/class-change";
import { ABC, classClaim } from "@/testing/class-states";
import { cloudWorld } from "@/testing/cloud-world";
import { databasesForFile } from "@/testing/database";
import { startProduct, type Product } from "@/testing/product";
import { person } from "@/testing/run-bench";
import { VolumeCluster } from "@/testing/volume-cluster";
import { bound, uidOf, withFields } from "@/testing/world";
import { datasetOf, downNode } from "@/testing/world-parts";
import { sourceOfWorld } from "@/testing/world-source";
import { callByName } from "./call";
import { operations } from "./index";
import { Download, type Operation } from "./operation";

/** These are about one thing that is asked for by its id, or about nothing that lies in a cluster. */
const NO_LIST =
  /^(session|sources|imports|freeze|tokens|metrics|plans)\.|^(audit\.(get|verify)|actors\.ofVolume|classes\.(get|claim)|maintenance\.repairs|questions\.get|runs\.(get|items|followUps)|timeline\.(volume|namesakes|history|export)|volumes\.(get|follow|contents|manifests?|yaml))$/;

const INPUTS = {
  "findings.compare": { verdict: "orphan" },
  "search.find": { q: "zebra" },
  "policies.get": { name: "zoo" },
  "policies.rows": { name: "zoo" },
};

const lists = Object.entries<Operation>(operations).flatMap(([name, { effect }]) =>
  effect === "read" && !NO_LIST.test(name) ? name : [],
);

const ADMIN = person("ada", { role: "admin" });
const databases = databasesForFile();
const made = {} as { zebraRun: string; zebraPlan: string };
let product: Product;

const claimIn = (source: string, name: string) => ({ source, kind: "PersistentVolumeClaim", namespace: "zoo", name });

async function read(name: string, input: object, cluster?: string, principal = ADMIN): Promise<any> {
  const answer = await callByName({ runtime: product.runtime, principal }, name, input, cluster);
  if (!(answer instanceof Download)) return answer;
  let text = "";
  for await (const part of answer.body) text += part;
  return text;
}

/** One of everything, in a cluster whose name is on all of it. */
function stock(zebra: VolumeCluster) {
  for (const name of ["idle", "binned", "freed", "waiting", "asked"])
    zebra.addClaim(`zoo/zebra-${name}`, 100, { team: "zebra-keepers" });
  const capacity = { storage: "100Gi" };
  const [claim, pv] = bound("zoo/zebra-roomy");
  const copy = { annotations: { [COPY_EXPIRES_ANNOTATION]: "2999-01-01T00:00:00Z" } };
  const objects = [
    withFields(claim, { spec: { resources: { requests: capacity } }, status: { capacity } }),
    withFields(pv, { spec: { capacity } }),
    manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "zoo/zebra-copy", { spec: {}, status: {} }, copy),
    downNode("zebra-node"),
    storageClass("zebra-class"),
    ...ABC,
    ...classClaim("zoo/zebra-changing", infeasible),
    ...datasetOf("zoo/zebra-dataset"),
  ];
  for (const object of objects) zebra.put(object);
  zebra.addPod("zoo/zebra-roomy");
  const sizes = { claimBytes: 100 * GIB, capacityBytes: 98 * GIB, usedBytes: GIB, availableBytes: 97 * GIB };
  const name = { ...claimIn("zebra", "zebra-roomy"), kind: VolumeReadings.kind, uid: uidOf(claim) };
  return { ...name, ...sizes, createdAt: null, at: Date.now(), from: "kubelet", inodes: 1000, inodesUsed: 1 };
}

beforeAll(async () => {
  const [lab, zebra, world] = [new VolumeCluster(), new VolumeCluster("zebra", "cluster-2"), cloudWorld("aws")];
  lab.addClaim("zoo/plain", 100);
  const reading = stock(zebra);
  world.addSource("zebra-agents", "substrate", { host: "zebra" });
  world.actor("zoo/zebra-actor", "SUSPENDED");
  const policy = { idleFor: "6h", action: "quarantine" };
  product = await startProduct(null, {
    ...(await databases.next()),
    sources: [lab.source(), zebra.source(), sourceOfWorld(world, "zebra-agents")],
    config: {
      grace: "1h",
      owners: { label: "team" },
      approvals: { required: true },
      policies: [
        { ...policy, name: "zoo", match: { namespaces: ["zoo"] } },
        { ...policy, name: "paused", match: { sources: ["zeb*"], namespaces: ["none"] }, mode: "enforce" },
      ],
    } as any,
  });
  const { facts } = product.runtime.inventoryService;
  facts.put(reading);
  await product.untilOrphan("zoo/zebra-waiting");
  await product.call("policies.pause", { name: "paused", reason: "A test" });
  await product.call("questions.ask", { volumeIds: ["zebra|PersistentVolumeClaim|zoo|zebra-asked"] });
  const quarantine = await product.carryOut("quarantine", claimIn("zebra", "zebra-binned"));
  [made.zebraRun, made.zebraPlan] = [quarantine.run.id, quarantine.plan.id];
  const destroy = async (name: string) =>
    product.apply(await product.plan("delete-orphan", claimIn("zebra", name), { safetyCopy: false }));
  const freeing = await destroy("zebra-freed");
  await product.untilRun(freeing, ({ waitingFor }) => waitingFor === "approval");
  const [{ planHash }] = (await product.call("runs.inbox", {})).items;
  await product.as(ADMIN).call("runs.approve", { id: freeing.id, planHash });
  await product.untilRun(freeing, ({ status }) => status === "succeeded");
  await product.untilRun(await destroy("zebra-waiting"), ({ waitingFor }) => waitingFor === "approval");
  await eventually("the timeline", async () => (await read("timeline.list", {})).total > 0);
}, 60_000);
afterAll(() => product.stop());

// A read that is added is walked too. Narrow it by `context.only`, or add it to NO_LIST if it lists nothing.
test.each(lists)("%s leaves out the other cluster", async (name) => {
  const input = INPUTS[name] ?? {};
  // A policy's own text may name any cluster, and no time is compared.
  const said = async (cluster?: string) =>
    JSON.stringify(await read(name, input, cluster)).replaceAll(/\d{13}(\.\d+)?/g, "0");
  const [whole, inLab, inZebra] = [await said(), await said("lab"), await said("zebra")];
  expect(inLab).not.toContain("zebra");
  expect(inLab).not.toBe(whole);
  expect(inZebra).not.toBe(inLab);
  expect(inZebra).not.toContain("plain");
  expect(inZebra.includes("zebra")).toBe(whole.includes("zebra"));
});

test("the clusters' counts add up to the whole", async () => {
  for (const name of ["volumes.list", "findings.list", "runs.list", "questions.list", "timeline.list"]) {
    const [whole, ...parts] = await Promise.all([undefined, "lab", "zebra"].map((id) => read(name, {}, id)));
    expect([name, parts[0].total + parts[1].total]).toEqual([name, whole.total]);
  }
});

describe("under another cluster's choice", () => {
  test("a link to a volume, a run or a plan shows the same", async () => {
    const id = "zebra|PersistentVolumeClaim|zoo|zebra-changing";
    for (const [name, input] of [
      ["volumes.get", { id }],
      ["volumes.follow", { ids: ["zebra|PersistentVolumeClaim|zoo|zebra-binned"] }],
      ["runs.get", { id: made.zebraRun }],
      ["plans.get", { id: made.zebraPlan }],
      ["audit.list", { run: made.zebraRun }],
      ["classes.get", { source: "zebra", name: "a" }],
    ] as const) {
      const whole = await read(name, input);
      expect(JSON.stringify(whole)).toContain("zebra");
      expect(await read(name, input, "lab")).toEqual(whole);
    }
  });

  test.each([{ source: "zebra" }, { cluster: "zebra" }])("an address with %o keeps its meaning", async (filter) => {
    const whole = await read("findings.list", filter);
    expect(whole.total).toBeGreaterThan(0);
    expect(await read("findings.list", filter, "lab")).toEqual(whole);
  });

  test("every source is still told of, so that the switch can offer it", async () => {
    expect((await read("sources.health", {}, "lab")).map(({ id }) => id)).toEqual(["lab", "zebra", "zebra-agents"]);
  });

  test("a write is not narrowed, and a policy says how much resuming it would reach", async () => {
    const request = { playbook: "quarantine", target: claimIn("zebra", "zebra-idle") };
    expect(await read("plans.create", request, "lab")).toMatchObject({ blockers: [] });
    const [whole, inLab] = [
      await read("policies.get", { name: "zoo" }),
      await read("policies.get", { name: "zoo" }, "lab"),
    ];
    expect([inLab.matches.count, inLab.matchesInAll]).toEqual([1, whole.matches.count]);
  });

  test("the audit trail keeps what holds for all clusters", async () => {
    expect((await read("audit.list", {}, "lab")).items.map(({ action }) => action)).toContain("policy.pause");
  });
});

test("a choice that is gone or out of reach narrows nothing, and widens nothing", async () => {
  expect(await read("volumes.tally", {}, "gone")).toEqual(await read("volumes.tally", {}));
  const limited = person("lee", { sources: ["lab"] });
  expect((await read("volumes.list", {}, "zebra", limited)).items.map(({ name }) => name)).toEqual(["plain"]);
  const inOneNamespace = person("kim", { namespaces: ["shop"] });
  for (const name of ["volumes.list", "runs.list", "audit.list", "questions.list", "timeline.list"])
    expect([name, (await read(name, {}, "zebra", inOneNamespace)).total]).toEqual([name, 0]);
});

test("a page's read is narrowed by its address, and /api/v1 by nothing", async () => {
  const gateway = createGateway(product.runtime, tokenSignIn("the-admin-token", { port: 0, secure: false }));
  const headers = { authorization: "Bearer the-admin-token", cookie: "unberth-cluster=lab" };
  const total = async (path: string) =>
    (await (await gateway.handle(new Request(`http://localhost${path}`, { headers }))).json()).total;
  const whole = (await read("volumes.list", {})).total;
  expect(await total("/api/query/volumes.list?cluster=lab")).toBe(1);
  expect([await total("/api/query/volumes.list"), await total("/api/v1/volumes?cluster=lab")]).toEqual([whole, whole]);
});
