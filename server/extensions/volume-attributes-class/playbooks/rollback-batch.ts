import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { Claims } from "@/server/model/kubernetes/storage";
import { qualifiedName, type Ref } from "@/server/model/ref";
import { count } from "@/server/model/words";
import { mergeDrafts } from "@/server/playbooks/parts/merge";
import { commonOptions, definePlaybook, refusal, type PlanDraft } from "@/server/playbooks/playbook";
import { classStateOf, NO_CLASS } from "../findings/state";
import { batchName, begunBatches, type BegunBatch } from "./batches";
import { quotaResults } from "./preflight";
import { rollbackDraft } from "./rollback-class";

/** A claim's rollback, or why it is left alone. One that cannot go back must not hold up the rest. */
function undoFor(ref: Ref, { from, to }: BegunBatch, planId: string, inventory: Inventory): PlanDraft | string {
  const claim = inventory.resolve(ref, Claims);
  if (!claim) return "It is gone.";
  const { requested, current } = classStateOf(claim);
  if (requested !== to) return `It requests ${requested ?? "no class"}.`;
  if (from === null && current !== null) return `It has ${current}, and cannot go back to none.`;
  const draft = rollbackDraft(claim, { to: from ?? NO_CLASS }, planId, inventory);
  return draft.blockers?.[0]?.message ?? draft;
}

export const rollbackBatch = definePlaybook({
  id: "rollback-batch",
  options: commonOptions.extend({ change: z.string().min(1).max(100), all: z.boolean().default(false) }),
  plan({ target, options, planId }, inventory) {
    const begun = begunBatches(options.change, inventory).filter(
      ({ claims, to }) => to === target.name && claims[0]?.source === target.source,
    );
    const last = begun.at(-1);
    if (!last)
      return refusal("Roll back a batch", {
        message: "That change began no batch, so there is nothing to roll back.",
        needless: true,
      });

    const undos = (options.all ? begun : [last]).flatMap((batch) =>
      batch.claims.map((ref) => ({ ref, undo: undoFor(ref, batch, planId, inventory) })),
    );
    const drafts = undos.flatMap(({ undo }) => (typeof undo === "string" ? [] : undo));
    const going = undos.flatMap(({ ref, undo }) =>
      typeof undo === "string" ? [] : (inventory.resolve(ref, Claims) ?? []),
    );
    const cluster = inventory.at(target);
    const noRoom = quotaResults(cluster, going, last.from).filter(({ tone }) => tone === "danger");
    const back = last.from ?? "no class";
    const rows = undos.map(({ ref, undo }) =>
      typeof undo === "string"
        ? { cells: [qualifiedName(ref), `Left alone. ${undo}`], tone: "warning" as const }
        : { cells: [qualifiedName(ref), `Goes back to ${back}.`] },
    );
    return {
      ...mergeDrafts(drafts, { prompt: "", expected: "" }),
      title: `Roll back ${options.all ? "every batch" : batchName(begun.length - 1)} of the change to ${last.to}`,
      summary: `Takes ${count(drafts.length, "PVC")} back to ${back}, all at once, and waits until the resizer has finished with each. No pod is stopped.`,
      undo: { possible: true, text: `No data is touched, and ${last.to} can be requested again.` },
      blockers: noRoom.map(({ text }) => ({ message: text })),
      tables: [{ title: "PVCs", columns: ["PVC", "What happens"], rows }],
      choices:
        begun.length > 1
          ? [{ type: "toggle", option: "all", label: "Roll back the earlier batches too", value: options.all }]
          : [],
    };
  },
});
