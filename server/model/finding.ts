import type { PlaybookCall } from "./playbook-id";
import type { Ref } from "./ref";
import type { Idle } from "./volume";

/** Most urgent first. */
export const FINDING_VERDICTS = ["stuck", "at-risk", "orphan", "unknown"] as const;
export const VERDICTS = [...FINDING_VERDICTS, "held", "in-use"] as const;

export type FindingVerdict = (typeof FINDING_VERDICTS)[number];
export type Verdict = (typeof VERDICTS)[number];

export function needsAttention(verdict: Verdict): boolean {
  return verdict !== "in-use" && verdict !== "held";
}

export interface Evidence {
  /** One checked fact, in a sentence. */
  text: string;
  ref?: Ref;
  /** True for something that we could not read or prove. */
  missing?: boolean;
}

export type Remedy = PlaybookCall & {
  target: Ref;
  title: string;
  /** What is lost by taking it, where its title does not say. Such a remedy is never a main button. */
  caution?: string;
};

/** A remedy without its words: all that it takes to ask for the plan. */
export type PlanLink = PlaybookCall & { target: Ref };

/** The one that we recommend, if there is one. */
export function mainRemedy<T extends Remedy>([first]: readonly T[]): T | undefined {
  return first?.caution ? undefined : first;
}

/** Why a pod or a workload cannot start. */
export interface Cause {
  /** One rule's findings in one source that share this are one finding. */
  id: string;
  /** One sentence, said of one pod: "Its disk is in eu-west-1a, and no node is." */
  text: string;
  /** The same, said of several. */
  textForMany?: string;
  /** Stands for both in a `consequence`, where they are long or name a PVC or a path. */
  brief?: string;
}

export interface Finding {
  id: string;
  rule: string;
  /** The rule's name for people: "Released volume". */
  title: string;
  verdict: FindingVerdict;
  subject: Ref;
  /** Where several pods or workloads share its cause: all of them, the subject first. The others are `related` too. */
  subjects?: Ref[];
  /** The rest of the chain, and the blockers. */
  related: Ref[];
  /**
   * What is wrong or will happen, in a sentence or two that stand beside the subject's name. So it has neither that
   * name, nor a generated one, nor the idle time, nor a driver's error.
   */
  consequence: string;
  /** The whole of it, with names, for where it stands alone. */
  summary: string;
  cause?: Cause;
  evidence: Evidence[];
  /** What to do now, where pressing a remedy is not the whole answer. */
  nextStep?: string;
  /** The first is the one that we recommend, unless it has a caution. */
  remedies: Remedy[];
  /** The volumes whose verdict this finding sets. */
  volumeIds: string[];
  bytes: number | null;
  /** An estimate, or null where there is no price. */
  monthlyCost: number | null;
  /** When the condition began, if that is known. */
  since: number | null;
  idle?: Idle;
  /** The name of the owner of its volume, or else of its subject. */
  owner?: string;
  /** In place of `owner`, where `subjects` have different ones. Null stands for those that have none. */
  owners?: (string | null)[];
  /** Findings with one cause in common, such as a deleted cluster, and the remedy for them all. */
  group?: { id: string; title: string; note?: string; remedy?: Remedy };
}
