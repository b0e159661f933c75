import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { bindRole } from "@/e2e/support/developer";
import { claim, crd, eventually, grant, manifest, namespace, pod } from "@/lab";
import { labForFile } from "@/e2e/support/lab";
import { startRelay } from "@/e2e/support/relay";
import { gapsReport } from "@/server/cli/report";
import { exitCodeOf, scan } from "@/server/cli/scan";
import { LastSeenNotes } from "@/server/inventory/last-seen";
import { Namespaces, OwnerProbes } from "@/server/model/kubernetes/cluster";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import { noteOn } from "@/server/model/notes";
import { inventoryServiceOf } from "@/testing/mirror";

const lab = labForFile({ snapshots: true, beyondPlaybooks: true });
const READ = ["get", "list", "watch"];
const everything = { apiGroups: ["*"], resources: ["*"], verbs: READ };

/** A user who is `admin` of some namespaces. Its context names `home`. */
async function developer(name: string, namespaces: string[], home?: string, rules = []) {
  const user = await lab.addUser(name, { rules });
  for (const where of namespaces) await bindRole(lab, name, where);
  const config = JSON.parse(await readFile(user.kubeconfig, "utf8"));
  config.contexts[0].context.namespace = home;
  const kubeconfig = join(lab.dir, `${randomUUID()}.kubeconfig`);
  await writeFile(kubeconfig, JSON.stringify(config));
  const isReady = async () => (await scan({ kubeconfig, namespace: namespaces })).sources[0].state === "ready";
  if (namespaces.length > 0) await eventually("the roles to apply", isReady);
  return { ...user, kubeconfig, subject: { kind: "User", name: user.username } };
}

const said = ({ sources }) => sources.flatMap(gapsReport);
const stringField = (name: string) => ({
  type: "object",
  properties: { spec: { type: "object", properties: { [name]: { type: "string" } } } },
});

beforeAll(async () => {
  for (const name of ["shop", "pay", "other"]) {
    await lab.kube.create(namespace(name));
    await lab.kube.create(claim(`${name}/data`));
    await lab.untilBound(`${name}/data`);
  }
  await lab.kube.create(pod("shop/web", { claims: ["data"] }));
});

