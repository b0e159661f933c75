import { capacityOfClaims } from "@/server/inventory/chains/capacity";
import type { Inventory } from "@/server/inventory/inventory";
import { workloadOf } from "@/server/inventory/owners";
import type { Evidence, Finding } from "@/server/model/finding";
import { Claims } from "@/server/model/kubernetes/storage";
import { addUnder, uniqueBy } from "@/server/model/lists";
import { describeRef, kindId, qualifiedName, refKey, uniqueRefs, type Ref } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";

/** A thousand pods can each quote an error of their own. */
const MOST_EVIDENCE = 20;

/** "pod", or "workload" where they are not all of one kind. */
function nounFor(subjects: readonly Ref[]): string {
  const [kind, other] = new Set(subjects.map((subject) => subject.kind));
  if (kind === undefined || other !== undefined) return "workload";
  return kind === "Pod" ? "pod" : kind;
}

function longestWaitingFirst(a: Finding, b: Finding): number {
  return (a.since ?? 0) - (b.since ?? 0) || (qualifiedName(a.subject) < qualifiedName(b.subject) ? -1 : 1);
}

function whoWaits(subjects: readonly Ref[], inventory: Inventory): Evidence[] {
  const byWorkload = new Map<string, Ref[]>();
  for (const subject of subjects) addUnder(byWorkload, describeRef(workloadOf(subject, inventory)), subject);
  const named = [...byWorkload].map(([name, own]) => (own.length > 1 ? `${name} (${count(own.length, "pod")})` : name));
  return [{ text: `It affects ${listOf(named, 10)}.` }];
}

/** A claim that several of the pods mount counts once. */
function bytesOf(related: readonly Ref[], volumeIds: ReadonlySet<string>, inventory: Inventory): number | null {
  const claims = related.filter((ref) => kindId(ref) === Claims.id && volumeIds.has(refKey(ref)));
  const facts = claims.flatMap((ref) => inventory.optional(() => inventory.resolve(ref, Claims)) ?? []);
  return capacityOfClaims(facts, inventory);
}

function merged(first: Finding, all: readonly Finding[], inventory: Inventory): Finding {
  const subjects = all.map(({ subject }) => subject);
  const related = uniqueRefs([...subjects.slice(1), ...all.flatMap((each) => each.related)]);
  const volumeIds = new Set(all.flatMap((each) => each.volumeIds));
  const evidence = uniqueBy(
    all.flatMap((each) => each.evidence),
    ({ text }) => text,
  );
  const owners = [...new Set(all.map(({ owner }) => owner ?? null))];
  const lead = `${count(all.length, nounFor(subjects))} cannot start.`;
  const why = first.cause?.textForMany ?? first.cause?.text;
  return {
    ...first,
    ...(owners.length > 1 && { owner: undefined, owners }),
    consequence: `${lead} ${first.cause?.brief ?? why}`,
    summary: `${lead} ${why}`,
    subjects,
    related,
    evidence: [
      ...whoWaits(subjects, inventory),
      ...evidence.slice(0, MOST_EVIDENCE),
      ...(evidence.length > MOST_EVIDENCE
        ? [{ text: "For the evidence on any other pod, open its volume, or run unberth why." }]
        : []),
    ],
    volumeIds: [...volumeIds],
    bytes: bytesOf(related, volumeIds, inventory),
  };
}

/**
 * One finding for each cause, in the place of the first that has it. Its id is the cause's, so that it stays the same
 * finding while pods come and go. Merge after choosing what a person may see, since a cause can span namespaces.
 */
export function mergeByCause(findings: readonly Finding[], inventory: Inventory): Finding[] {
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    const { id, rule, subject, cause } = finding;
    addUnder(groups, cause ? `${rule}:${subject.source}:${cause.id}` : id, finding);
  }
  return [...groups].flatMap(([id, group]) => {
    const [first] = group.sort(longestWaitingFirst);
    if (!first?.cause) return group;
    return { ...(group.length > 1 ? merged(first, group, inventory) : first), id };
  });
}
