import type { Writers } from "@/server/model/kubernetes/object";
import type { Ref } from "@/server/model/ref";
import type { TimelineEvent } from "@/server/model/timeline";
import { formatBytes, formatNumber } from "@/server/model/words";
import { isClaim, isPv, type Traits } from "./traits";

/** An event that has no volume yet. `at` is the object's own time for it, where it keeps one. */
export type Draft = Omit<TimelineEvent, "id" | "volumeKey" | "at" | "notBefore"> & { at?: number };

/** A link as it is now. */
export interface Link {
  ref: Ref;
  traits: Traits;
  writers: Writers;
  createdAt: number | null;
  phaseSince: number | null;
}

function sizes(from: number, to: number): Pick<Draft, "from" | "to"> {
  const isClear = formatBytes(from) !== formatBytes(to);
  const format = isClear ? formatBytes : (bytes: number) => `${formatNumber(bytes)} B`;
  return { from: format(from), to: format(to) };
}

function bindingEvents(before: Traits, { ref, traits, writers, phaseSince }: Link): Draft[] {
  const { phase, partner } = traits;
  // A claimRef that is edited by hand changes no phase.
  const isNewPhase = phase !== before.phase || traits.phaseSince !== before.phaseSince;
  const told = isNewPhase ? { manager: writers.phase, at: phaseSince ?? undefined } : {};
  if (isClaim(ref)) return phase && !before.phase ? [{ type: "bound", target: ref, other: partner, ...told }] : [];
  // A restore takes the UID out of the claimRef before the phase follows.
  const isOtherClaim = partner?.uid !== undefined && partner.uid !== before.partner?.uid;
  const drafts: Draft[] = [];
  // Several steps may lie between two reads, and the PV has the time and the writer of the last alone.
  if (before.phase === "Bound" && (!phase || (isOtherClaim && before.partner?.uid)))
    drafts.push({ type: "released", target: ref, other: before.partner });
  const isNews = phase !== before.phase || (isOtherClaim && (phase === "Bound" || before.partner?.uid !== undefined));
  if (phase === "Released" && isNews) drafts.push({ type: "released", target: ref, other: partner, ...told });
  if (phase === "Bound" && isNews && partner) drafts.push({ type: "bound", target: partner, other: ref, ...told });
  return drafts;
}

function fieldEvents(before: Traits, { ref: target, traits, writers }: Link): Draft[] {
  const drafts: Draft[] = [];
  for (const [field, type] of [
    ["request", "resize-requested"],
    ["capacity", "resized"],
  ] as const) {
    const [from, to] = [before[field], traits[field]];
    if (from && to && from !== to) drafts.push({ type, target, ...sizes(from, to), manager: writers[field] });
  }
  const note = (
    field: "storageClass" | "requestedClass" | "attributesClass" | "policy" | "diskType",
    what: Pick<Draft, "type" | "classKind">,
  ): void => {
    const [from, to] = [before[field], traits[field]];
    if (from !== to)
      drafts.push({ ...what, target, from, to, manager: field === "diskType" ? undefined : writers[field] });
  };
  note("storageClass", { type: "class-changed", classKind: "StorageClass" });
  note("requestedClass", { type: "class-requested", classKind: "VolumeAttributesClass" });
  // A claim gets its first class as it binds, and a bound PV only follows its claim.
  if ((before.phase === "Bound") === isClaim(target))
    note("attributesClass", { type: "class-changed", classKind: "VolumeAttributesClass" });
  note("diskType", { type: "class-changed", classKind: "disk type" });
  if (isPv(target)) note("policy", { type: "policy-changed" });
  return drafts;
}

/** What happened between two states of a link. With no `before`, it is new. */
export function linkEvents(before: Traits | undefined, link: Link): Draft[] {
  if (before) return [...fieldEvents(before, link), ...bindingEvents(before, link)];
  const { ref, createdAt, writers } = link;
  const created: Draft = { type: "created", target: ref, at: createdAt ?? undefined, manager: writers.accessModes };
  return [created, ...bindingEvents({}, link)];
}

/**
 * A claim is mounted while any pod has it, so only the first to come and the last to go count. `left` is that last one,
 * if it is known. An attachment counts for each node.
 */
export function eventsOfUse(target: Ref, before: readonly Ref[], after: readonly Ref[], left?: Ref): Draft[] {
  if (isClaim(target)) {
    if (Boolean(before[0]) === Boolean(after[0])) return [];
    return [
      after[0] ? { type: "mounted", target, other: after[0] } : { type: "unmounted", target, other: left ?? before[0] },
    ];
  }
  const only = (these: readonly Ref[], others: readonly Ref[]): Ref[] => {
    const names = new Set(others.map(({ name }) => name));
    return these.filter(({ name }) => !names.has(name));
  };
  return [
    ...only(before, after).map((other): Draft => ({ type: "detached", target, other })),
    ...only(after, before).map((other): Draft => ({ type: "attached", target, other })),
  ];
}
