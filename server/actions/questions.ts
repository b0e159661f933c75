"use server";

import type { InputOf } from "@/server/operations";
import { callOperation, type ActionResult } from "./call-operation";

export async function previewQuestions(
  input: InputOf<"questions.preview">,
): Promise<ActionResult<"questions.preview">> {
  return callOperation("questions.preview", input);
}

export async function askOwners(input: InputOf<"questions.ask">): Promise<ActionResult<"questions.ask">> {
  return callOperation("questions.ask", input);
}

export async function answerQuestion(input: InputOf<"questions.answer">): Promise<ActionResult<"questions.answer">> {
  return callOperation("questions.answer", input);
}

export async function withdrawQuestion(
  input: InputOf<"questions.withdraw">,
): Promise<ActionResult<"questions.withdraw">> {
  return callOperation("questions.withdraw", input);
}
