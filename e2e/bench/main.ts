// npm run bench -- [growth] [cluster] [why] [crds] [audit] [shapes] [batch] [copy] [--volumes 10000] [--no-kubectl]
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startLab } from "@/lab";
import { scrubEnvironment } from "@/testing/environment";
import { benchAudit } from "./audit";
import { benchBatch } from "./batch";
import { benchCluster } from "./cluster";
import { benchCopy } from "./copy";
import { benchCrds } from "./crds";
import { loadFleet, takeSamples } from "./fleet";
import { benchGrowth } from "./growth";
import { benchShapes } from "./lopsided";
import { say, table, type Row } from "./measuring";
import { benchWhy } from "./why";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { volumes: { type: "string", default: "10000" }, "no-kubectl": { type: "boolean" } },
});
const volumes = Number(values.volumes);
const PARTS = ["growth", "cluster", "why", "crds", "audit", "shapes", "batch", "copy"];
const unknown = positionals.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`The parts are ${PARTS.join(", ")}, not "${unknown}".`);
if (!(volumes > 0 && volumes % 500 === 0)) throw new Error("--volumes must be a multiple of 500.");
if (process.platform !== "linux") throw new Error("The benchmark reads peak memory from /proc, so it needs Linux.");

const isAsked = (name: string) => positionals.length === 0 || positionals.includes(name);

/** A part that fails must not take the figures of the others with it. */
async function part(name: string, measure: () => Promise<Row[]>): Promise<Row[]> {
  if (!isAsked(name)) return [];
  return measure().catch((error) => {
    console.error(error);
    process.exitCode = 1;
    return [{ measure: name, result: "could not be measured", met: false }];
  });
}

scrubEnvironment();
const shapes = await part("shapes", benchShapes);
const batch = await part("batch", benchBatch);
const copy = await part("copy", benchCopy);
say("Starting the control plane");
const lab = await startLab({ controllers: false });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void lab.stop().finally(() => process.exit(1)));
try {
  const samples = await takeSamples(lab);
  // These two go first, while the API server is still empty and idle.
  const audit = await part("audit", () => benchAudit(join(lab.dir, "audit-data")));
  const growth = await part("growth", () => benchGrowth(lab, samples, volumes));
  if (["cluster", "why", "crds"].some(isAsked)) {
    say(`Loading ${volumes} volumes into the control plane`);
    await loadFleet(lab, samples, volumes);
  }
  const cluster = await part("cluster", () => benchCluster(lab, volumes, !values["no-kubectl"]));
  const why = await part("why", () => benchWhy(lab));
  // Last, since the CRDs stay.
  const crds = await part("crds", () => benchCrds(lab, volumes));
  const { gitVersion } = await lab.kube.request<{ gitVersion: string }>("GET", "/version");
  const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`${machine}, Node ${process.versions.node}, Kubernetes ${gitVersion}.\n`);
  console.log(table([...cluster, ...crds, ...growth, ...why, ...audit, ...shapes, ...batch, ...copy]));
} finally {
  await lab.stop();
}
