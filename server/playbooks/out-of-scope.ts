import type { Inventory } from "@/server/inventory/inventory";
import type { Gap } from "@/server/model/fact";
import { describeNamespaces } from "@/server/model/namespace-scope";
import { isOutOfScope, namesOfUnseen } from "@/server/model/out-of-sight";
import { judge, select } from "./judge";
import { refusal, type PlanDraft } from "./playbook";

/** Safety rule 12: a run must not begin that one of its own later checks could never finish. */
function neededByChecks({ steps }: PlanDraft, inventory: Inventory): Gap[] {
  const { gaps } = inventory.probe(() => {
    for (const { preconditions = [], done = [], select: selection, repair } of steps) {
      judge([...preconditions, ...done], inventory);
      for (const each of [selection, repair]) if (each) select(each, inventory);
    }
  });
  return gaps.filter(isOutOfScope);
}

/**
 * Replaces a draft that needs something out of scope. Its own steps and blockers took that for absent, so none of
 * them is kept.
 */
export function unlessOutOfScope(draft: PlanDraft, gaps: readonly Gap[], inventory: Inventory): PlanDraft {
  if (!inventory.sources().some(({ namespaces }) => namespaces)) return draft;
  const planned = gaps.filter(isOutOfScope);
  const unseen = planned.length > 0 ? planned : neededByChecks(draft, inventory);
  const source = unseen[0] && inventory.source(unseen[0].source);
  if (!source) return draft;
  const needed = namesOfUnseen(unseen.map(({ kind }) => kind));
  const read = describeNamespaces(source.namespaces ?? []);
  return refusal(draft.title, {
    message: `This needs ${needed}, which Unberth cannot see: it reads only ${read} of ${source.id}. It takes an Unberth that reads the whole cluster.`,
  });
}
