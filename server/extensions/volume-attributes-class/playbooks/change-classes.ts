import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { AttributesClasses, type AttributesClass } from "@/server/model/kubernetes/classes";
import type { Claim } from "@/server/model/kubernetes/storage";
import type { Choice, PlanTable } from "@/server/model/plan";
import { qualifiedName, refOf } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import { optionalText } from "@/server/playbooks/arguments";
import { rememberStep } from "@/server/playbooks/parts/remember";
import { commonOptions, definePlaybook, refusal, targetOf, type StepDraft } from "@/server/playbooks/playbook";
import { classNamed } from "../findings/lookup";
import { NO_CLASS } from "../findings/state";
import { pointOfNoReturn } from "./advice";
import { batchKey, batchName, BegunBatches, inBatches } from "./batches";
import { classIsStaying } from "./guards";
import { classSettled } from "./outcome";
import { parameterTable, quotaResults, report, residueResults } from "./preflight";
import { FOLLOW_SECONDS, goalFor, requestSteps } from "./request";
import { selectClaims, whyNone } from "./selection";

const MOST_CLAIMS = 500;
const LARGEST_BATCH = 50;

interface Change {
  from: string | null;
  entered: AttributesClass;
  planId: string;
}

function batchSteps(
  claims: readonly Claim[],
  index: number,
  { from, entered, planId }: Change,
  inventory: Inventory,
): StepDraft[] {
  const [to, name] = [entered.name, batchName(index)];
  const requests = claims.map((claim) => requestSteps({ claim, to, planId }, inventory));
  const target = refOf(claims[0] ?? entered);
  return [
    ...(index === 0 ? requests.map(([dryRun]) => dryRun) : []),
    rememberStep(
      target,
      BegunBatches,
      batchKey(planId, index),
      { from, to, claims: claims.map(refOf) },
      {
        title: `Begin ${name}`,
        reason: "Its PVCs are noted before any is changed, so that it can be rolled back however the run ends.",
        preconditions: [classIsStaying({ target: entered })],
      },
    ),
    ...requests.map(([, patch]) => patch),
    {
      title: `Wait until ${to} is applied to ${name}`,
      reason: "The first failure stops the run, and no later PVC is touched.",
      target,
      done: claims.map((claim) => classSettled({ ...goalFor(claim, to, inventory), named: true })),
      waitsFor: `the resizer to apply ${to} to ${count(claims.length, "PVC")}`,
      deadlineSeconds: FOLLOW_SECONDS,
    },
  ];
}

function batchTable(batches: readonly Claim[][]): PlanTable {
  const rows = batches.map((claims, index) => ({
    cells: [capitalize(batchName(index)), listOf(claims.map(qualifiedName), 5)],
  }));
  return { title: "Batches", columns: ["Batch", "PVCs"], rows };
}

export const changeClasses = definePlaybook({
  id: "change-classes",
  options: commonOptions.extend({
    from: optionalText,
    namespace: optionalText,
    claims: z.array(z.string().max(512)).max(MOST_CLAIMS).nullish(),
    canary: z.string().max(512).optional(),
    batchSize: z.number().int().min(1).max(LARGEST_BATCH).default(5),
  }),
  plan({ target, options, planId }, inventory) {
    const entered = targetOf(inventory, target, AttributesClasses);
    const cluster = inventory.at(entered);
    const title = `Move PVCs to VolumeAttributesClass ${entered.name}`;
    if (entered.deletedAt !== null)
      return refusal(title, { message: `VolumeAttributesClass ${entered.name} is being deleted.` });

    const selected = selectClaims(entered, options, inventory);
    const claims = selected.claims.slice(0, MOST_CLAIMS);
    const waiting = selected.unsettled.map(qualifiedName);
    const warnings = [
      ...(waiting.length > 0 ? [`Left out, with a change to resolve first: ${listOf(waiting)}.`] : []),
      ...(selected.claims.length > MOST_CLAIMS
        ? [
            `One plan takes ${MOST_CLAIMS} PVCs. Plan again afterwards for the other ${selected.claims.length - MOST_CLAIMS}.`,
          ]
        : []),
    ];
    if (claims.length === 0) {
      return {
        ...refusal(title, { message: whyNone(options, selected) }),
        summary: "Nothing is planned until PVCs are chosen.",
        warnings,
        choices: selected.choices,
      };
    }

    const from = options.from === NO_CLASS ? null : (options.from ?? null);
    const had = classNamed(cluster, from);
    const left = had ? [had] : [];
    const batches = inBatches(claims, options.batchSize);
    const checked = report(
      [...quotaResults(cluster, claims, entered.name), ...residueResults(left, entered, inventory.registry)],
      entered.driverName,
      [...parameterTable([...left, entered], inventory.registry), batchTable(batches)],
      inventory.registry,
    );
    const final = pointOfNoReturn(from, had, entered, inventory.registry);
    const size: Choice = {
      type: "number",
      option: "batchSize",
      label: "PVCs in a batch",
      help: `At most ${LARGEST_BATCH}.`,
      value: options.batchSize,
    };
    const undo = { playbook: "rollback-batch", target: refOf(entered) } as const;
    return {
      ...checked,
      title: `Move ${count(claims.length, "PVC")} from ${from ? `VolumeAttributesClass ${from}` : "no VolumeAttributesClass"} to ${entered.name}`,
      summary: `One PVC, the canary, is changed first, then ${count(batches.length - 1, "batch", "batches")}. Each must be applied before the next begins, and the first failure stops the run. No pod is stopped.`,
      undo: {
        possible: !final,
        text: final ?? "No data is touched. When the run ends, the last batch or all of them can be rolled back.",
      },
      steps: batches.flatMap((batch, index) => batchSteps(batch, index, { from, entered, planId }, inventory)),
      warnings: [...warnings, ...checked.warnings],
      choices: [...selected.choices, size],
      followUps: [
        { ...undo, title: "Roll back the last batch", options: { change: planId } },
        { ...undo, title: "Roll back every batch", options: { change: planId, all: true } },
      ],
    };
  },
});
