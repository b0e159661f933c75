import { describeVolume, laneNamesOf } from "@/server/model/named-volume";
import { destroysData, type Plan, type PlanTable } from "@/server/model/plan";
import { cannotApply, needsApproval, onlyForItsPolicy } from "@/server/runs/apply";
import type { StoredPlan } from "@/server/runs/plan-store";
import type { Services } from "@/server/runs/services";
import { ownersOfPlan, type PlanOwner } from "./plan-owners";
import { shownStep } from "./shown-step";

const FIRST_ROWS = 200;
const LONGEST_OPTION = 100;

/** Which of a plan's steps to send. With no limit, all of them, and long tables and options are sent whole too. */
export interface StepPage {
  limit?: number;
  cursor?: string;
}

export interface PlanView extends Omit<Plan, "locks" | "affects" | "mentions" | "identities" | "storage" | "volumes"> {
  /** Each with its first rows. */
  tables: (PlanTable & { rowCount: number })[];
  /** Whose its volumes were when it was made, by name. */
  owners: PlanOwner[];
  hash: string;
  createdBy: string;
  /** When it was made. For a plan of an export, `createdAt` is the time of the export. */
  plannedAt: number;
  stepCount: number;
  laneCount: number;
  /** What to call the lanes of `steps`, by their ids. */
  laneNames: Record<string, string>;
  /** The index in the whole plan of `steps[0]`. */
  firstStep: number;
  nextCursor: string | null;
  destroysData: boolean;
  /** The id of the first step that destroys data. */
  pointOfNoReturn: string | null;
  /** That step, which may be on another page. The first step is number 1. `volume` is whose data it destroys. */
  firstLoss: { number: number; volume: string | null } | null;
  needsApproval: boolean;
  /** Why it cannot be applied here and now, blockers aside. */
  cannotApply: string | null;
  runId: string | null;
}

export async function planView(services: Services, stored: StoredPlan, { limit, cursor }: StepPage): Promise<PlanView> {
  const {
    locks: _locks,
    affects: _affects,
    mentions: _mentions,
    identities: _identities,
    storage: _storage,
    volumes: _volumes,
    steps,
    tables,
    options,
    ...rest
  } = stored.plan;
  const { db } = services.store;
  const inventory = services.inventoryService.inventory(rest.target.source);
  const firstStep = Number(cursor ?? 0);
  const end = firstStep + (limit ?? Infinity);
  const run = await db.run.findUnique({ where: { planId: rest.id }, select: { id: true } });
  const shown = steps.slice(firstStep, end);
  const laneNames = laneNamesOf(stored.plan);
  const loss = steps.find((step) => step.destroysData);
  const lost =
    loss && stored.plan.volumes?.find(({ links }) => links.some(({ uid }) => uid && uid === loss.target.uid));
  return {
    ...rest,
    steps: shown.map((step) => shownStep(step, inventory)),
    tables: tables.map((table) => ({
      ...table,
      rows: table.rows.slice(0, limit && FIRST_ROWS),
      rowCount: table.rows.length,
    })),
    options: Object.fromEntries(
      Object.entries(options).filter(([, value]) => !(limit && Array.isArray(value) && value.length > LONGEST_OPTION)),
    ),
    owners: ownersOfPlan(stored.plan, limit && FIRST_ROWS),
    hash: stored.hash,
    createdBy: stored.createdBy,
    plannedAt: stored.storedAt,
    stepCount: steps.length,
    laneCount: laneNames.size,
    laneNames: Object.fromEntries(shown.map(({ lane }) => [lane, laneNames.get(lane) ?? lane])),
    firstStep,
    nextCursor: end < steps.length ? String(end) : null,
    destroysData: destroysData(stored.plan),
    pointOfNoReturn: loss?.id ?? null,
    firstLoss: loss ? { number: steps.indexOf(loss) + 1, volume: lost ? describeVolume(lost) : null } : null,
    needsApproval: needsApproval(services, stored.plan),
    cannotApply: (run ? null : onlyForItsPolicy(stored.plan)) ?? (await cannotApply(services, db, stored.plan)),
    runId: run?.id ?? null,
  };
}
