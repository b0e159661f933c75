import { join } from "node:path";
import type { Lab } from "@/lab";
import { changeToScreen, heaviestPage, withPage } from "./browser";
import { underChurn } from "./churn";
import { LISTS } from "./fleet";
import { launch, medianLaunch, query, slowestRead, writeConfig, type Product } from "./launch";
import { mebibytes, MIB, milliseconds, percentile, runToEnd, say, seconds, timed, times, type Row } from "./measuring";
import { timelineRows } from "./timeline";

const VOLUME = "lab|PersistentVolumeClaim|team-1|data-1";
const PAGES = {
  "the overview": "/",
  "volumes by node": "/volumes?by=node",
  "volumes by actor": "/volumes?by=actor",
  "volumes by PVC": "/volumes?by=claim",
  "volume table": "/volumes?view=table",
  findings: "/findings",
  costs: "/costs",
  policies: "/policies",
  timeline: "/timeline",
  maintenance: "/maintenance",
  "one volume": `/volume?id=${encodeURIComponent(VOLUME)}`,
};
export const READS = {
  ...Object.fromEntries(Object.entries(PAGES).map(([name, path]) => [`the page of ${name}`, path])),
  "overview data": query("overview.get"),
  search: query("search.find", { q: "data-12" }),
  "volumes, searched and sorted": "/api/v1/volumes?q=team-1&sort=-name",
  volumes: "/api/v1/volumes",
  findings: "/api/v1/findings",
  sources: "/api/v1/sources",
  "costs by owner": "/api/v1/costs?by=owner",
  policies: "/api/v1/policies",
  "timeline, searched": "/api/v1/timeline?q=data-12",
};

/** The fastest that the API server gives the five lists: all at once, unpaged, and from its cache. */
async function floorOf({ dir, access }: Lab) {
  const asUs = ["--cacert", join(dir, "certs", "apiserver.crt"), "-H", `Authorization: Bearer ${access.token}`];
  const readAll = (...more: string[]) =>
    Promise.all(
      Object.values(LISTS).map((path) =>
        runToEnd("curl", [
          "-sSf",
          "--noproxy",
          "*",
          "-A",
          "bench",
          ...asUs,
          ...more,
          `${access.server}${path}?resourceVersion=0`,
        ]),
      ),
    );
  // The first read also waits for the API server's caches to fill.
  await readAll("--retry", "30");
  return percentile([await timed(readAll), await timed(readAll), await timed(readAll)], 0.5);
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
  const reads = await underChurn(lab, volumes, () => slowestRead(product, READS, 40));
  say("Watching from a browser");
  const { heaviest, screen } = await withPage(product, async (page) => ({
    heaviest: await heaviestPage(page, PAGES),
    screen: await underChurn(lab, volumes, () => changeToScreen(page, lab, 25)),
  }));
  const [peak, lists] = [product.peak(), (await lab.audit.lists({ since })).length];
  return [
    { measure: "Peak memory under churn", result: mebibytes(peak), target: "400 MiB", met: peak <= 400 * MIB },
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
  say("The floor");
  const floor = await floorOf(lab);
  say("Launches");
  const config = await writeConfig(lab.dir, "cluster", [lab.kubeconfig]);
  const { ms, peak } = await medianLaunch(config, volumes / 50);
  const dataDir = join(lab.dir, "data");
  const product = await launch(["--config", config], dataDir, volumes / 50);
  const startedAt = Date.now();
  const serving = await whileServing(lab, product, volumes).finally(product.stop);
  const pvs = await lab.kube.list("PersistentVolume");
  const policiesChanged = pvs.filter(({ spec }) => spec.persistentVolumeReclaimPolicy === "Delete").length;
  if (withKubectl) say("kubectl");
  return [
    { measure: "The floor: the five lists at once, with curl", result: seconds(floor) },
    ...(withKubectl ? [await kubectlRow(lab)] : []),
    {
      measure: "`npm start` to complete findings",
      result: `${seconds(ms)}, ${times(ms / floor)} the floor`,
      target: "2 times",
      met: ms <= 2 * floor,
    },
    { measure: "Peak memory at that point", result: mebibytes(peak), target: "300 MiB", met: peak <= 300 * MIB },
    ...serving,
    ...(await timelineRows(dataDir, volumes, startedAt, policiesChanged)),
  ];
}
