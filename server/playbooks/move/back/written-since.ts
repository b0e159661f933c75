import { z } from "zod";
import { volumeOfClaim } from "@/server/inventory/chains/kubernetes";
import { inspected, inspectionKey, inspectionOf, Inspections, type Inspection } from "@/server/inventory/inspections";
import type { Inventory } from "@/server/inventory/inventory";
import { whyUnreadable } from "@/server/inventory/movability";
import { suppliedFor } from "@/server/inventory/registered";
import { isComplete, whyPartial } from "@/server/model/contents";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Check, PlanTable } from "@/server/model/plan";
import { describeRef, qualifiedName, refOf } from "@/server/model/ref";
import { capitalize, count, formatBytes, formatDuration, MINUTE, SECOND } from "@/server/model/words";
import { storedRef } from "../../arguments";
import { defineCheck, failed, met } from "../../check";
import {
  helperBlockers,
  helperRef,
  removeHelpersStep,
  startHelperStep,
  taskStep,
  type HelperSpec,
} from "../../helpers";
import { placeFor } from "../../inspect/inspect-volume";
import { visitStep } from "../../parts/visit";
import type { StepDraft } from "../../playbook";
import type { Way } from "./ways";

/** A look that is older than this is taken again before the plan is shown. */
const FRESH_MS = 2 * MINUTE;
/** The workload is down meanwhile. */
const WALK_SECONDS = 30;
const START_SECONDS = 90;

const layoutsIn = suppliedFor("layouts");

/** The latest look at the claim that counted what changed since that time. */
function lookAt(claim: Claim, since: number, inventory: Inventory): Inspection | undefined {
  const inspection = inspectionOf(volumeOfClaim(claim, inventory), inventory);
  return inspection?.changes?.since === since ? inspection : undefined;
}

/** Counts alone, since a plan's readers may not be told the names of files. */
function describeChanges(inspection: Inspection): string {
  const { files = 0, folders = 0, bytes = 0 } = inspection.changes ?? {};
  const parts = [
    files > 0 && `${count(files, "file")} (${formatBytes(bytes)})`,
    folders > 0 && `the entries of ${count(folders, "folder")}`,
  ].filter((part) => part !== false);
  if (isComplete(inspection)) return parts.length > 0 ? parts.join(" and ") : "nothing";
  return `${parts.length > 0 ? `at least ${parts.join(" and ")}` : "nothing in the part that was seen"}, as ${whyPartial(inspection)}`;
}

function helperFor({ claim, token }: Way, inventory: Inventory): HelperSpec {
  const { source: cluster, namespace = "", name: source } = claim;
  const place = placeFor(volumeOfClaim(claim, inventory), inventory);
  return { cluster, namespace, name: `unberth-back-${token}`, token, source, seconds: WALK_SECONDS + 60, ...place };
}

/** Why no helper can count it, as far as a planner can tell. */
export function whyUncounted(way: Way, inventory: Inventory): string | null {
  if (!way.isDirect) return `${capitalize(describeRef(way.claim))} is no longer on the PV that it was moved to.`;
  const blocker = helperBlockers(helperFor(way, inventory), inventory)[0] ?? whyUnreadable(way.pv, inventory);
  return blocker?.message ?? null;
}

export function needsLook(way: Way, inventory: Inventory): boolean {
  const at = lookAt(way.claim, way.movedAt, inventory)?.at ?? 0;
  return inventory.now - at > FRESH_MS && !whyUncounted(way, inventory);
}

export function leftBehindTable(ways: readonly Way[], inventory: Inventory): PlanTable {
  const ago = (time: number): string =>
    inventory.now - time < 5 * SECOND ? "Just now" : `${formatDuration(inventory.now - time)} ago`;
  const rows = ways.map(({ claim, movedAt, isDirect }): PlanTable["rows"][number] => {
    const look = isDirect ? lookAt(claim, movedAt, inventory) : undefined;
    const changes = look ? describeChanges(look) : isDirect ? "not known" : "all that its present PV holds";
    return {
      cells: [qualifiedName(claim), ago(movedAt), capitalize(changes), look ? ago(look.at) : "Not looked at"],
      tone: changes === "nothing" ? "good" : "warning",
    };
  });
  return { title: "What would be left behind", columns: ["PVC", "Moved", "Changed since", "As seen"], rows };
}

export function leftBehindWarnings(way: Way, inventory: Inventory): string[] {
  const { claim, pv, movedAt, isDirect } = way;
  const [look, obstacle] = [isDirect && lookAt(claim, movedAt, inventory), whyUncounted(way, inventory)];
  const stays = `stays on PV ${pv.name}, in the recycle bin, and the workload will not see it.`;
  if (!look)
    return [
      `Unberth has not looked at what was written to ${describeRef(claim)} since the move. Whatever it is, it ${stays} ${obstacle ?? "The run counts it once the workload is stopped."}`,
    ];
  const changes = describeChanges(look);
  return changes === "nothing" ? [] : [`Changed on ${describeRef(claim)} since the move: ${changes}. That ${stays}`];
}

export const changesAreCounted = defineCheck({
  type: "changes-counted",
  args: z.object({ target: storedRef, since: z.number(), planId: z.string() }),
  text: ({ target }) => `What has changed on ${describeRef(target)} since the move has been counted.`,
  judge({ target, since, planId }, inventory) {
    const claim = inventory.resolve(target, Claims);
    const look = claim && lookAt(claim, since, inventory);
    return look?.about.planId === planId
      ? met(`Left behind: ${describeChanges(look)}.`)
      : failed("The helper gave no result.");
  },
  shell: () => "true",
});

/** The exact figure, for the record. Going back does not depend on it. */
export function countSteps(way: Way, planId: string, stillStopped: Check[], inventory: Inventory): StepDraft[] {
  if (whyUncounted(way, inventory)) return [];
  const [helper, volume, target] = [helperFor(way, inventory), volumeOfClaim(way.claim, inventory), refOf(way.claim)];
  const task = {
    name: "inspect" as const,
    seconds: WALK_SECONDS,
    changedSince: way.movedAt,
    layouts: [...layoutsIn(inventory.registry)],
    about: inspected(volume, planId, inventory),
  };
  return [
    visitStep(target, { helper: helperRef(helper) }, { preconditions: stillStopped }),
    startHelperStep(helper, inventory, {
      reason: "It mounts the volume read-only. If it cannot start, the run goes on without the count.",
      deadlineSeconds: START_SECONDS,
      optional: true,
    }),
    taskStep(helper, task, {
      title: `Count what has changed on ${describeRef(target)} since the move`,
      reason: "Nothing writes to it any more, so this is exactly what is left behind.",
      saveAs: { topic: Inspections.id, key: inspectionKey(volume) },
      done: [changesAreCounted({ target, since: way.movedAt, planId })],
      optional: true,
    }),
    removeHelpersStep([helper], inventory, { reason: "It would keep the PVC from being deleted." }),
  ];
}
