import { isSearchToCome } from "@/server/holders/search/holders";
import { usageOf } from "@/server/holders/usage";
import { volumesHeadedBy } from "@/server/inventory/chains";
import { monthlyCostOf } from "@/server/inventory/cost";
import { describeByClaim } from "@/server/inventory/describe-volume";
import type { Inventory } from "@/server/inventory/inventory";
import { isLeftToRun } from "@/server/inventory/live-scratch";
import { ownerOfObject } from "@/server/inventory/object-owner";
import { ownerNotes } from "@/server/inventory/remembered-owners";
import { hasUnreadNodes, sayUnreadUse, unreadUseOf } from "@/server/inventory/unread-use";
import { isOnRecord } from "@/server/inventory/visits";
import { readOwner } from "@/server/inventory/volume-owner";
import { describeGap, gapsByCause, type Fact, type Gap } from "@/server/model/fact";
import type { Finding } from "@/server/model/finding";
import { uniqueBy } from "@/server/model/lists";
import type { Note } from "@/server/model/notes";
import { isOutOfScope, namesOfUnseen } from "@/server/model/out-of-sight";
import type { VolumeOwner } from "@/server/model/owner";
import { kindId, refKey, refOf, uniqueRefs } from "@/server/model/ref";
import { chainOf, type Usage, type Volume } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import { isBeyondNamespaces, isObservedElsewhere, servesUnreadNamespace } from "./elsewhere";
import { withHarmlessLead } from "./harmless-lead";
import { rulesIn } from "./index";
import { withWaitingPods } from "./pods/waiting";
import type { Draft, ObjectRule, VolumeRule } from "./rule";

export interface AssessedVolume {
  volume: Volume;
  usage: Usage;
  monthlyCost: number | null;
  owner: VolumeOwner | null;
  /** What hides whether it is in use now. With this it is neither unused nor idle, whatever holds it. */
  unreadUse: Gap | null;
  unreadNodes: boolean;
}

export interface Evaluation {
  volumes: AssessedVolume[];
  findings: Finding[];
  notes: Note[];
}

/** A longer one, such as a list of kinds, does not fit a row. */
const LONGEST_DOUBT = 85;

/** Safety rule 1, for every rule at once. */
function heedGaps(draft: Draft, subject: Fact, gaps: readonly Gap[], assessed?: AssessedVolume): Draft | null {
  if (gaps.length === 0) return draft;
  if (draft.verdict !== "orphan" && draft.verdict !== "unknown") return null;
  // Its answer is moments away, and a finding that came and went would be announced.
  if (gaps.some(isSearchToCome)) return null;
  const missing = gapsByCause(gaps).map((gap) => ({ text: describeGap(gap), missing: true }));
  // No word of the rule's stands then: its idle time and its remedies all suppose that nothing uses the volume.
  if (assessed?.unreadUse)
    return { verdict: "unknown", ...sayUnreadUse(assessed.volume, assessed.unreadUse), evidence: missing };
  if (draft.verdict === "unknown") return { ...draft, evidence: [...missing, ...draft.evidence] };
  const unread = [...new Set(gaps.flatMap((gap) => (gap.doubt || isOutOfScope(gap) ? [] : gap.kind)))];
  const unseen = gaps.filter(isOutOfScope).map(({ kind }) => kind);
  const doubts = [
    ...(unread.length > 0 ? [`${listOf(unread)} could not be read in full`] : []),
    ...gaps.flatMap(({ doubt }) => doubt ?? []),
    ...(unseen.length > 0 ? [`${namesOfUnseen(unseen)} are out of sight`] : []),
  ];
  const summary = `${capitalize(describeByClaim(draft.subject ?? subject))} may still be wanted. It looks unused, but ${doubts.join(", and ")}.`;
  const remedies = gaps.flatMap(({ remedy }) => remedy ?? []);
  const doubt = doubts.find(({ length }) => length <= LONGEST_DOUBT) ?? "not everything that could want it was read";
  const consequence = `It may still be wanted: ${doubt}.`;
  return { ...draft, verdict: "unknown", consequence, summary, evidence: missing, remedies, group: undefined };
}

