import getPort from "get-port";
import { startControlPlane, type ControlPlane } from "@/lab/control-plane/control-plane";
import { atOwnPace } from "@/lab/eventually";
import { isReady } from "@/lab/kube/objects";
import { buildLab, type Lab, type LabOptions } from "@/lab/lab";
import { ageCloud, ageCluster } from "./ageing";
import { demoGce } from "./clouds";
import { mergeSections } from "./config";
import { demoContents } from "./contents";
import { CLUSTER_NAME, prepareCluster, stageFleet } from "./fleet";
import type { Incident, Stage } from "./incident";

export type Staging = {
  lab: Lab;
  /** The product's config, but for its `demo` section. */
  config: Record<string, unknown>;
  staged: Incident[];
  /** One incident that cannot be staged does not cost the user the others. */
  failures: { incident: Incident; error: unknown }[];
};

/** Everything is staged side by side, so on a busy machine each part takes about as long as the whole. */
const QUIET_MS = 240_000;
const NO_REAL_NODE =
  "The demo's nodes are stand-ins, which run no containers and hold no files. You can still read the plan, and try its choices.";

/** Calls `advance` whenever more pods are Ready than ever before. */
async function watchReadyPods({ kube }: Lab, advance: () => void): Promise<void> {
  const pods = await kube.watch("Pod");
  let most = 0;
  pods.onChange(() => {
    const ready = pods.all().filter(isReady).length;
    if (ready > most) advance();
    most = Math.max(most, ready);
  });
}

/** Stages the fleet and the incidents, as often as asked, at addresses that never change. */
export class DemoStager {
  private readonly planes = new Map<string, ControlPlane>();
  private readonly ports = new Map<string, Promise<number>>();
  private standing: Stage | undefined;
  private readonly stoppers: (() => unknown)[] = [];

  constructor(
    private readonly dir: string,
    private readonly incidents: Incident[],
    /** Whose healthy workloads to add; by default everyone's. */
    private readonly teams?: string[],
  ) {}

  stage(): Promise<Staging> {
    return atOwnPace(QUIET_MS, (advance) => this.stageAll(advance));
  }

  private async stageAll(advance: () => void): Promise<Staging> {
    await this.strike();
    const began = Date.now();
    let config: Staging["config"] = { helpers: { enabled: false, disabledReason: NO_REAL_NODE } };
    const labs: Lab[] = [];
    const shared = new Map<unknown, Promise<unknown>>();
    const configure: Stage["configure"] = (section) => void (config = mergeSections(config, section));
    const port: Stage["port"] = (name) => remembered(this.ports, name, () => getPort({ host: "127.0.0.1" }));
    const cluster = async (name: string, options: LabOptions = {}, more = {}): Promise<Lab> => {
      const lab = await buildLab(await this.emptyPlane(name, options), options);
      labs.push(lab);
      configure({ clusters: [{ id: name, kubeconfig: lab.kubeconfig, kubeletStats: false, ...more }] });
      return lab;
    };
    const addons = [...new Set(this.incidents.flatMap((incident) => incident.addons ?? []))];
    const prometheus = { url: `http://127.0.0.1:${await port("prometheus")}` };
    const stage: Stage = {
      lab: await cluster(CLUSTER_NAME, { nodes: [], classes: [], snapshots: true, addons }, { prometheus }),
      dir: this.dir,
      cluster,
      configure,
      port,
      once: <T>(make: (stage: Stage) => Promise<T>) => remembered(shared, make, () => make(stage)) as Promise<T>,
      onStop: (stop) => void this.stoppers.push(stop),
    };

    await watchReadyPods(stage.lab, advance);
    await prepareCluster(stage);
    await stage.once(demoContents);
    const failures: Staging["failures"] = [];
    const attempts = this.incidents.map(async (incident) =>
      incident.stage?.(stage).catch((error: unknown) => failures.push({ incident, error })),
    );
    await Promise.all([...attempts, stageFleet(stage.lab, this.teams)]);
    await Promise.all(labs.map((lab) => ageCluster(lab, began)));
    await ageCloud(await stage.once(demoGce), stage.lab);
    const staged = this.incidents.filter((incident) => !failures.some((failure) => failure.incident === incident));
    this.standing = stage;
    return { lab: stage.lab, config, staged, failures };
  }

  async fix({ fix }: Incident): Promise<void> {
    await fix?.apply(this.current());
  }

  async whileWatched(): Promise<void> {
    await Promise.all(this.incidents.map(async (incident) => incident.whileWatched?.(this.current())));
  }

  async stop(): Promise<void> {
    await Promise.all([...this.planes.values()].map((plane) => plane.stop()));
    await this.strike();
  }

  private current(): Stage {
    if (!this.standing) throw new Error("The incidents are being staged. Try again when that is done.");
    return this.standing;
  }

  private async strike(): Promise<void> {
    this.standing = undefined;
    await Promise.allSettled(this.stoppers.splice(0).map(async (stop) => stop()));
  }

  private async emptyPlane(name: string, options: LabOptions): Promise<ControlPlane> {
    const used = this.planes.get(name);
    const plane = await (used?.wipe() ?? startControlPlane({ audit: false, ...options, name, parentDir: this.dir }));
    this.planes.set(name, plane);
    return plane;
  }
}

function remembered<Key, Value>(memory: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = memory.get(key) ?? make();
  memory.set(key, value);
  return value;
}