describe.concurrent("with rights in some namespaces", () => {
  test("a scan reads those that are named, and says once what is out of sight", async () => {
    const { kubeconfig } = await developer("two", ["shop", "pay"]);
    const result = await scan({ kubeconfig, namespace: ["shop", "pay"] });
    expect([result.volumes, result.sources[0].state, exitCodeOf(result)]).toEqual([2, "ready", 0]);
    expect(said(result)).toEqual([
      "lab: Only namespaces shop and pay are read. PVs, nodes, StorageClasses and VolumeAttachments are out of sight.",
    ]);
  });

  test("with none named it falls back to the context's, and takes wider rights when they come", async ({
    onTestFinished,
  }) => {
    const { kubeconfig, subject } = await developer("fallback", ["shop", "pay"], "pay");
    const result = await scan({ kubeconfig });
    expect(result).toMatchObject({ volumes: 1, sources: [{ state: "ready", namespaces: ["pay"], fellBack: true }] });
    expect(said(result)).toEqual([expect.stringMatching(/Only namespace pay is read, since .* with -n/)]);

    const cluster = await inventoryServiceOf([{ kubeconfig }], onTestFinished);
    expect(cluster.status().namespaces).toEqual(["pay"]);
    await grant(lab, "fallback", subject, { rules: [everything] });
    await cluster.untilSeen(Claims, "other/data");
    await cluster.untilCovered(Claims, "complete");
    expect(cluster.status().namespaces).toBeUndefined();
  });

  test("a server that loses its cluster-wide role falls back, and keeps a PVC's history", async ({
    onTestFinished,
  }) => {
    const { kubeconfig, subject } = await developer("blink", ["pay"], "pay", [everything]);
    const cluster = await inventoryServiceOf([{ kubeconfig }], onTestFinished);
    const { facts } = cluster.inventoryService;
    const data = cluster.get(Claims, "pay/data");
    const { uid } = cluster.get(PersistentVolumes, data.spec.volumeName);
    const noteAt = (key: string) => cluster.inventoryService.inventory().recall(LastSeenNotes, key);
    const usedUntil = Date.now();
    facts.remember(noteOn(LastSeenNotes, uid, { ...(await eventually("a first note", () => noteAt(uid))), usedUntil }));

    await grant(lab, "blink", subject, { rules: [] });
    // A watch that is open outlives the right to open it.
    await eventually("the fall-back", () => cluster.renewWatches().then(() => cluster.status().fellBack));
    expect(await eventually("a note on the PVC", () => noteAt(data.uid))).toMatchObject({ usedUntil });
    expect(cluster.get(Claims, "other/data")).toBeUndefined();

    await grant(lab, "blink", subject, { rules: [everything] });
    // PVs can come into sight before the other namespaces do.
    await eventually("the whole cluster", () => !cluster.status().fellBack);
    await eventually("one history again", () => !noteAt(data.uid));
    expect(noteAt(uid).usedUntil).toBe(usedUntil);
  });

  test("a cluster-wide role that lacks only PVCs is not narrowed", async () => {
    const rules = [{ apiGroups: [""], resources: ["pods", "persistentvolumes"], verbs: READ }];
    const { kubeconfig } = await developer("nearly", ["shop"], "shop", rules);
    const [source] = (await scan({ kubeconfig })).sources;
    expect([source.state, source.namespaces]).toEqual(["partial", undefined]);
  });

  test("a role with pods and no PVCs is read for what it has", async () => {
    const rules = [{ apiGroups: [""], resources: ["pods"], verbs: READ }];
    const { kubeconfig } = await lab.addUser("pods-only", { rules, namespace: "shop" });
    const read = async () =>
      (await scan({ kubeconfig, namespace: ["shop"] })).sources.find(({ state }) => state === "partial");
    const { kinds } = await eventually("the role to apply", read);
    expect(kinds.find(({ kind }) => kind === Claims.id).fix).toBe(
      'Grant the verb "list" on persistentvolumeclaims in namespace shop.',
    );
  });

  test("a scan that may read nothing says so in a line, and exits 2", async () => {
    const result = await scan({ kubeconfig: (await developer("nobody", [])).kubeconfig });
    expect(exitCodeOf(result)).toBe(2);
    expect(said(result)).toEqual([
      expect.stringMatching(/may not list PVCs in the whole cluster, or in namespace default/),
    ]);
  });

  test("a namespace that is refused or does not exist is named, and fails a gate", async () => {
    const { kubeconfig } = await developer("one", ["shop"]);
    const refused = await scan({ kubeconfig, namespace: ["shop", "other"] });
    expect(said(refused).slice(1)).toEqual([expect.stringContaining("may not list PVCs in namespace other.")]);
    expect([refused.volumes, exitCodeOf(refused), exitCodeOf(refused, ["stuck"])]).toEqual([1, 0, 2]);

    const misspelt = await scan({ kubeconfig: lab.kubeconfig, namespace: ["shpo"] });
    expect([said(misspelt), exitCodeOf(misspelt)]).toEqual([
      ["lab: Namespace shpo does not exist. Check the name."],
      2,
    ]);
  });

  test("each namespace is followed, and falls short, on its own", async ({ onTestFinished }) => {
    await lab.kube.apply(namespace("near"), namespace("far"));
    const { kubeconfig } = await developer("follower", ["near"]);
    const cluster = await inventoryServiceOf([{ kubeconfig, namespaces: ["near", "far"] }], onTestFinished);
    const gapIn = (where?: string) =>
      cluster.inventoryService.facts.gap({ source: "lab", kind: Pods, namespace: where });
    expect(["near", "far", "shop", undefined].map((where) => gapIn(where)?.state)).toEqual([
      undefined,
      "forbidden",
      "out-of-scope",
      "out-of-scope",
    ]);
    expect(gapIn("far").fix).toBe('Grant the verb "list" on pods in namespace far.');
    expect(cluster.get(Namespaces, "near")).toBeDefined();

    await lab.kube.create(claim("near/new", { storageClass: "late" }));
    await cluster.untilSeen(Claims, "near/new");
    await bindRole(lab, "follower", "far");
    await eventually("the other namespace", () => cluster.status().state === "ready");
    expect(cluster.get(Claims, "near/new")).toBeDefined();
    await lab.kube.remove("PersistentVolumeClaim", "near/new");
    await cluster.untilUnseen(Claims, "near/new");
  });

  test("an admin who names a namespace still reads PVs, and a live look at the whole cluster is a gap", async ({
    onTestFinished,
  }) => {
    const user = await lab.addUser("narrow-admin", { rules: [everything] });
    await eventually(
      "the grant",
      async () => (await scan({ kubeconfig: user.kubeconfig })).sources[0].state === "ready",
    );
    const since = lab.audit.mark();
    const cluster = await inventoryServiceOf([{ kubeconfig: user.kubeconfig, namespaces: ["shop"] }], onTestFinished);
    expect(cluster.coverage(PersistentVolumes).state).toBe("complete");
    const { value, gaps } = await cluster.inventoryService.look((inventory) => inventory.at("lab").list(Claims));
    expect([value.map((each) => each.namespace), gaps.map(({ state }) => state)]).toEqual([["shop"], ["out-of-scope"]]);
    await expect(cluster.live.read({ source: "lab", kind: Claims })).rejects.toThrow("not the whole cluster");
    const lists = await lab.audit.lists({ user: user.username, since, resource: "persistentvolumeclaims" });
    expect(new Set(lists.map(({ uri }) => uri.split("?")[0]))).toEqual(
      new Set(["/api/v1/namespaces/shop/persistentvolumeclaims"]),
    );
  });

  test("custom resources are found by discovery, and owners are asked after", async ({ onTestFinished }) => {
    const [withClaim, without] = [
      stringField("claimName"),
      { type: "object", properties: { size: { type: "integer" } } },
    ];
    for (const [kind, schema] of Object.entries({ Widget: withClaim, Gadget: withClaim, Counter: without })) {
      const definition = crd("things.test/v1", kind);
      definition.spec.versions[0].schema = { openAPIV3Schema: schema };
      await lab.kube.apply(definition);
      await lab.kube.list(kind);
    }
    await lab.kube.apply(namespace("things"));
    await lab.kube.create(manifest("things.test/v1", "Widget", "things/a", { spec: { claimName: "named" } }));
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid: "" }];
    ownerReferences[0].uid = (await lab.kube.create(manifest("v1", "ConfigMap", "things/owner"))).metadata.uid;
    await lab.kube.create(claim("things/owned", { ownerReferences }));
    const { kubeconfig, subject } = await developer("searcher", ["things"]);
    const rules = [{ apiGroups: ["things.test"], resources: ["widgets"], verbs: READ }];
    await grant(lab, "widgets", subject, { rules, namespace: "things" });

    const cluster = await inventoryServiceOf([{ kubeconfig, namespaces: ["things"] }], onTestFinished);
    expect(cluster.get(OwnerProbes, ownerReferences[0].uid).exists).toBe(true);
    const search = await eventually("the schemas to be published", async () => {
      const [found] = await cluster.live.read({ source: "lab", kind: ClaimSearches, namespace: "things" });
      return found.skipped > 0 && found.references.length > 0 && found;
    });
    expect(search.references).toMatchObject([{ name: "named", holder: { kind: "Widget" } }]);
    expect(search.unread).toMatchObject([{ resource: "gadgets.things.test", forbidden: true }]);
    expect(cluster.status().state).toBe("ready");
  });
});

test("when the API server is away every namespace goes stale, and then each catches up", async () => {
  await lab.kube.apply(namespace("dark"));
  const { kubeconfig } = await developer("patient", ["shop", "dark"]);
  const relay = await startRelay(Number(new URL(lab.access.server).port));
  await writeFile(
    kubeconfig,
    (await readFile(kubeconfig, "utf8")).replace(lab.access.server, `https://127.0.0.1:${relay.port}`),
  );
  const cluster = await inventoryServiceOf([{ kubeconfig, namespaces: ["shop", "dark"] }]);
  onTestFinished(relay.stop);
  relay.silence();
  await lab.kube.create(claim("dark/unseen"));
  await eventually("both to be stale", () => cluster.coverage(Claims).readIn.length === 0, { timeoutMs: 60_000 });
  expect([cluster.coverage(Claims).state, cluster.status().state]).toEqual(["stale", "partial"]);
  relay.mend();
  await cluster.untilSeen(Claims, "dark/unseen");
  await eventually("the source to be ready", () => cluster.status().state === "ready");
  expect(cluster.get(Claims, "shop/data")).toBeDefined();
});
