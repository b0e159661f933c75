import type { Policy, PolicyPause } from "@/server/model/policy";
import type { Ref } from "@/server/model/ref";
import type { Sum } from "@/server/views/tally";

export const POLICY_LISTS = ["planned", "skipped", "quarantined"] as const;
export type PolicyList = (typeof POLICY_LISTS)[number];

export interface PolicyRow {
  volumeId: string;
  /** Its claim, present or past, else its top link. */
  ref: Ref;
  cluster: string | null;
  owner: string | null;
  bytes: number | null;
  monthlyCost: number | null;
  idleSince: number | null;
  /** What the policy does next or, in preview, would do. */
  next: "notify" | "quarantine" | "purge" | "skip";
  /** When. Null where that waits for something other than time. For a skip, when it is looked at again. */
  at: number | null;
  /** Why it is skipped, or what it waits for. */
  why: string | null;
  /** Whether its purge has a safety copy. Absent where there is no purge, or no plan has been tried yet. */
  safetyCopy?: boolean;
  questionId?: string;
  runId?: string;
}

/** One policy, with only the volumes, and the patterns of its `match`, that the caller may see. */
export interface PolicyView extends Policy {
  paused: Omit<PolicyPause, "place"> | null;
  /** What holds all its work back just now, such as a freeze. */
  heldBack: string | null;
  /** Why the caller may not pause or resume it. */
  cannotControl: string | null;
  /** Set when it may reach volumes that the caller cannot see. */
  partial: boolean;
  /** What is amiss in its setup. */
  warnings: string[];
  /** Counts against `maxPerDay`. */
  doneToday: number;
  lastLookAt: number | null;
  /** The orphans that it matches now. */
  matches: Sum;
  /** How many it matches in every cluster, whatever the page is narrowed to. Resuming it starts work on them all. */
  matchesInAll: number;
  /** What it would do now, if it were enforcing and nothing paused it or held it back. */
  due: { notify: number; quarantine: number; purge: number };
  /** The size of each list that `policies.rows` gives. */
  counts: Record<PolicyList, number>;
  /** The first rows of each. */
  rows: Record<PolicyList, PolicyRow[]>;
  /** What it has put in the recycle bin, and is still there. */
  inBin: Sum;
  /** What its purges have freed. */
  saved: Sum;
}
