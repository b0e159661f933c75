import type { Transaction } from "@/server/store/store";
import type { QuestionServices } from "./services";

/** Starts the deadline of the question that a delivered message was about. */
export async function startDeadline(
  _services: Pick<QuestionServices, "audit" | "noteStore">,
  _transaction: Transaction,
  _about: string,
): Promise<void> {
  // TODO(questions)
}
