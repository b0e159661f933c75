import type { Policy, PolicyPause } from "@/server/model/policy";
import type { Ref } from "@/server/model/ref";
import type { Sum } from "@/server/views/tally";

export interface PolicyRow {
  volumeId: string;
  /** Its claim, present or past, else its top link. */
  ref: Ref;
  owner: string | null;
  bytes: number | null;
  monthlyCost: number | null;
  idleSince: number | null;
  /** What the policy does next or, in preview, would do. */
  next: "notify" | "quarantine" | "purge" | "skip";
  /** When. Null where that waits for something other than time. */
  at: number | null;
  /** Why it is skipped, or what it waits for. */
  why: string | null;
  questionId?: string;
  runId?: string;
}

/** One policy, with only the volumes that the caller may see. */
export interface PolicyView extends Policy {
  paused: PolicyPause | null;
  /** What holds all its work back just now, such as a freeze. */
  heldBack: string | null;
  /** Counts against `maxPerDay`. */
  doneToday: number;
  lastLookAt: number | null;
  /** The orphans that it matches now. */
  matches: Sum;
  /** What it would do now. */
  due: { notify: number; quarantine: number; purge: number };
  /** The size of each list that `policies.rows` gives. */
  counts: { planned: number; skipped: number; quarantined: number };
  /** What it has put in the recycle bin, and is still there. */
  inBin: Sum;
  /** What its purges have freed. */
  saved: Sum;
}
