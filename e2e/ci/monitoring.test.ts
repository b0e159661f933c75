import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import getPort from "get-port";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { CHART } from "@/e2e/support/chart";
import { labForFile } from "@/e2e/support/lab";
import { findTool } from "@/e2e/support/tools";
import { claim, eventually, namespace } from "@/lab";
import { PolicyPauses } from "@/server/inventory/policy-pauses";
import { monthOf } from "@/server/model/month";
import { noteOn } from "@/server/model/notes";
import { DAY, GIB } from "@/server/model/words";
import { applyPolicies } from "@/server/policies/apply-policies";
import { purgeBin } from "@/server/runtime/purge-bin";
import { productForFile } from "@/testing/product";
import { person } from "@/testing/run-bench";

const ALERTS = resolve(CHART, "rules/alerts.yaml");
const dashboard = JSON.parse(readFileSync(`${CHART}/dashboards/unberth.json`, "utf8"));
const panels: any[] = dashboard.panels.filter(({ type }) => type !== "row");
const queries: string[] = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
const alerts: any[] = parse(readFileSync(ALERTS, "utf8")).groups[0].rules;

/** The product's metrics, and a chat that is down. */
const peer = createServer((request, response) => {
  if (request.url !== "/metrics") return void response.writeHead(503).end();
  void product.call("metrics.get", {}).then(({ body }) => response.end(body));
});
const peerAddress = () => `127.0.0.1:${(peer.address() as any).port}`;

const CLAIMS = { "shop/a": 1, "shop/b": 2, "shop/c": 4, "ops/d": 8, "ops/e": 16, "misc/f": 32 };
const lab = labForFile();
beforeAll(async () => {
  await once(peer.listen(0, "127.0.0.1"), "listening");
  await lab.kube.apply(
    namespace("shop", { labels: { team: "sales" } }),
    namespace("ops", { labels: { team: "infra" } }),
    namespace("misc"),
    ...Object.entries(CLAIMS).map(([key, gib]) =>
      claim(key, { size: `${gib}Gi`, ...(key !== "misc/f" && { storageClass: "retain" }) }),
    ),
  );
  for (const key of Object.keys(CLAIMS)) await lab.untilBound(key);
});
const product = productForFile(lab, async () => {
  const webhookUrlFile = join(lab.dir, "hook");
  await writeFile(webhookUrlFile, `http://${peerAddress()}/hook`);
  return {
    config: {
      publicUrl: "https://unberth.example.test",
      prices: { classes: { retain: 0.5 } },
      owners: { label: "team", contacts: { sales: { webhookUrlFile } } },
      policies: [
        {
          name: "ci",
          match: { labels: { scratch: "yes" } },
          idleFor: "1s",
          action: "quarantine",
          purgeAfter: "1s",
          mode: "enforce",
        },
      ],
    },
  };
});

let prometheus: ReturnType<typeof spawn> | undefined;
let address: string;
afterAll(() => {
  prometheus?.kill("SIGKILL");
  peer.close();
});

async function ask(path: string, params = {}) {
  const answer: any = await (await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(params)}`)).json();
  if (answer.status !== "success") throw new Error(answer.error);
  return answer.data;
}

/** With the dashboard's variables at "All", but for `owner` if it is given. */
async function valuesOf(expr: string, owner = ".*"): Promise<number[]> {
  const { result } = await ask("query", { query: expr.replaceAll("$cluster", ".*").replaceAll("$owner", owner) });
  return result.map(({ value }) => Number(value[1]));
}

const shown = (title: string, owner?: string) =>
  valuesOf(panels.find((panel) => panel.title === title).targets[0].expr, owner);

beforeAll(async () => {
  const { runtime, ref } = product;
  for (const key of Object.keys(CLAIMS)) await product.untilOrphan(key);
  await product.carryOut("delete-orphan", ref("PersistentVolumeClaim", "shop/a"), { safetyCopy: false });
  await lab.kube.patch("PersistentVolumeClaim", "ops/d", { metadata: { labels: { scratch: "yes" } } });
  await eventually("the policy's purge", async () => {
    await applyPolicies(runtime);
    await purgeBin(runtime);
    return (await product.call("costs.savings", {})).total.count === 2;
  });
  await eventually("both to be gone", async () => (await product.all("/volumes")).length === 4);

  await product.call("questions.ask", { volumeIds: (await product.untilOrphan("shop/b")).volumeIds });
  await runtime.store.write(({ db, now }) => db.question.updateMany({ data: { askedAt: now - 2 * DAY } }));
  await runtime.noteStore.write(noteOn(PolicyPauses, "ci", { at: Date.now(), cause: "jump", why: "A test." }));
  await eventually("a failed try", () =>
    runtime.store.db.outboxMessage.findFirst({ where: { lastError: { not: null } } }),
  );

  // The one product stands for two replicas, which no sum may count twice.
  const replicas = ["a", "b"].map((pod) => ({ targets: [peerAddress()], labels: { pod, instance: pod } }));
  const config = {
    global: { scrape_interval: "2s", evaluation_interval: "1s" },
    rule_files: [ALERTS],
    scrape_configs: [{ job_name: "unberth", static_configs: replicas }],
  };
  await writeFile(join(lab.dir, "prometheus.yaml"), JSON.stringify(config));
  address = `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
  const flags = ["--config.file=prometheus.yaml", "--storage.tsdb.path=tsdb", `--web.listen-address=${address}`];
  prometheus = spawn(await findTool("prometheus", "prometheus"), flags, { cwd: lab.dir, stdio: "ignore" });
  await eventually("both replicas to be scraped", async () => (await valuesOf("unberth_source_up")).length === 2);
});

