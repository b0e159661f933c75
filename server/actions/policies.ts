"use server";

import type { InputOf } from "@/server/operations";
import { callOperation, type ActionResult } from "./call-operation";

export async function pausePolicy(input: InputOf<"policies.pause">): Promise<ActionResult<"policies.pause">> {
  return callOperation("policies.pause", input);
}

export async function resumePolicy(input: InputOf<"policies.resume">): Promise<ActionResult<"policies.resume">> {
  return callOperation("policies.resume", input);
}
