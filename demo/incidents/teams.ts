import { CLUSTER_NAME, teamNamespace } from "../fleet";
import type { Incident } from "../incident";
import { idleClaim } from "../leftovers";

const PIPELINES: [space: string, team: string, claims: string[], idle: string][] = [
  ["ci-checkout", "commerce", ["e2e-8841", "e2e-8857", "e2e-8902"], "3d"],
  ["ci-models", "ml", ["eval-2210", "eval-2231"], "9h"],
  ["ci-images", "platform", ["buildkit-517"], "2h"],
];

export const leakyPipelines: Incident = {
  id: "leaky-pipelines",
  title: "CI leaks PVCs every day",
  story:
    "Each failed pipeline leaves a PVC behind. A policy in preview shows which ones it would tell their teams about and quarantine, when, and which it would skip.",
  link: "/policies/policy?name=ci-leftovers",
  async stage(stage) {
    const { lab } = stage;
    const policy = { name: "ci-leftovers", match: { namespaces: ["ci-*"] }, idleFor: "6h", notice: "1d" };
    stage.configure({ policies: [{ ...policy, action: "quarantine", purgeAfter: "2d", maxPerDay: 100 }] });
    await lab.kube.apply(PIPELINES.map(([space, team]) => teamNamespace(space, team)));
    const annotations = { "unberth.io/keep": "It reproduces a flaky test." };
    await Promise.all([
      ...PIPELINES.flatMap(([space, , claims, idle]) =>
        claims.map((name) => idleClaim(lab, `${space}/${name}`, { size: "40Gi" }, { created: "4d", changed: idle })),
      ),
      idleClaim(lab, "ci-checkout/e2e-8790", { size: "40Gi", annotations }, { created: "6d", changed: "5d" }),
    ]);
  },
};

const ASKED = { "ranker-checkpoints": "600Gi", "click-logs-2025": "350Gi" };

export const openQuestion: Incident = {
  id: "open-question",
  title: "A team has been asked about its volumes",
  story:
    "Nothing has used two of the ml team's PVCs for weeks, and the team has been asked. The demo has no sign-in, so you record their answer: Keep or Release.",
  link: "/questions",
  asks: Object.keys(ASKED).map((name) => ({ source: CLUSTER_NAME, namespace: "ranking", name })),
  async stage({ lab }) {
    await lab.kube.apply(teamNamespace("ranking", "ml"));
    await Promise.all(
      Object.entries(ASKED).map(([name, size]) =>
        idleClaim(lab, `ranking/${name}`, { size, storageClass: "ssd" }, { created: "140d", changed: "37d" }),
      ),
    );
  },
};
