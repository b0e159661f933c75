import type { Fact } from "@/server/model/fact";
import type { Ref } from "@/server/model/ref";
import type { RecordedManifest } from "@/server/model/timeline";
import type { ReadScope } from "./scope";

/** A stretch of time in which this process has read the same scope of one source, without a break. */
export interface Watch {
  scope: ReadScope;
  since: number;
  /** When a list last changed its facts, if that was after it began and before they were compared. */
  listedAt?: number;
  /** Whether it is stored as a watch period. */
  isPeriod: boolean;
  /** How far its facts have been compared with the records. */
  stage: "waiting" | "comparing" | "current";
  endedAt?: number;
}

/** When a change was seen, and how to tell whether another replica has recorded a later one. */
export interface Timing {
  at: number;
  /** Its resourceVersion, where it has one. */
  version?: number;
  /** It is certain to show all that had happened by this time. */
  asOf: number;
  /** Set if it was not seen as it happened. It may then be as old as this, or as the end of the last watch period. */
  missedSince?: number;
  /** Set if it comes of comparing lists. It then counts only if this watch was still going on afterwards. */
  watch?: Watch;
}

/** A link as it was at one moment. */
export interface Seen extends Timing {
  type: "seen";
  fact: Fact;
  place: string | null;
  /** It was not there a moment before. */
  isNew?: boolean;
}

export interface Gone extends Timing {
  type: "gone";
  uid: string;
  /** As it last was, if this process knew it. */
  fact?: Fact;
  manifest?: RecordedManifest;
}

/** Who has a link mounted or attached. */
export interface Used extends Timing {
  type: "used";
  uid: string;
  users: Ref[];
  /** Who had it before, in case that is not on record yet. */
  were?: Ref[];
  /** The pod that was the last to let go. */
  left?: Ref;
}

/** The owner of the volume that a link is in. */
export interface Owned {
  type: "owned";
  uid: string;
  owner: string | null;
}

/** What waits in memory to be compared with a volume's record. */
export type Change = Seen | Gone | Used | Owned;

export function uidOf(change: Change): string {
  return change.type === "seen" ? change.fact.uid : change.uid;
}

export function versionOf(resourceVersion: string | undefined): number | undefined {
  return Number(resourceVersion) || undefined;
}
