import type { Remedy } from "./finding";
import type { Json } from "./json";
import { addUnder } from "./lists";
import { isOutOfScope, namesOfUnseen } from "./out-of-sight";
import { kindId, type Ref } from "./ref";
import { listOf } from "./words";

/** An extension with sources of its own adds a key by `declare module`. */
export interface Systems {
  kubernetes: true;
  cloud: true;
}

export type System = keyof Systems;

/** Something that a source reported. Facts are never changed in place. Times are epoch milliseconds. */
export interface Fact extends Ref {
  uid: string;
  createdAt: number | null;
}

/** Comes with a change that a watch delivered. One without it was found by comparing lists, and may be old. */
export interface WatchedChange {
  resourceVersion?: string;
  /** The whole object, with secret values left out. It is worked out only if asked for, and must not be kept. */
  manifest(): Json;
}

/** A type of fact. `T` lets a read of this kind come back typed. */
export interface Kind<T extends Fact = Fact> {
  readonly id: string;
  readonly kind: string;
  readonly group?: string;
  readonly system: System;
  /** In sentences and, for Kubernetes, in URLs: "persistentvolumeclaims". */
  readonly plural: string;
  readonly namespaced: boolean;
  /** Kubernetes only: the API versions that we can read, best first. */
  readonly versions?: readonly string[];
  /** Kubernetes only: the dotted paths to keep beside the metadata. A path goes through lists. */
  readonly keep?: readonly string[];
  /** Kubernetes only: narrows the list and the watch. */
  readonly fieldSelector?: string;
  /** Named in the config, and not one that Unberth knows. */
  readonly declared?: boolean;
  readonly factType?: T;
}

export function defineKind<T extends Fact>(kind: Omit<Kind<T>, "id" | "factType">): Kind<T> {
  return { ...kind, id: kindId(kind) };
}

/** Why something was not read in full. */
export interface Shortfall {
  /** `out-of-scope` is no fault: the source reads only some namespaces, and this lies beyond them or its rights. */
  state: "syncing" | "forbidden" | "failed" | "partial" | "stale" | "not-exported" | "out-of-scope";
  /** What went wrong, in a sentence. */
  reason: string;
  /** How to supply it, such as the missing permission. */
  fix?: string;
  /** What was forbidden, where rights come by the verb. */
  verb?: string;
}

/** How much of one kind a source has read. A kind that the system does not serve is complete and empty. */
export type Coverage =
  | { state: "complete"; served?: boolean }
  | (Shortfall & {
      /** The namespaces that were read in full all the same. */
      completeIn?: readonly string[];
      /** The namespaces that fall short for a reason of their own. */
      shortIn?: readonly (readonly [namespace: string, Shortfall])[];
    });

export const SYNCING: Coverage = { state: "syncing", reason: "The first read has not finished." };

/** Null if the kind was read in full, or at least in `namespace`. */
export function shortfallOf(coverage: Coverage, namespace?: string): Shortfall | null {
  if (coverage.state === "complete" || (namespace && coverage.completeIn?.includes(namespace))) return null;
  return coverage.shortIn?.find(([name]) => name === namespace)?.[1] ?? coverage;
}

/** A read that we needed and do not have. It proves nothing absent. */
export interface Gap {
  source: string;
  kind: string;
  state: Exclude<Coverage["state"], "complete">;
  reason: string;
  fix?: string;
  /** A clause to follow "It looks unused, but", for more than a kind that was not read. `reason` then stands alone. */
  doubt?: string;
  /** How a person can settle it. */
  remedy?: Remedy;
}

export function describeGap({ source, kind, state, reason, fix, doubt }: Gap): string {
  if (state === "out-of-scope") return `Out of sight in ${source}: ${kind}.`;
  const lead = doubt ? "" : `${kind} in ${source} could not be read in full: `;
  return `${lead}${reason}${fix ? ` ${fix}` : ""}`;
}

/** One gap for each cause, which names its kinds together: an export of two kinds lacks two dozen for one reason. */
export function gapsByCause(gaps: readonly Gap[]): Gap[] {
  const causes = new Map<string, Gap[]>();
  for (const gap of gaps) {
    // Whatever an export lacks, a fuller one supplies.
    const cause = gap.state === "not-exported" || isOutOfScope(gap) ? [gap.state] : [gap.reason, gap.fix];
    addUnder(causes, JSON.stringify([gap.source, gap.doubt, ...cause]), gap);
  }
  return [...causes.values()].flatMap((alike) => {
    const [first, kinds] = [alike[0], alike.map(({ kind }) => kind)];
    return first ? { ...first, kind: isOutOfScope(first) ? namesOfUnseen(kinds) : listOf(kinds) } : [];
  });
}

/** One object by name, or every object of a kind, in one namespace or in all. */
export interface Query {
  source: string;
  kind: Kind;
  namespace?: string;
  name?: string;
}
