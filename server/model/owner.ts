import type { Ref } from "./ref";

/** The team that a volume belongs to. */
export interface VolumeOwner {
  name: string;
  /** The object whose label, annotation or tag says so. A workload speaks for its pods. Null if it is withheld. */
  from: Ref | null;
  /** Set once that object no longer speaks for the volume, as when its claim is gone. */
  remembered?: true;
}

/** The part of the `owners` config that verdicts and plans depend on. With no key, no volume has an owner. */
export interface OwnerSettings {
  label: string | null;
  annotation: string | null;
  tag: string | null;
  /** Destroying an owned volume needs its owner's release, or a deadline that has passed. */
  requireRelease: boolean;
  /** The owners that have a contact. A cloud may have respelt one of these to make it a legal tag. */
  names?: readonly string[];
}

export function hasOwners({ label, annotation, tag }: OwnerSettings): boolean {
  return (label ?? annotation ?? tag) !== null;
}

export type Answer = { at: number; by: string; recordedByOperator?: true } & (
  { choice: "keep"; reason: string; until: number | null } | { choice: "release"; reason?: string }
);

/** What an owner was asked about one volume, and what came of it. */
export interface Asked {
  questionId: string;
  owner: string;
  askedAt: number;
  askedBy: string;
  /** The policy that asked, if one did. */
  policy?: string;
  policyHash?: string;
  /** Set when the owner was told that nothing follows the deadline. Their silence then permits nothing. */
  nothingFollows?: true;
  /** Null until the message was delivered. */
  deadline: number | null;
  answer: Answer | null;
}

/**
 * Where a volume stands with its owner. A release or a silence is `lapsed` once the volume has been used or has
 * changed hands since the question, and so is a keep whose date has passed.
 */
export type OwnerStanding =
  | { state: "not-asked" }
  | { state: "undelivered" | "waiting" | "kept" | "released" | "silent" | "lapsed"; asked: Asked };

/** Whether the owner has said that the data may go, or has let the deadline pass. */
export function letsGo({ state }: OwnerStanding): boolean {
  return state === "released" || state === "silent";
}
