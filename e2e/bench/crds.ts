import { crd, eventually, type Lab } from "@/lab";
import { teamOf } from "./fleet";
import { medianLaunch, writeConfig } from "./launch";
import { say, seconds, times, type Row } from "./measuring";

const CRDS = 300;
const GROUPS = 30;
const FIELDS = 100;
const OBJECTS = 10;

const described = (type: string) => ({ type, description: "What this setting does, at the usual length. ".repeat(4) });

/** About 20 kB. Every third has a field for a PVC, and so is in every search. */
function specOf(n: number) {
  const fields = Array.from({ length: FIELDS }, (_, k) => [`setting${k}`, described(k % 2 ? "string" : "integer")]);
  return { ...Object.fromEntries(fields), ...(n % 3 === 0 && { claimName: described("string") }) };
}

/** Every fifth kind has objects, some of them in the namespaces of the orphans. */
async function install({ kube }: Lab) {
  const kinds = Array.from({ length: CRDS }, (_, n) => ({ n, apiVersion: `group${n % GROUPS}.example.test/v1` }));
  for (const { n, apiVersion } of kinds) await kube.create(crd(apiVersion, `Widget${n}`, { spec: specOf(n) }));
  await Promise.all(
    kinds.map(async ({ n, apiVersion }) => {
      const pathIn = (k: number) => `/apis/${apiVersion}/namespaces/${teamOf(k * 10)}/widget${n}s`;
      // The API server sets a kind's storage up at its first request.
      await eventually(`Widget${n} to be served`, () => kube.request("GET", pathIn(0)), { timeoutMs: 300_000 });
      for (let k = 0; n % 5 === 0 && k < OBJECTS; k++) {
        const object = { apiVersion, kind: `Widget${n}`, metadata: { name: `widget-${k}` }, spec: { setting1: "on" } };
        await kube.request("POST", pathIn(k), object);
      }
    }),
  );
}

export async function benchCrds(lab: Lab, volumes: number): Promise<Row[]> {
  const config = await writeConfig(lab.dir, "crds", [lab.kubeconfig]);
  say("Launches with no CRDs");
  const without = await medianLaunch(config, volumes / 50);
  say(`Installing ${CRDS} CRDs`);
  await install(lab);
  say("Launches with them");
  const { ms } = await medianLaunch(config, volumes / 50);
  return [
    {
      measure: `The same fleet with ${CRDS} CRDs: launch`,
      result: `${seconds(ms)}, ${times(ms / without.ms)} ${seconds(without.ms)}`,
      target: "1.2 times",
      met: ms <= 1.2 * without.ms,
    },
  ];
}