function toFinding(
  rule: VolumeRule | ObjectRule,
  draft: Draft,
  fact: Fact,
  inventory: Inventory,
  assessed?: AssessedVolume,
): Finding {
  const subject = refOf(draft.subject ?? fact);
  const related = uniqueRefs([...(assessed ? chainOf(assessed.volume) : []), ...(draft.related ?? [])]);
  const { remedies: offered = [], verdict } = draft;
  const { registry } = inventory;
  const owner = assessed ? assessed.owner?.name : inventory.optional(() => ownerOfObject(fact, inventory));
  const remedies = verdict === "unknown" ? withHarmlessLead(offered, assessed?.volume.head ?? fact, registry) : offered;
  return {
    id: `${rule.id}:${subject.source}:${subject.uid ?? subject.name}`,
    rule: rule.id,
    title: rule.title,
    volumeIds: assessed ? [assessed.volume.id] : [],
    bytes: assessed?.volume.bytes ?? null,
    monthlyCost: assessed?.monthlyCost ?? null,
    since: draft.idle?.since ?? null,
    ...(owner && { owner }),
    ...draft,

    subject,
    related: related.filter((ref) => refKey(ref) !== refKey(subject)),
    evidence: draft.evidence.map((item) => (item.ref ? { ...item, ref: refOf(item.ref) } : item)),
    remedies: remedies.map((remedy) => ({ ...remedy, target: refOf(remedy.target) })),
  };
}

/** The volumes that start at a fact, and all that the rules say of them and of it. */
export function evaluate(fact: Fact, inventory: Inventory, before?: Volume): Evaluation {
  const { volumeRules, objectRules, volumeObservers, objectObservers } = rulesIn(inventory.registry);
  const kind = kindId(fact);
  const observed = inventory.source(fact.source)?.live === true && !isObservedElsewhere(fact, inventory);
  const findings: Finding[] = [];
  const notes: Note[] = [];

  const apply = (
    rule: VolumeRule | ObjectRule,
    check: () => Draft | null,
    chainGaps: Gap[],
    assessed?: AssessedVolume,
  ): void => {
    const { value, gaps } = inventory.probe(check);
    // A stuck or at-risk rule reads for itself what it rests on. A claim of disuse rests on the whole chain.
    const disuse = value?.verdict === "orphan" || value?.verdict === "unknown";
    const draft = value && heedGaps(value, fact, disuse ? uniqueGaps([...gaps, ...chainGaps]) : gaps, assessed);
    if (!draft || isLeftToRun(fact, assessed?.volume, inventory)) return;
    const whole = assessed ? withWaitingPods(draft, assessed.volume, inventory.at(fact)) : draft;
    findings.push(toFinding(rule, whole, fact, inventory, assessed));
  };

  const built = inventory.probe(() => volumesHeadedBy(fact, inventory));
  const inScope = built.value.filter((volume) => !isBeyondNamespaces(volume, inventory));
  const volumes = inScope.map((volume): AssessedVolume => {
    const usage = withGaps(usageOf(volume, inventory), built.gaps);
    // Its gaps stay in the probe, since no verdict rests on whose a volume is.
    const owner = inventory.probe(() => readOwner(volume, inventory, usage.state === "held" ? usage.holders : []));
    if (observed) notes.push(...ownerNotes(volume, owner, inventory));
    const assessed = {
      volume,
      usage,
      // The disk under a twin is priced with its own PV.
      monthlyCost: volume.pv && isOnRecord(volume.pv, inventory) ? 0 : monthlyCostOf(volume, inventory),
      owner: owner.value,
      unreadUse: unreadUseOf(volume, usage),
      unreadNodes: hasUnreadNodes(volume, usage, inventory),
    };
    const gaps = usage.state === "unproven" ? usage.gaps : built.gaps;
    for (const rule of volumeRules) apply(rule, () => rule.check(volume, usage, inventory), gaps, assessed);
    if (observed)
      for (const observer of volumeObservers) notes.push(...observer.observe(volume, usage, inventory, before));
    return assessed;
  });

  if (inScope.length === built.value.length && !servesUnreadNamespace(fact, inventory))
    for (const rule of objectRules) if (rule.kind.id === kind) apply(rule, () => rule.check(fact, inventory), []);
  if (observed)
    for (const observer of objectObservers)
      if (observer.kind.id === kind) notes.push(...observer.observe(fact, inventory));
  return { volumes, findings, notes };
}

/** What could not be read while the chain was built counts against its usage too. */
function withGaps(usage: Usage, more: readonly Gap[]): Usage {
  if (usage.state === "in-use" || more.length === 0) return usage;
  if (usage.state === "unwanted") return { state: "unproven", gaps: [...more], idle: usage.idle };
  return { ...usage, gaps: uniqueGaps([...usage.gaps, ...more]) };
}

function uniqueGaps(gaps: Gap[]): Gap[] {
  return uniqueBy(gaps, (gap) => `${gap.source}|${gap.kind}`);
}
