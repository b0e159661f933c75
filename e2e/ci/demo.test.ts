import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { eventually } from "@/lab";
import { CLUSTER_NAME, HEALTHY_NAMESPACES } from "@/demo/fleet";
import { INCIDENTS } from "@/demo/incidents";
import { startProduct } from "@/testing/product";
import { startDemo } from "@/server/cli/demo";
import { finishStaging } from "@/server/operations/demo/finish-staging";

const dir = mkdtempSync(join(tmpdir(), "unberth-demo-"));
const fromSource = { dir, program: join(import.meta.dirname, "../../demo/main.ts"), execArgv: ["--import", "tsx"] };
let demo, config, product;

beforeAll(async () => {
  demo = await startDemo(fromSource);
  config = parse(readFileSync(demo.configFile, "utf8"));
  product = await startProduct(null, { config: { grace: undefined, stuckAfter: undefined, ...config } });
  await finishStaging(product.runtime);
});

afterAll(async () => {
  await product?.stop();
  await demo?.stop();
  rmSync(dir, { recursive: true });
});

test("every incident is staged", () => {
  expect(config.demo.incidents.map(({ id }) => id)).toEqual(INCIDENTS.map(({ id }) => id));
});

test.each([
  ["orphan", "unused-claim", "logging/data-elasticsearch-0"],
  ["orphan", "unused-claim", "experiments/embeddings-v2"],
  ["orphan", "never-claimed-pv", "migration-spare"],
  ["orphan", "released-pv"],
  ["orphan", "failed-pv"],
  ["orphan", "leftover-backend-object"],
  ["orphan", "orphaned-snapshot-content"],
  ["unknown", "orphaned-snapshot", "upgrades/snapshot-before-v16"],
  ["unknown", "retained-pv-deleted", "nas-scanned-contracts"],
  ["at-risk", "deleted-pv-in-use", "crm/contacts-data"],
  ["at-risk", "nearly-full", "notifications/outbox-db-data"],
  ["at-risk", "nearly-full", "notifications/mail-spool-data"],
  ["at-risk", "shared-disk", "crm/campaigns-data"],
  ["stuck", "terminating-claim", "crm/documents-data"],
  ["stuck", "terminating-claim", "billing/migration-workdir"],
  ["stuck", "terminating-namespace", "preview-4812"],
  ["stuck", "overdue-delete", "loyalty/before-reindex"],
  ["stuck", "expansion-stalled", "wiki/wiki-attachments"],
  ["stuck", "lost-claim", "support/chat-history"],
  ["stuck", "pending-claim", "support/call-recordings"],
  ["stuck", "pending-claim", "support/tickets-db"],
  ["stuck", "stranded-pod", "shipping/tracking-db-5"],
  ["stuck", "dead-node", "ingest-01"],
  ["stuck", "stuck-attachment"],
  ["stuck", "multi-attach"],
  ["stuck", "claim-refused", "sandbox/trino"],
  ["stuck", "node-name-skips-binding", "imports/backfill"],
  ["stuck", "missing-path", "cdn/varnish-0"],
  ["stuck", "stuck-dataset", "training/product-images"],
])("the first verdicts include %s by %s (%#)", async (verdict, rule, key) => {
  await product.untilFinding({ verdict, rule, ...(key && { key }) });
});

test("the six pods behind the missing driver are one finding, and no other driver is missed", async () => {
  await product.untilFinding({ rule: "driver-not-registered" });
  const findings = (await product.findings()).filter(({ rule }) => rule === "driver-not-registered");
  expect(findings.map(({ summary }) => summary)).toEqual([
    "6 pods cannot start. Their volumes need CSI driver nfs.csi.k8s.io, which is not registered on their nodes.",
  ]);
});

test("idle volumes that something wants are held", async () => {
  const held = await product.all("/volumes", { verdict: "held", q: "reporting" });
  expect(held.map(({ name }) => name).sort()).toEqual([
    "data-cassandra-2",
    "invoices-archive",
    "metabase-data",
    "quarter-close",
  ]);
});

test("the node to be reclaimed has a plan with no blocker", async () => {
  const plan = await product.plan("reclaim-node", { source: CLUSTER_NAME, kind: "Node", name: "store-02" });
  expect(plan.blockers).toEqual([]);
  expect(plan.steps.some(({ destroysData }) => destroysData)).toBe(true);
});

test("the disk of a Lost claim is no orphan", async () => {
  const { subject } = await product.untilFinding("support/chat-history");
  const disks = (await product.all("/volumes")).filter(({ disk }) => disk?.endsWith(`pvc-${subject.uid}`));
  expect(disks).toHaveLength(1);
  expect(disks[0].verdict).not.toBe("orphan");
});

