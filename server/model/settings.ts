import type { OwnerSettings } from "./owner";
import type { PriceOverrides } from "./prices";
import { DAY, MINUTE } from "./words";

/** A kind of object that holds the claims named at `path`, declared in the config. */
export interface DeclaredHolder {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Dotted; it goes through lists. */
  path: string;
  /** Such an object holds the claim of that name in every namespace. */
  clusterScoped?: boolean;
}

/** As a pod spec has it. */
export type Toleration = {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
  tolerationSeconds?: number;
};

/** How helper pods are made. */
export interface HelperSettings {
  enabled: boolean;
  /** Shown in a plan that needs one while they are off. */
  disabledReason?: string;
  image: string;
  imagePullSecrets: string[];
  tolerations: Toleration[];
  resources: { requests: Record<string, string>; limits: Record<string, string> };
  /** The longest that one may live. */
  deadlineMs: number;
  /** Where a Released PV is mounted once the namespace of its claim is gone. */
  namespace: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

/** The part of the config that verdicts and plans depend on. */
export interface Settings {
  graceMs: number;
  /** How long an operation may take before it counts as stuck. */
  stuckAfterMs: number;
  quarantineMs: number;
  safetyCopyMs: number;
  /** CSI drivers whose snapshots the config vouches for, beside those that we know to outlive their volume. */
  snapshotDrivers: string[];
  prices: PriceOverrides;
  /** While a class change from A to B is unresolved, only A or B may be requested. */
  strictClasses: boolean;
  holders: DeclaredHolder[];
  /** Kinds, as RBAC spells them or as `*.group`, that leave no doubt when they cannot be read. */
  holdsNoClaims: string[];
  helpers: HelperSettings;
  owners: OwnerSettings;
  /** The keys of the labels that policies match on. */
  policyLabels: string[];
}

export const DEFAULT_SETTINGS: Settings = {
  graceMs: DAY,
  stuckAfterMs: 5 * MINUTE,
  quarantineMs: 7 * DAY,
  safetyCopyMs: 30 * DAY,
  snapshotDrivers: [],
  prices: { classes: {}, disks: {}, copies: {} },
  strictClasses: true,
  holders: [],
  holdsNoClaims: [],
  helpers: {
    enabled: true,
    image: "debian:bookworm-slim",
    imagePullSecrets: [],
    tolerations: [],
    resources: { requests: { cpu: "50m", memory: "64Mi" }, limits: { cpu: "2", memory: "512Mi" } },
    deadlineMs: DAY,
    namespace: "default",
    labels: {},
    annotations: {},
  },
  owners: { label: null, annotation: null, tag: null, requireRelease: false },
  policyLabels: [],
};
