import { SnapshotContents, Snapshots } from "@/server/model/kubernetes/snapshots";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import type { Choice } from "@/server/model/plan";
import { describeRef, refKey, type Ref } from "@/server/model/ref";
import { count } from "@/server/model/words";
import { typedName } from "../parts/confirmations";
import { mergeDrafts } from "../parts/merge";
import type { PlanDraft, StepDraft } from "../playbook";
import { hasOnlyFinalizers } from "./unblock-finalizers";

const STAGES = ["protect", "remove blockers", "await finalizers", "remove finalizers", "await the end"] as const;

function mergedChoices(drafts: readonly PlanDraft[]): Choice[] {
  const merged = new Map<string, Choice>();
  for (const choice of drafts.flatMap((draft) => draft.choices ?? [])) {
    const earlier = merged.get(choice.option);
    const values =
      earlier?.type === "many" && choice.type === "many"
        ? uniqueBy([...earlier.values, ...choice.values], ({ value }) => value)
        : undefined;
    merged.set(choice.option, values && choice.type === "many" ? { ...choice, values } : choice);
  }
  return [...merged.values()];
}

function stageOf({ act, select, destroysData, target, done = [] }: StepDraft): (typeof STAGES)[number] {
  if (!act && !select) {
    if (done[0]?.type !== hasOnlyFinalizers.type) return "await the end";
    // A snapshot's finalizer waits for its content, so this wait must stay behind the removal of the content's.
    return target.kind === Snapshots.kind ? "remove finalizers" : "await finalizers";
  }
  if (act?.type === "patch" && act.edits.some(({ path }) => path.at(-1) === "finalizers")) return "remove finalizers";
  const protects =
    act?.type === "patch"
      ? [PersistentVolumes.kind, SnapshotContents.kind].includes(target.kind)
      : ["remember", "copy-disk", "create"].includes(act?.type ?? "");
  return protects && !destroysData ? "protect" : "remove blockers";
}

/** One pod can hold several claims, so every copy and Retain comes before any blocker goes, and no act is made twice. */
function inSafeOrder(drafts: readonly PlanDraft[]): StepDraft[] {
  const steps = new Map<string, StepDraft>();
  for (const step of drafts.flatMap((draft) => draft.steps)) {
    const key = `${refKey(step.target)}|${step.title}`;
    const same = steps.get(key);
    const checks = [...(same?.preconditions ?? []), ...(step.preconditions ?? [])];
    steps.set(key, {
      ...step,
      lane: "main",
      destroysData: Boolean(step.destroysData || same?.destroysData),
      preconditions: uniqueBy(checks, (check) => JSON.stringify(check)),
    });
  }
  return [...steps.values()].sort((a, b) => STAGES.indexOf(stageOf(a)) - STAGES.indexOf(stageOf(b)));
}

/** The plan for an object that waits for others: their plans as one, and then `last`. */
export function unblockContents(whole: Ref, drafts: readonly PlanDraft[], last: readonly StepDraft[]): PlanDraft {
  const ofSnapshots = drafts.some(({ steps }) => steps.some(({ target }) => target.kind === Snapshots.kind));
  return {
    ...mergeDrafts(
      drafts,
      typedName(whole, `The data of its PVCs${ofSnapshots ? " and snapshots" : ""} will be destroyed.`),
    ),
    title: `Unblock the delete of ${describeRef(whole)}`,
    summary: `It waits for ${count(drafts.length, "object")} that cannot finish being deleted.`,
    steps: [...inSafeOrder(drafts), ...last],
    choices: mergedChoices(drafts),
    tables: [
      {
        title: "What it waits for",
        columns: ["Object", "Blocker and outcome"],
        rows: drafts.map((draft) => ({
          cells: [draft.title, draft.summary],
          tone: draft.undo.possible ? undefined : "danger",
        })),
      },
    ],
  };
}
