import type { AssessedVolume } from "@/server/findings/evaluate";
import type { Policy } from "@/server/model/policy";
import type { Transaction } from "@/server/store/store";
import type { QuestionServices } from "./services";

export interface Asking {
  volumes: readonly AssessedVolume[];
  /** As the audit trail shows it. */
  askedBy: string;
  answerWithinMs: number;
  note?: string;
  /** The message then says what this policy will do after the deadline. */
  policy?: Policy;
}

export interface AskResult {
  questions: { id: string; owner: string; volumeIds: string[] }[];
  skipped: { volumeId: string; why: string }[];
}

/** One question and one message for each owner. A volume with an open question is skipped, so replicas ask once. */
export async function askOwners(
  _services: QuestionServices,
  _transaction: Transaction,
  _asking: Asking,
): Promise<AskResult> {
  throw new Error("TODO(questions)");
}
