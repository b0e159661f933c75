import { exec } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { rbacRulesFor } from "@/components/sources/rbac-rules";
import { claim, crd, eventually, manifest, namespace, pod } from "@/lab";
import { unusedVolume } from "@/e2e/support/browser-fleet";
import { chartRules } from "@/e2e/support/chart";
import { labForFile } from "@/e2e/support/lab";
import { registry } from "@/server/registry";
import { startProduct, type ProductOptions } from "@/testing/product";
import { scan } from "@/server/cli/scan";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { kindsToRead } from "@/server/holders/catalog";
import { kubectlCommands } from "@/server/sources/exports/kubernetes/command";

const lab = labForFile();
const API = "apps.example.test/v1";
const PVC = "PersistentVolumeClaim";
const mount = (claimName: string) => ({ pod: { volumes: [{ name: "v", persistentVolumeClaim: { claimName } }] } });

async function started(options?: ProductOptions) {
  const product = await startProduct(lab, options);
  onTestFinished(() => product.stop());
  return product;
}

async function install(definition: any, ...objects: any[]) {
  await lab.kube.apply(definition);
  await lab.kube.list(definition.spec.names.kind);
  await lab.kube.apply(objects);
}

test.each([
  ["a volume", "Worker", "Namespaced", undefined, mount("data")],
  ["an address in mere text", "Model", "Namespaced", { from: { type: "string" } }, { from: "pvc://data/v1" }],
  ["cluster scope", "Archive", "Cluster", undefined, { source: { namespace: "archive", claimName: "data" } }],
] as const)("a kind installed after the plan spares its claim: %s", async (_how, kind, scope, schema, spec) => {
  const where = kind.toLowerCase();
  const [{ handle }] = await Promise.all([unusedVolume(lab, `${where}/data`), unusedVolume(lab, `${where}/leftover`)]);
  const product = await started();
  await product.untilFinding({ key: `${where}/data`, verdict: "orphan" });
  const plans = await Promise.all(
    ["delete-orphan", "quarantine"].map((playbook) => product.plan(playbook, product.ref(PVC, `${where}/data`))),
  );

  const key = scope === "Cluster" ? "nightly" : `${where}/nightly`;
  await install(crd(API, kind, { scope, spec: schema }), manifest(API, kind, key, { spec }));
  for (const plan of plans)
    await expect(product.apply(plan)).rejects.toMatchObject({
      code: "stale",
      message: expect.stringContaining(`${kind} ${key}: It names this PVC at spec.`),
    });
  expect(lab.disks.has(handle)).toBe(true);
  await product.untilNoFinding(`${where}/data`);
  await product.carryOut("delete-orphan", product.ref(PVC, `${where}/leftover`));
});

test("a claim that something else holds is still searched for its plan", async () => {
  await unusedVolume(lab, "held/data");
  await lab.kube.patch(PVC, "held/data", { metadata: { annotations: { "helm.sh/resource-policy": "keep" } } });
  await install(crd(API, "Worker"), manifest(API, "Worker", "held/nightly", { spec: mount("data") }));
  const product = await started();
  const options = { overrule: ["helm-keep"], overruleReason: "The release is gone" };
  expect((await product.plan("delete-orphan", product.ref(PVC, "held/data"), options)).blockers).toMatchObject([
    { message: expect.stringContaining("Worker held/nightly holds it") },
  ]);
});

test("a forbidden kind leaves doubt, until a decision or the rules that we give settle it", async () => {
  await Promise.all([unusedVolume(lab, "doubt/wanted"), unusedVolume(lab, "doubt/spare")]);
  await install(crd(API, "Worker"), manifest(API, "Worker", "doubt/nightly", { spec: mount("wanted") }));
  await install(crd(API, "Counter", { spec: { size: { type: "integer" } } }));
  const rules = [...chartRules("read"), ...chartRules("change")];
  const { kubeconfig } = await lab.addUser("limited", { rules });
  await eventually("the grant", async () => (await scan({ kubeconfig })).sources[0].identity);
  const product = await started({ config: { clusters: [{ id: lab.name, kubeconfig }] } });

  const finding = await product.untilFinding({ key: "doubt/spare", verdict: "unknown" });
  const [{ state, search }] = await product.all("/sources");
  const resources = search.unread.map(({ resource }) => resource);
  expect([state, resources]).toEqual(["partial", expect.arrayContaining(["workers.apps.example.test"])]);
  expect(resources).not.toContain("counters.apps.example.test");
  expect((await product.plan("delete-orphan", finding.subject)).blockers).not.toEqual([]);

  const local = { id: "o", name: "o", via: "local" as const, groups: [] };
  const ofOneNamespace = product.as({ ...local, grants: [{ role: "operator", namespaces: ["kube-system"] }] });
  await expect(ofOneNamespace.remedy(finding, { resources, note: "No" })).rejects.toThrow(`in all of ${lab.name}`);
  await product.remedy(finding, { resources, note: "Their manuals say so" });
  await product.untilFinding({ key: "doubt/spare", verdict: "orphan" });
  expect(JSON.stringify(await product.all("/audit"))).toContain("Their manuals say so");
  await product.remedy(finding, { resources: [], note: "On second thought" });
  await product.untilFinding({ key: "doubt/spare", verdict: "unknown" });

  await lab.addUser("limited", { rules: [...rules, ...parse(rbacRulesFor(resources))] });
  await product.untilFinding({ key: "doubt/spare", verdict: "orphan" });
  await product.untilNoFinding("doubt/wanted");
  expect(await product.all("/sources")).toMatchObject([{ state: "ready" }]);
});

