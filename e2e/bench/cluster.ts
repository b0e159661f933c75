import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Lab } from "@/lab";
import { changeToScreen, heaviestPage, withPage } from "./browser";
import { underChurn } from "./churn";
import { LISTS } from "./fleet";
import { launch, query, slowestRead, type Product } from "./launch";
import { mebibytes, milliseconds, percentile, runToEnd, say, seconds, type Row } from "./measuring";
import { timelineRows } from "./timeline";

const VOLUME = "lab|PersistentVolumeClaim|team-1|data-1";
const PAGES = {
  overview: "/",
  "volumes by node": "/volumes?by=node",
  "volumes by actor": "/volumes?by=actor",
  "volumes by PVC": "/volumes?by=claim",
  "volume table": "/volumes?view=table",
  findings: "/findings",
  "one volume": `/volume?id=${encodeURIComponent(VOLUME)}`,
};
const READS = {
  "the overview page": PAGES.overview,
  "the volumes page": PAGES["volumes by node"],
  "overview data": query("overview.get"),
  "volumes by node": query("volumes.groups", { by: "node", limit: 24 }),
  "volumes by actor": query("volumes.groups", { by: "actor", limit: 24 }),
  "volumes by PVC": query("volumes.groups", { by: "claim", limit: 24 }),
  "one volume": query("volumes.get", { id: VOLUME }),
  search: query("search.find", { q: "data-12" }),
  "volumes, searched and sorted": "/api/v1/volumes?q=team-1&sort=-name",
  volumes: "/api/v1/volumes",
  findings: "/api/v1/findings",
  sources: "/api/v1/sources",
  "costs by owner": "/api/v1/costs?by=owner",
  policies: "/api/v1/policies",
  "timeline, searched": "/api/v1/timeline?q=data-12",
};
const FEATURES = {
  owners: { label: "team" },
  policies: [{ name: "all", match: { namespaces: ["team-*"] }, idleFor: "6h", action: "quarantine" }],
};

async function medianOfThree(measure: (turn: number) => Promise<number>) {
  return percentile([await measure(0), await measure(1), await measure(2)], 0.5);
}

async function rawTransfer({ dir, access }: Lab) {
  const asUs = [
    "--cacert",
    join(dir, "certs", "apiserver.crt"),
    "-H",
    `Authorization: Bearer ${access.token}`,
    "-A",
    "bench",
  ];
  const args = ["-sSf", "--noproxy", "*", ...asUs, ...Object.values(LISTS).map((path) => access.server + path)];
  // The first read also waits for the API server's caches to fill.
  await runToEnd("curl", ["--retry", "30", ...args]);
  return medianOfThree(async () => (await runToEnd("curl", args)).ms);
}

async function kubectlRow({ programs, kubeconfig, dir }: Lab): Promise<Row> {
  const args = ["get", "pv,pvc,pods,volumeattachments,nodes", "-A", "-o", "json"];
  const { ms, peak } = await runToEnd(programs.kubectl, [
    ...args,
    "--kubeconfig",
    kubeconfig,
    "--cache-dir",
    join(dir, "cache"),
  ]);
  return { measure: `\`kubectl ${args.join(" ")}\``, result: `${seconds(ms)}, ${mebibytes(peak)}` };
}

async function whileServing(lab: Lab, product: Product, volumes: number): Promise<Row[]> {
  const since = lab.audit.mark();
  say("Reading under churn");
  const reads = await underChurn(lab, volumes, () => slowestRead(product, READS, 60));
  say("Watching from a browser");
  const { heaviest, screen } = await withPage(product, async (page) => ({
    heaviest: await heaviestPage(page, PAGES),
    screen: await underChurn(lab, volumes, () => changeToScreen(page, lab, 25)),
  }));
  const [peak, lists] = [product.peak(), (await lab.audit.lists({ since })).length];
  return [
    { measure: "Peak memory of the server", result: mebibytes(peak), target: "450 MiB", met: peak <= 450 * 2 ** 20 },
    {
      measure: `Slowest page or API read, p95, at ${reads.rate} changes a second`,
      result: `${milliseconds(reads.result.p95)} (${reads.result.name})`,
      target: "100 ms",
      met: reads.result.p95 <= 100,
    },
    {
      measure: `A change in the cluster to the browser, p95, at ${screen.rate} changes a second`,
      result: milliseconds(screen.result),
      target: "1 s",
      met: screen.result <= 1000,
    },
    {
      measure: "Data sent for the heaviest page",
      result: `${Math.round(heaviest.bytes / 1000)} kB (${heaviest.name})`,
      target: "200 kB",
      met: heaviest.bytes <= 200_000,
    },
    { measure: "List calls in steady state", result: String(lists), target: "none", met: lists === 0 },
  ];
}

export async function benchCluster(lab: Lab, volumes: number, withKubectl: boolean): Promise<Row[]> {
  say("Raw transfer");
  const raw = await rawTransfer(lab);
  say("Launches");
  const config = join(lab.dir, "unberth.json");
  await writeFile(config, JSON.stringify({ ...FEATURES, clusters: [{ id: "lab", kubeconfig: lab.kubeconfig }] }));
  const start = (turn: number) => launch(["--config", config], join(lab.dir, `data-${turn}`), volumes / 50);
  const ms = await medianOfThree(async (turn) => {
    const product = await start(turn);
    await product.stop();
    return product.ms;
  });
  const product = await start(3);
  const startedAt = Date.now();
  const serving = await whileServing(lab, product, volumes).finally(product.stop);
  const pvs = await lab.kube.list("PersistentVolume");
  const policiesChanged = pvs.filter(({ spec }) => spec.persistentVolumeReclaimPolicy === "Delete").length;
  if (withKubectl) say("kubectl");
  return [
    { measure: "Raw transfer of the five lists with curl", result: seconds(raw) },
    ...(withKubectl ? [await kubectlRow(lab)] : []),
    {
      measure: "Launch to complete findings",
      result: `${seconds(ms)}, ${(ms / raw).toFixed(1)} times raw`,
      target: "3 times raw",
      met: ms <= 3 * raw,
    },
    ...serving,
    ...(await timelineRows(join(lab.dir, "data-3"), volumes, startedAt, policiesChanged)),
  ];
}
