import { kindsToRead } from "@/server/holders/catalog";
import type { Inventory } from "@/server/inventory/inventory";
import { disksFor } from "@/server/inventory/links";
import { parseInput } from "@/server/model/bad-input";
import { Disks, type Disk } from "@/server/model/cloud";
import { describeGap, gapsByCause, type Kind } from "@/server/model/fact";
import { Fault, isFault } from "@/server/model/fault";
import type { JsonObject } from "@/server/model/json";
import { builtInKinds } from "@/server/model/kinds";
import { uniqueBy } from "@/server/model/lists";
import { isOutOfScope } from "@/server/model/out-of-sight";
import type { Blocker } from "@/server/model/plan";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { cloudBlockers } from "./cloud-limits";
import { withClaimNamed } from "./name-claims";
import { unlessOutOfScope } from "./out-of-scope";
import { withReleaseGate } from "./owners/release-gate";
import { refusal, type Playbook, type PlanDraft, type StoppedRun, type UnderPolicy } from "./playbook";
import { recordHazards } from "./record-hazards";

export interface DraftRequest {
  playbook: string;
  target: Ref;
  options?: JsonObject;
  stopped?: StoppedRun;
  policy?: UnderPolicy;
}

/** A volume handle need not spell a disk as its cloud does, since some ignore case. */
function diskSpelled(target: Ref, inventory: Inventory): Disk | undefined {
  const provider = inventory.source(target.source)?.type ?? "";
  const disks = target.kind === Disks.kind ? disksFor(inventory, target, { provider, id: target.name }) : [];
  const [disk, other] = disks.filter(({ source }) => source === target.source);
  return other ? undefined : disk;
}

/** Where groups share a kind's name, it is the one that has the object or, failing that, one that the source serves. */
function kindMeantBy(target: Ref, inventory: Inventory): Kind | undefined {
  const isNamed = ({ kind }: Kind): boolean => kind === target.kind;
  const builtIn = builtInKinds.find(isNamed);
  if (builtIn) return builtIn;
  const kinds = kindsToRead(inventory.registry, inventory.settings).filter(isNamed);
  const source = inventory.at(target);
  return (
    kinds.find((kind) => inventory.optional(() => source.get(kind, target.name, target.namespace))) ??
    kinds.find((kind) => source.serves(kind)) ??
    kinds[0]
  );
}

/** A caller may leave out the API group of a kind that we read. */
export function withGroup(target: Ref, inventory: Inventory): Ref {
  return refOf({ ...target, group: target.group ?? kindMeantBy(target, inventory)?.group });
}

/** Fills in the group and the UID. A target of a kind that we do not read is left to its playbook. */
function completed(target: Ref, inventory: Inventory): Ref {
  if (!inventory.source(target.source)) throw new Fault("not-found", `There is no source "${target.source}".`);
  const ref = withGroup(target, inventory);
  if (!inventory.kindOf(ref)) return ref;
  const fact = inventory.optional(() => inventory.resolve({ ...ref, uid: undefined }) ?? diskSpelled(ref, inventory));
  if (fact && target.uid && fact.uid !== target.uid)
    throw new Fault("stale", `The ${describeRef(ref)} that was asked for is gone. Another object has its name now.`);
  return fact ? refOf(fact) : ref;
}

function unappliable(sources: Iterable<string>, acting: ReadonlySet<string>, inventory: Inventory): Blocker[] {
  return [...new Set(sources)].flatMap((id) => {
    const source = inventory.source(id);
    if (source?.live === false)
      return {
        message: `${id} is an export. A plan made from it can be read and downloaded as a script, but not applied.`,
        onlyForRuns: true,
      };
    return source?.readOnlyReason && acting.has(id) ? { message: `${id} is read-only: ${source.readOnlyReason}` } : [];
  });
}

/** Asks one playbook for its draft, and blocks it on whatever could not be read. */
export function draftPlan(
  playbooks: readonly Playbook[],
  request: DraftRequest,
  planId: string,
  inventory: Inventory,
): PlanDraft & { target: Ref } {
  const playbook = playbooks.find(({ id }) => id === request.playbook);
  if (!playbook)
    throw new Fault(
      "bad-input",
      `There is no playbook "${request.playbook}". There are: ${playbooks.map(({ id }) => id).join(", ")}.`,
    );
  const options = parseInput(playbook.options, request.options ?? {}, `Bad options for ${playbook.id}.`);
  const target = completed(request.target, inventory);

  const { value, gaps, sources } = inventory.probeSources(() => {
    try {
      const { stopped, policy } = request;
      return inventory.withGrace(policy?.terms.idleForMs, () =>
        playbook.plan({ target, options, planId, stopped, policy }, inventory),
      );
    } catch (error) {
      if (isFault(error, "not-found")) return error;
      throw error;
    }
  });
  // "Not found" means nothing when the read was not complete.
  if (value instanceof Error && gaps.length === 0) throw value;
  const drafted = value instanceof Error ? refusal(`Plan for ${describeRef(target)}`) : value;
  const inScope = unlessOutOfScope(drafted, gaps, inventory);
  // Each item of a batch has come through here on its own.
  const draft = playbook.id === "batch" ? inScope : withReleaseGate(inScope, inventory);
  const faults = gaps.filter((gap) => !isOutOfScope(gap));

  const acting = new Set(draft.steps.map((step) => step.target.source));
  const blockers = [
    ...gapsByCause(faults).map((gap) => ({ message: describeGap(gap), remedy: gap.remedy })),
    ...(draft.blockers ?? []),
    ...cloudBlockers(draft, inventory),
    ...recordHazards(draft, inventory),
    ...unappliable([target.source, ...sources, ...acting], acting, inventory),
  ];
  return {
    ...withClaimNamed(draft, target, inventory),
    target,
    // A PV can outlast its disk, and would claim the disk's size a second time.
    frees: draft.frees?.filter(({ links }) => !links.some(({ uid }) => request.stopped?.history?.freed.has(uid))),
    blockers: uniqueBy(blockers, ({ message }) => message),
  };
}
