import type { Disk } from "@/server/model/cloud";
import type { Fact } from "@/server/model/fact";
import { timeOf } from "@/server/model/kubernetes/object";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import { QUARANTINE_ANNOTATION, QUARANTINE_TAG } from "@/server/model/marks";
import { defineTopic } from "@/server/model/notes";
import type { PolicyTerms } from "@/server/model/policy";
import type { Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { SECOND } from "@/server/model/words";

/** The id of the holder that a quarantine is, which purging early overrules. */
export const QUARANTINE_HOLDER = "quarantine";

export interface Quarantine {
  /** The PV or the disk that carries the mark. */
  marked: Fact;
  /** Null when the mark cannot be read, which holds the volume until a person decides. */
  until: number | null;
}

/** A person's consent to purge. It is kept in our own notes, so that no label can stand in for it. */
export interface PurgeOrder {
  target: Ref;
  at: number;
  until: number;
  claimUid: string | null;
  /** True when they were promised one, and then there is no purge without it. */
  safetyCopy: boolean;
  /** The plan that gave the order. The purge reaches no further than whoever applied it. */
  planId: string;
  /** The size that they were shown. This and the rest are absent from an order of the first release. */
  bytes?: number | null;
  /** The holders that they set aside, by id and by what each id stood for, and why. */
  overruled?: string[];
  shown?: string[];
  overruleReason?: string;
  /** The UID of a later claim of the same name that they were asked about. */
  returnedUid?: string;
  /** Set when a standing policy gave the order, and no person. */
  policy?: PolicyTerms;
  /** With `policy`: the rules that called it an orphan, and since when it was known to be idle. */
  grounds?: { rules: string[]; idleSince: number };
  /** With `policy`: the safety copy, where it had to be taken while there was still a claim. */
  snapshot?: Ref;
  /** With `policy`: the purge's run, once it has one. */
  runId?: string;
  /** With `policy`: why it has not run though the quarantine has ended. `detail` may name other namespaces. */
  waiting?: { why: string; detail?: string };
  /** Why it no longer runs by itself. */
  stopped?: string;
}

/** By the UID of what is marked. */
export const PurgeOrders = defineTopic<PurgeOrder>("purge-order");

/** By the UID of what is marked: the policy that put it in the bin, until that time. */
export const PolicyQuarantines = defineTopic<{ place: string; policy: string; until: number }>("policy-quarantine");

function untilOnPv(pv: PersistentVolume): Quarantine | undefined {
  const text = pv.annotations[QUARANTINE_ANNOTATION];
  return text === undefined ? undefined : { marked: pv, until: timeOf(text) };
}

function untilOnDisk(disk: Disk): Quarantine | undefined {
  const text = disk.tags?.[QUARANTINE_TAG];
  return text === undefined
    ? undefined
    : { marked: disk, until: /^\d{1,11}$/.test(text) ? Number(text) * SECOND : null };
}

/** The mark on a volume, expired or not. One that has a claim is not in the bin, whatever its PV says. */
export function quarantineOf({ claim, pv, disks }: Volume): Quarantine | undefined {
  if (claim) return undefined;
  return pv ? untilOnPv(pv) : disks[0] && untilOnDisk(disks[0]);
}

export function canQuarantine({ head, pv, disks }: Volume): boolean {
  return pv !== undefined || head === disks[0];
}