test("the report has each owner's savings, a policy's too, and agrees with Savings and Costs", async () => {
  const { items, totals } = await product.call("costs.report", {});
  expect(items).toMatchObject([
    { owner: "infra", capacity: { bytes: 16 * GIB, monthlyCost: 8 }, saved: { bytes: 8 * GIB, monthlyCost: 4 } },
    { owner: "sales", capacity: { bytes: 6 * GIB, monthlyCost: 3 }, saved: { bytes: GIB, monthlyCost: 0.5 } },
    { owner: null, capacity: { bytes: 32 * GIB, monthlyCost: null }, saved: { bytes: 0 } },
  ]);
  const costs = await product.call("costs.get", { by: "owner" });
  expect(totals).toMatchObject({ capacity: costs.totals.all, waste: costs.totals.orphans });
  expect(totals.saved).toMatchObject((await product.call("costs.savings", {})).total);
  const runsOf = async (month: string) => (await product.call("costs.savingRuns", { month, owner: "infra" })).sum;
  expect(items[0].saved).toMatchObject(await runsOf(monthOf(Date.now())));
  expect((await runsOf("2020-01")).count).toBe(0);
  const limited = await product.as(person("clerk", { namespaces: ["shop"] })).call("costs.report", {});
  expect(limited.items.map(({ owner }) => owner)).toEqual(["sales"]);
});

test("the released series are not split by owner", async () => {
  expect(await valuesOf("max by (source) (unberth_orphan_bytes)")).toEqual([54 * GIB]);
  for (const name of ["orphan_bytes", "orphan_monthly_cost", "volumes", "saved_bytes", "saved_monthly_cost"])
    expect(await valuesOf(`sum(unberth_owner_${name})`), name).toEqual(await valuesOf(`sum(unberth_${name})`));
});

test("each query and variable names only metrics and labels that are served", async () => {
  const variables = dashboard.templating.list.flatMap(({ type, query }) => (type === "query" ? query : []));
  for (const expr of [...queries, ...variables, ...alerts.map((alert) => alert.expr)]) {
    const labels = expr.match(/\w+(?=(=~|!=|=)")|(?<=by \([\w, ]*)\w+|\w+(?=\)$)(?<=^label_values.*)/g) ?? [];
    for (const name of expr.match(/unberth_\w+/g)) {
      const [series = {}] = await ask("series", { "match[]": name });
      expect(Object.keys(series), expr).toEqual(expect.arrayContaining(["__name__", ...labels]));
    }
  }
});

test("each of the dashboard's queries returns data, counted once and by the owner picked", async () => {
  for (const expr of queries) expect(await valuesOf(expr), expr).not.toEqual([]);
  expect([await shown("Capacity"), await shown("Capacity", "sales")]).toEqual([[54 * GIB], [6 * GIB]]);
  expect([await shown("Waste a month"), await shown("Saved a month", "infra")]).toEqual([[11], [4]]);
  // As Grafana escapes it. Its orphans have no price, and it has saved nothing.
  const none = String.raw`\\(none\\)`;
  expect([await shown("Waste a month", none), await shown("Saved a month", none)]).toEqual([[], [0]]);
});

test("a panel of bytes, dollars or seconds has that unit", () => {
  const UNITS = { bytes: "bytes", cost: "currencyUSD", seconds: "s" };
  for (const { title, targets, fieldConfig, transformations } of panels)
    for (const { expr, refId } of targets) {
      const column = transformations?.[1].options.renameByName[`Value #${refId}`];
      const override = fieldConfig.overrides.find(({ matcher }) => matcher.options === column);
      const measure = /unberth_\w+/.exec(expr)![0].split("_").at(-1)!;
      expect(override?.properties[0].value ?? fieldConfig.defaults.unit, title).toBe(UNITS[measure] ?? "short");
    }
});

test("Prometheus loads the alerts, and raises those whose cause is there", async () => {
  const rules = await eventually("every rule to be evaluated", async () => {
    const [{ rules: all }] = (await ask("rules")).groups;
    return all.filter(({ state }) => state !== "inactive").length >= 3 && all;
  });
  expect(rules.map(({ health }) => health)).toEqual(alerts.map(() => "ok"));
  expect(rules.flatMap((rule) => rule.alerts.map(({ annotations }) => annotations.summary))).toEqual([
    expect.stringContaining("Policy ci paused itself (jump)"),
    expect.stringContaining("has not reached its owner in 2d"),
    "1 messages cannot be delivered by webhook",
  ]);
});
