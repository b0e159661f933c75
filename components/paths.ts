import type { PlanLink } from "@/server/model/finding";
import type { Ref } from "@/server/model/ref";

export type Params = Record<string, string | number | boolean | null | undefined>;

export function withParams(path: string, params: Params = {}): string {
  const given = Object.entries(params).flatMap(([key, value]) =>
    value == null || value === "" ? [] : [[key, String(value)]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

export const paths = {
  overview: "/",
  findings: (params?: Params): string => withParams("/findings", params),
  volumes: (params?: Params): string => withParams("/volumes", params),
  volume: (id: string): string => withParams("/volume", { id }),
  costs: "/costs",
  oversized: "/costs/oversized",
  savings: (params?: Params): string => withParams("/costs/savings", params),
  report: (params?: Params): string => withParams("/costs/report", params),
  policies: "/policies",
  policy: (name: string, show?: string): string => withParams("/policies/policy", { name, show }),
  questions: "/questions",
  question: (id: string): string => `/questions/${encodeURIComponent(id)}`,
  timeline: (params?: Params): string => withParams("/timeline", params),
  bin: "/bin",
  maintenance: "/maintenance",
  storageClasses: "/storage-classes",
  datasets: "/datasets",
  actors: "/actors",
  classes: "/classes",
  class: ({ source, name }: Pick<Ref, "source" | "name">): string => withParams("/classes/class", { source, name }),
  claimClass: ({ source, namespace, name }: Ref): string => withParams("/classes/claim", { source, namespace, name }),
  newPlan: ({ playbook, target, options }: PlanLink): string =>
    withParams("/plans/new", { playbook, ...target, options: options && JSON.stringify(options) }),
  plan: (id: string): string => `/plans/${encodeURIComponent(id)}`,
  runs: "/runs",
  run: (id: string): string => `/runs/${encodeURIComponent(id)}`,
  audit: (params?: Params): string => withParams("/audit", params),
  approvals: "/approvals",
  sources: "/sources",
  import: "/import",
  tokens: "/tokens",
  signIn: "/sign-in",
};