test("the field manager that made a claim is named, and one decision lets all of its claims go", async () => {
  await lab.kube.apply(namespace("desks"));
  for (const name of ["one", "two"]) {
    const path = "/api/v1/namespaces/desks/persistentvolumeclaims?fieldManager=portal";
    await lab.kube.request("POST", path, claim(`desks/${name}`));
    await lab.untilBound(`desks/${name}`);
  }
  const product = await started();
  const finding = await product.untilFinding({ key: "desks/one", verdict: "unknown" });
  expect(finding.summary).toContain("managed by portal");
  await product.remedy(finding, { answer: "released", note: "The portal was shut down" });
  await product.remedy(await product.untilFinding({ key: "desks/two", verdict: "orphan" }));
});

test("the export command takes custom resources and field managers, and gives the live verdicts", async () => {
  const PATH = [dirname(lab.programs.kubectl), process.env.PATH].join(delimiter);
  const env = { PATH, HOME: lab.dir, KUBECONFIG: lab.kubeconfig };
  await promisify(exec)(kubectlCommands(kindsToRead(registry, DEFAULT_SETTINGS)).sh, { cwd: lab.dir, env });
  const { findings } = await scan({ from: [join(lab.dir, "cluster.json")], complete: true, grace: 0 });
  const verdicts = Object.fromEntries(findings.map(({ subject, verdict }) => [subject.name, verdict]));
  expect(verdicts).toMatchObject({ spare: "orphan", one: "unknown" });
  expect(["wanted", "data"].filter((name) => name in verdicts)).toEqual([]);
});

test("routine searches list the definitions again only after one has changed", async () => {
  await unusedVolume(lab, "steady/data");
  await install(crd(API, "Worker"), manifest(API, "Worker", "steady/other", { spec: mount("other") }));
  const product = await started();
  await product.untilFinding({ key: "steady/data", verdict: "orphan" });
  const afterNextSearch = async () => {
    const filter = { since: lab.audit.mark(), resource: "workers", namespace: "steady" };
    await eventually("a search", async () => (await lab.audit.lists(filter)).length > 0);
    return lab.audit.mark();
  };
  const since = await afterNextSearch();
  await afterNextSearch();
  expect(await lab.audit.lists({ since, resource: "customresourcedefinitions" })).toEqual([]);

  await install(crd(API, "Latecomer"), manifest(API, "Latecomer", "steady/one", { spec: mount("data") }));
  await product.untilNoFinding("steady/data");
});

test("300 kinds get no watch, and only what could name a candidate is read", async () => {
  const MANY = "many.example.test";
  const schemas = [undefined, { colour: { type: "string" } }, { size: { type: "integer" } }];
  const kinds = Array.from({ length: 300 }, (_, i) => crd(`${MANY}/v1`, `Kind${i}x`, { spec: schemas[i % 3] }));
  await pLimit(4).map(kinds, (kind) =>
    lab.kube.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", kind),
  );
  await unusedVolume(lab, "busy/data");
  await lab.kube.apply(pod("busy/user", { claims: ["data"] }));
  await lab.untilReady("busy/user");
  await lab.kube.list("Kind299x");
  await lab.kube.apply(
    ["busy", "doubt"].map((where) => manifest(`${MANY}/v1`, "Kind0x", `${where}/one`, { spec: {} })),
  );

  const since = lab.audit.mark();
  const product = await started();
  await product.untilFinding({ key: "doubt/spare", verdict: "orphan" });
  const calls = async () => (await lab.audit.calls({ since })).filter(({ uri }) => uri.startsWith(`/apis/${MANY}/`));
  const ofFirst = async () => (await calls()).filter(({ namespace }) => namespace);
  await eventually("a second search", async () => (await ofFirst()).length >= 2);

  const answered = (await calls()).filter(({ code }) => code === 200);
  expect(new Set(answered.map(({ verb }) => verb))).toEqual(new Set(["list"]));
  expect(new Set((await ofFirst()).map(({ line }) => line))).toEqual(new Set(["list kind0xs doubt"]));
  const empty = answered.filter(({ resource }) => resource !== "kind0xs").map(({ resource }) => resource);
  const likely: string[] = kinds.flatMap(({ spec }, i) => (i > 0 && i % 3 === 0 ? spec.names.plural : []));
  expect(empty.sort()).toEqual(likely.sort());
});
