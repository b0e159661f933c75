import { restOf } from "../../parts/rest-of";
import type { PlanDraft, StoppedRun } from "../../playbook";

/** With its claim gone, nothing says which replica an old volume was of, or that a node awaits its maintenance. */
export function restOfRebuild(stopped: StoppedRun | undefined): PlanDraft | undefined {
  return restOf(stopped, ({ group }) => group !== undefined, "The old PVCs are gone.");
}
