import type { Inventory } from "@/server/inventory/inventory";
import { perRegistry } from "@/server/inventory/registered";
import { volumesNamedBy } from "@/server/inventory/volume-names";
import { identityIn } from "@/server/model/identity";
import { PLAN_FORMAT, type Plan, type Step } from "@/server/model/plan";
import { uniqueRefs } from "@/server/model/ref";
import { sumOfStorage } from "@/server/model/result";
import { batchOf } from "./batch";
import { withOrderGuarded } from "./bin/policy-purge";
import { storable } from "./check";
import { withCopyCautions } from "./clouds/copy-cautions";
import { withDatedChecks } from "./date-checks";
import { withDestructionMarked } from "./destruction";
import { draftPlan, type DraftRequest } from "./draft";
import { withCopiesGuarded } from "./guard-copies";
import { playbookSetsIn } from "./index";
import { withOwners } from "./owners/name-owners";
import { lacksTypedName } from "./parts/confirmations";
import type { Playbook, StepDraft } from "./playbook";
import { commandOfSelection } from "./judge";
import { leaksNamedBy } from "./repairs/leaked-pv";
import { commandFor, comment } from "./shell/command";

const DEFAULT_DEADLINE_SECONDS = 300;

export const playbooksIn = perRegistry((registry): readonly Playbook[] => {
  const singles = playbookSetsIn(registry).flatMap((set) => set.playbooks);
  return [...singles, batchOf(singles)];
});

function toStep(draft: StepDraft, position: number, inventory: Inventory): Step {
  const { act = null, done = [], select } = draft;
  if (act && !act.target.uid && !["create", "manual", "remember"].includes(act.type))
    throw new Error(`Step "${draft.title}" acts on a name with no UID.`);
  const waitsFor = draft.waitsFor ?? "it to take effect";
  return {
    id: `step-${position}`,
    destroysData: false,
    lane: "main",
    preconditions: [],
    deadlineSeconds: DEFAULT_DEADLINE_SECONDS,
    ...draft,
    act,
    done,
    waitsFor,
    command:
      draft.command ??
      (act && commandFor(act, inventory)) ??
      (select && commandOfSelection(select, inventory)) ??
      comment(select?.text ?? (act ? draft.title : `Wait for ${waitsFor}.`)),
  };
}

/** The stored value that preview, run and audit all read. */
export function makePlan({ id, ...request }: DraftRequest & { id: string }, inventory: Inventory): Plan {
  const draft = withCopyCautions(draftPlan(playbooksIn(inventory.registry), request, id, inventory), inventory);
  const drafted = draft.steps.map((step, i) => toStep(step, i + 1, inventory));
  const { terms: policy, orderedIn } = request.policy ?? {};
  const marked = withCopiesGuarded(withDestructionMarked(drafted, inventory));
  const guarded = orderedIn ? withOrderGuarded(marked, { target: draft.target, planId: orderedIn }) : marked;
  const steps = withDatedChecks(guarded, inventory.now, policy?.idleForMs);
  const { blockers = [], confirmations = [], frees: storage = [] } = draft;
  if (blockers.every(({ onlyForRuns }) => onlyForRuns) && lacksTypedName({ steps, confirmations }))
    throw new Error(`${request.playbook} would destroy data with no typed name.`);

  const targets = [draft.target, ...steps.map((step) => step.target)];
  const identities = [...new Set(targets.map(({ source }) => source))].flatMap((source) => {
    const identity = inventory.source(source)?.identity;
    const namespaces = targets.flatMap((target) => (target.source === source ? target.namespace : []));
    return identity ? [[source, identityIn(identity, namespaces)] as const] : [];
  });
  const locks = uniqueRefs([
    ...(draft.locks ?? []),
    ...steps.flatMap(({ target, act }) => (act ? [target, act.target] : target)),
  ]);
  return storable<Plan>({
    id,
    format: PLAN_FORMAT,
    playbook: request.playbook,
    options: request.options ?? {},
    createdAt: inventory.now,
    warnings: [],
    choices: [],
    tables: [],
    followUps: [],
    ...draft,
    frees: sumOfStorage(storage),
    storage,
    policy,
    continues: request.stopped?.history?.runId,
    steps,
    confirmations,
    blockers: steps.length === 0 && blockers.length === 0 ? [{ message: "There is nothing to do." }] : blockers,
    identities: Object.fromEntries(identities),
    locks,
    volumes: [
      ...withOwners(volumesNamedBy(locks, inventory), inventory),
      ...leaksNamedBy(
        steps.map(({ target }) => target),
        inventory,
      ),
    ],
  });
}
