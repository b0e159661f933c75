import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { isFault } from "@/server/model/fault";
import type { JsonObject } from "@/server/model/json";
import { MOST_IN_A_BATCH } from "@/server/model/limits";
import { addUnder, sumOfBytes } from "@/server/model/lists";
import type { Confirmation, Step } from "@/server/model/plan";
import type { PlaybookId } from "@/server/model/playbook-id";
import { describeRef, refKey, type Ref } from "@/server/model/ref";
import { refSchema } from "@/server/model/ref-schema";
import { count, formatBytes, formatNumber, listOf } from "@/server/model/words";
import { draftPlan, type DraftRequest } from "./draft";
import { whyNotBatched } from "./move/several";
import { asksTypedName } from "./parts/confirmations";
import { contentsTables } from "./parts/contents";
import { mergeDrafts } from "./parts/merge";
import { partPlanId } from "./parts/token";
import { commonOptions, definePlaybook, refusal, type PlanDraft, type Playbook, type StoppedRun } from "./playbook";

const CLEAN_UPS: readonly string[] = ["delete-orphan", "quarantine"] satisfies PlaybookId[];

const options = commonOptions.extend({
  items: z
    .array(z.object({ playbook: z.string(), target: refSchema, options: z.record(z.string(), z.json()).optional() }))
    .min(1)
    .max(MOST_IN_A_BATCH, `One plan holds at most ${count(MOST_IN_A_BATCH, "item")}. Put the rest in another plan.`),
});

type Item = PlanDraft & { target: Ref };

/** A stopped batch, cut down to one entry's steps, by the UID of each object that those were about. */
function entriesOf(stopped: StoppedRun | undefined): Map<string | undefined, StoppedRun> {
  if (!stopped) return new Map();
  const entries = new Map<string, Step[]>();
  for (const step of stopped.plan.steps) addUnder(entries, step.lane, step);
  const left = new Set(stopped.unfinished);
  return new Map(
    [...entries.values()].flatMap((steps) => {
      const own = { ...stopped, plan: { ...stopped.plan, steps }, unfinished: steps.filter((step) => left.has(step)) };
      return steps.flatMap(({ target: { uid } }) => (uid ? [[uid, own] as const] : []));
    }),
  );
}

/** Empty where it frees nothing. */
function size({ frees = [] }: Pick<PlanDraft, "frees">): string {
  const bytes = sumOfBytes(frees);
  return bytes > 0 ? formatBytes(bytes) : "";
}

/** It stands in for the names that the items would each ask for, so it counts those and no others. */
function typedCount(items: readonly Item[]): Omit<Confirmation, "id"> {
  const doomed = items.filter(({ confirmations = [] }) => asksTypedName({ confirmations }));
  const spared = items.length - doomed.length;
  const names = listOf(doomed.map(({ target }) => describeRef(target)));
  const others = spared === 1 ? "one keeps its" : `${formatNumber(spared)} keep their`;
  return {
    prompt:
      spared === 0
        ? `This deletes ${count(items.length, "item")}, as listed.`
        : `This deletes ${formatNumber(doomed.length)} of the ${count(items.length, "item")}: ${names}. The other ${others} data.`,
    expected: `delete ${doomed.length}`,
  };
}

/** An item that has gone or changed since it was selected is left out, like any other that is blocked. */
function draftItem(playbooks: readonly Playbook[], item: DraftRequest, planId: string, inventory: Inventory): Item {
  const draft = (): Item => draftPlan(playbooks, item, planId, inventory);
  try {
    // For these, any holder leaves the item out unless it is overruled, and only the first is shown.
    return CLEAN_UPS.includes(item.playbook) && !item.options?.overrule ? inventory.briefly(draft) : draft();
  } catch (error) {
    if (isFault(error, "not-found") || isFault(error, "stale"))
      return { ...refusal(describeRef(item.target), { message: error.message }), target: item.target };
    throw error;
  }
}

/** Many findings as one plan. Each keeps its own steps and checks, in a lane of its own. */
export function batchOf(playbooks: readonly Playbook[]): Playbook<z.output<typeof options>> {
  return definePlaybook({
    id: "batch",
    options,
    plan({ options: { items, safetyCopy }, planId, stopped }, inventory) {
      const severalMoves = whyNotBatched(items);
      if (severalMoves) return refusal("Move several PVCs", severalMoves);
      const touched = new Set<string>();
      const stoppedOn = entriesOf(stopped);
      const entries = items.map((item, i) => {
        const itemOptions: JsonObject = { ...item.options, ...(safetyCopy ? {} : { safetyCopy }) };
        // Other playbooks would take the batch's title, locks and consents for their own.
        const own = CLEAN_UPS.includes(item.playbook) ? stoppedOn.get(item.target.uid) : undefined;
        const draft = draftItem(
          playbooks,
          { ...item, options: itemOptions, stopped: own },
          partPlanId(planId, i + 1),
          inventory,
        );
        const keys = [...draft.steps.map(({ target }) => target), ...(draft.locks ?? [])].map(refKey);
        const overlap = keys.some((key) => touched.has(key))
          ? "Another item in this plan acts on the same objects."
          : undefined;
        const leftOut = draft.blockers?.find(({ onlyForRuns }) => !onlyForRuns)?.message ?? overlap;
        if (!leftOut) for (const key of keys) touched.add(key);
        return { draft, leftOut };
      });

      const included = entries.flatMap(({ draft, leftOut }) => (leftOut ? [] : draft));
      const unasked = entries.flatMap(({ draft }) => draft.awaitsOwners ?? []);
      const asking = unasked.length > 0 && { awaitsOwners: unasked };
      if (included.length === 0) {
        const reasons = [...new Set(entries.flatMap(({ leftOut }) => leftOut ?? []))];
        return { ...refusal("Clean up", ...reasons.map((message) => ({ message }))), ...asking };
      }
      const merged = mergeDrafts(included, typedCount(included));
      const missing = entries.length - included.length;
      const canCopy = included.some(({ choices }) => choices?.some(({ option }) => option === "safetyCopy"));
      return {
        ...merged,
        ...asking,
        title: `Clean up ${count(included.length, "item")}`,
        summary: `Each is checked again just before its own steps.${size(merged) && ` Together they free ${size(merged)}.`}`,
        warnings: [
          ...(missing > 0
            ? [`${count(missing, "item")} of those selected cannot be cleaned up now, and will be left alone.`]
            : []),
          ...merged.warnings,
          ...(asking ? [`${count(unasked.length, "volume")} cannot be destroyed until the owner has been asked.`] : []),
        ],
        choices: canCopy
          ? [{ type: "toggle", option: "safetyCopy", label: "Make safety copies first", value: safetyCopy }]
          : [],
        tables: [
          {
            title: "What was selected",
            columns: ["Item", "Frees", "Outcome"],
            rows: entries
              .toSorted((a, b) => Number(Boolean(b.leftOut)) - Number(Boolean(a.leftOut)))
              .map(({ draft, leftOut }) => ({
                cells: [draft.title, leftOut ? "" : size(draft), leftOut ? `Left alone: ${leftOut}` : draft.undo.text],
                tone: leftOut ? "warning" : draft.undo.possible ? "good" : "danger",
              })),
          },
          ...contentsTables(included, inventory),
        ],
      };
    },
  });
}