test("a look inside can be read, and says why the demo cannot run it", async () => {
  const { subject } = await product.untilOrphan("experiments/embeddings-v2");
  const { steps, blockers } = await product.plan("inspect-volume", subject);
  expect(steps).not.toEqual([]);
  expect(blockers).toEqual([{ message: expect.stringContaining("nodes are stand-ins"), onlyForRuns: true }]);
});

test("every incident that links to a list finds something there", async () => {
  for (const { id, link } of config.demo.incidents) {
    const { pathname, searchParams } = new URL(link, "http://localhost");
    if (!["/findings", "/volumes"].includes(pathname)) continue;
    await eventually(
      `a row for ${id}`,
      async () => (await product.all(pathname, Object.fromEntries(searchParams))).length,
    );
  }
});

test("the three pods of the lost zone are one finding, and the second loader another", async () => {
  const summaries = async () =>
    (await product.findings()).flatMap(({ rule, summary }) => (rule === "unschedulable-pod" ? summary : []));
  await expect
    .poll(summaries)
    .toEqual([
      "3 pods cannot start. Their disks are in us-central1-f, and no node is.",
      expect.stringContaining("PVC loader-state is ReadWriteOncePod"),
    ]);
});

test("one volume is oversized", async () => {
  await product.untilFinding("notifications/outbox-db-data");
  expect(await product.all("/costs/oversized")).toMatchObject([{ namespace: "archive", name: "scans-data" }]);
});

test("expanding the nearly full volume grows its disk, and clears its finding", async () => {
  const key = "notifications/outbox-db-data";
  const row = async () => (await product.all("/volumes", { q: "outbox-db-data" }))[0];
  const finding = await product.untilFinding(key);
  const before = await row();
  await product.remedy(finding);
  await product.untilNoFinding(key);
  await eventually("the larger disk to be priced", async () => (await row()).monthlyCost > 1.4 * before.monthlyCost);
});

test("no healthy volume is flagged", async () => {
  const volumes = (await product.all("/volumes")).filter(
    ({ source, namespace }) => source === CLUSTER_NAME && HEALTHY_NAMESPACES.includes(namespace),
  );
  expect(volumes.length).toBeGreaterThan(70);
  expect(volumes.filter(({ verdict }) => verdict !== "in-use")).toEqual([]);
});

test("it has teams, a policy in preview, an open question and a deleted volume", async () => {
  const owners = (await product.all("/costs", { by: "owner" })).map(({ name }) => name);
  expect(owners).toEqual(expect.arrayContaining(["commerce", "ml", "platform"]));
  expect(await product.all("/policies")).toMatchObject([{ mode: "preview", matches: { count: 5 } }]);
  await expect.poll(() => product.all("/questions")).toMatchObject([{ owner: "ml", deadline: expect.any(Number) }]);
  const happened = async () => (await product.all("/timeline", { q: "year-end-export" })).map(({ type }) => type);
  await expect.poll(happened).toEqual(expect.arrayContaining(["created", "first-mounted", "resized", "deleted"]));
});

test("the finding on the deleted retained PV can be dismissed", async () => {
  const { remedies } = await product.untilFinding("nas-scanned-contracts");
  await product.carryOut("dismiss-deleted-pv", remedies[1].target);
  await product.untilNoFinding("nas-scanned-contracts");
});

test("a reset brings back what was cleaned up, and the running product follows", async () => {
  const before = await product.untilFinding("experiments/tokenizer-scratch");
  await product.remedy(before);
  await product.untilNoFinding("experiments/tokenizer-scratch");

  expect((await fetch(new URL("/reset", config.demo.resetUrl), { method: "POST" })).status).toBe(404);
  expect((await fetch(config.demo.resetUrl, { method: "POST" })).status).toBe(204);
  const after = await product.untilFinding({ key: "experiments/tokenizer-scratch", verdict: "orphan" });
  expect(after.subject.uid).not.toBe(before.subject.uid);
  await eventually("every source to be ready", async () =>
    (await product.all("/sources")).every(({ state }) => state === "ready"),
  );
  await finishStaging(product.runtime);
  await product.untilFinding("nas-scanned-contracts");
});

test("stopping leaves no server and no file", async () => {
  const [{ cluster }] = parse(readFileSync(config.clusters[0].kubeconfig, "utf8")).clusters;
  await demo.stop();
  await expect(fetch(cluster.server)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
  expect([existsSync(demo.configFile), readdirSync(dir)]).toEqual([false, []]);
});

test("without its programs the demo says why it cannot run", async () => {
  vi.stubEnv("KUBE_BIN", dir);
  await expect(startDemo(fromSource)).rejects.toThrow(`KUBE_BIN is ${dir}, which lacks etcd`);
  vi.unstubAllEnvs();
});
