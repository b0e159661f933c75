import type { Inventory } from "@/server/inventory/inventory";
import { standingOf } from "@/server/inventory/owner-questions";
import { probeScope } from "@/server/inventory/scope";
import { describeGap, gapsByCause, type Gap } from "@/server/model/fact";
import { addUnder, uniqueBy } from "@/server/model/lists";
import { letsGo, type OwnerStanding } from "@/server/model/owner";
import { destroysData, type Check, type Plan } from "@/server/model/plan";
import { chainOf, type Volume } from "@/server/model/volume";
import { argumentsOf } from "../check";
import { destroyedBy, ordersPurge } from "../destruction";
import type { PlanDraft, StepDraft } from "../playbook";
import { doomedVolumes } from "./doomed-volumes";
import { ownerNameOf } from "./name-owners";
import { ownerLetsGo } from "./owner-lets-go";
import { purgeWarning, releaseBlockers, unreadOwnerBlocker, type Unreleased } from "./release-words";

interface Doomed {
  volume: Volume;
  owner: string | undefined;
  standing: OwnerStanding;
  gaps: Gap[];
}

function judged(volume: Volume, inventory: Inventory): Doomed {
  const { value: owner, gaps } = inventory.probe(() => ownerNameOf(volume, inventory));
  return { volume, owner, gaps, standing: standingOf(volume, inventory) };
}

function checkOf({ volume, owner, standing }: Doomed): Check {
  const questionId = letsGo(standing) && "asked" in standing ? standing.asked.questionId : undefined;
  return ownerLetsGo({ target: volume.head, links: chainOf(volume).slice(1), owner: owner ?? null, questionId });
}

function isUnreleased(doomed: Doomed): doomed is Doomed & Unreleased {
  return doomed.owner !== undefined && doomed.gaps.length === 0 && !letsGo(doomed.standing);
}

/**
 * Asks before each step that destroys a volume, and before its lane begins, so that a Keep stops a run that has not
 * started without leaving half of it done. A person's own step may take the cluster away, so the one before it asks.
 */
function checksBySteps(steps: readonly StepDraft[], doomed: readonly (readonly Doomed[])[]): Check[][] {
  const asking = steps.map(() => new Set<Doomed>());
  const lanes = new Map<string, number[]>();
  steps.forEach(({ lane = "main", act }, i) => {
    addUnder(lanes, lane, i);
    const sofar = lanes.get(lane) ?? [];
    const own = (act?.type === "manual" ? sofar.at(-2) : undefined) ?? i;
    for (const each of doomed[i] ?? []) for (const at of [sofar[0] ?? i, own]) asking[at]?.add(each);
  });
  return asking.map((each) => Array.from(each, checkOf));
}

const isGate = ({ type }: Check): boolean => type === ownerLetsGo.type;

function withChecks(steps: readonly StepDraft[], checks: readonly Check[][]): StepDraft[] {
  return steps.map((step, i) => {
    // The rest of a stopped run comes with the checks that it had then.
    const others = (step.preconditions ?? []).filter((check) => !isGate(check));
    return { ...step, preconditions: [...others, ...(checks[i] ?? [])] };
  });
}

/** With `owners.requireRelease`, and whichever playbook made the draft: no owner's data goes without their leave. */
export function withReleaseGate(draft: PlanDraft, inventory: Inventory): PlanDraft {
  if (!inventory.settings.owners.requireRelease) return draft;
  const { steps, blockers = [], warnings = [] } = draft;
  const chains = inventory.probe(() => probeScope(inventory, () => doomedVolumes(draft, inventory)).value);
  const known = new Map(
    uniqueBy(chains.value.flat(), ({ id }) => id).map((each) => [each.id, judged(each, inventory)]),
  );
  const bySteps = (purging: boolean): Doomed[][] =>
    steps.map(({ act }, i) =>
      ordersPurge(act) === purging ? (chains.value[i] ?? []).flatMap(({ id }) => known.get(id) ?? []) : [],
    );
  const doomed = bySteps(false);
  const [now, later] = [[...new Set(doomed.flat())], bySteps(true).flat().filter(isUnreleased)];
  const unread = now.filter(({ gaps }) => gaps.length > 0);
  const causes = (gaps: Gap[]): string[] => gapsByCause(uniqueBy(gaps, describeGap)).map(describeGap);
  const unreleased = now.filter(isUnreleased);
  // No answer could follow a question about an export.
  const toAsk = [...unreleased, ...later].filter(
    ({ volume, standing }) =>
      ["not-asked", "lapsed"].includes(standing.state) && inventory.source(volume.head.source)?.live,
  );
  return {
    ...draft,
    steps: withChecks(steps, checksBySteps(steps, doomed)),
    blockers: [
      ...blockers,
      ...(now.length > 0 ? causes(chains.gaps).map((message) => ({ message })) : []),
      ...(unread.length > 0 ? [unreadOwnerBlocker(unread, causes(unread.flatMap(({ gaps }) => gaps)))] : []),
      ...releaseBlockers(unreleased),
    ],
    warnings: [...warnings, ...later.map(purgeWarning)],
    ...(toAsk.length > 0 && { awaitsOwners: toAsk.map(({ volume }) => volume.id) }),
  };
}

/**
 * By step id, the checks that the gate would add today and a stored plan lacks. It may be older than the setting, or
 * the old PV of a move may have become the last copy.
 */
export function checksOwedBy(plan: Plan, inventory: Inventory): Map<string, Check[]> {
  if (!inventory.settings.owners.requireRelease || !destroysData(plan)) return new Map();
  const asked = new Set(
    plan.steps
      .flatMap(({ preconditions }) => preconditions.filter(isGate))
      .map(({ args }) => argumentsOf(ownerLetsGo, args))
      .flatMap(({ target, links }) => [target, ...links].map(({ uid }) => uid)),
  );
  // Back to a draft, in which only a planner's own word marks a step.
  const destroyed = destroyedBy(plan.steps, inventory);
  const steps = plan.steps.map((step, i) => ({ ...step, destroysData: step.destroysData && !destroyed[i]?.length }));
  const owed = doomedVolumes({ steps, frees: plan.storage }, inventory).map((volumes, i) =>
    plan.steps[i]?.destroysData && !ordersPurge(steps[i]?.act)
      ? volumes.filter((volume) => !chainOf(volume).some(({ uid }) => asked.has(uid)))
      : [],
  );
  const checks = checksBySteps(
    steps,
    owed.map((volumes) => volumes.map((volume) => judged(volume, inventory))),
  );
  return new Map(plan.steps.flatMap(({ id }, i) => (checks[i]?.length ? [[id, checks[i]]] : [])));
}
