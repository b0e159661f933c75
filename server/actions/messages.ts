"use server";

import type { InputOf } from "@/server/operations";
import { callOperation, type ActionResult } from "./call-operation";

export async function retryMessages(input: InputOf<"messages.retry">): Promise<ActionResult<"messages.retry">> {
  return callOperation("messages.retry", input);
}
