import type { Addon, Lab, LabOptions } from "@/lab/lab";

/** What an incident is staged with. A reset stops everything and stages every incident again. */
export type Stage = {
  /** The demo's main cluster, with the nodes and classes of `fleet.ts`. */
  lab: Lab;
  /** A folder for files that the config names. It outlasts a reset. */
  dir: string;
  /** A free loopback port that stays the same after a reset, since the product reads its config only once. */
  port(name: string): Promise<number>;
  /** A further cluster, added to the config under this name. Its address and credentials outlast a reset. */
  cluster(name: string, options?: LabOptions): Promise<Lab>;
  /** Merged into the product's config file: lists are joined, maps merged. */
  configure(section: Record<string, unknown>): void;
  /** Makes something that several incidents share, such as a cloud, once for each staging. */
  once<T>(make: (stage: Stage) => Promise<T>): Promise<T>;
  /** Called at a reset and at the end. */
  onStop(stop: () => unknown): void;
};

export type Incident = {
  id: string;
  /** One of the few that the overview leads with. */
  featured?: boolean;
  title: string;
  /** What happened and what to try, in a sentence or two. */
  story: string;
  /** The product's page to open. */
  link: string;
  /** Stand-ins for the main cluster. Incidents that list the same object share it. */
  addons?: Addon[];
  /** Resolves once the incident can be seen. Incidents are staged side by side, each in namespaces of its own. */
  stage?(stage: Stage): Promise<void>;
  /** What must happen while the product is watching, since it leaves nothing behind to be read. */
  whileWatched?(stage: Stage): Promise<void>;
  /** Orphaned claims that the product asks their owners about, once it has found them. */
  asks?: { source: string; namespace: string; name: string }[];
  /** Stands in for what a person would do outside the product, such as raising a quota, for a `namespace/name`. */
  fix?: { title: string; claim: string; apply(stage: Stage): Promise<void> };
};
