import { useOperation, type ReadState } from "@/components/data/hooks";
import { SECOND } from "@/server/model/words";
import type { InputOf, OutputOf } from "@/server/operations";

/** Each of these goes over every orphan, so a change to a volume waits for the next poll. */
export function usePolicyRead<Name extends "policies.list" | "policies.get" | "policies.rows">(
  name: Name,
  input: InputOf<Name>,
): ReadState<OutputOf<Name>> {
  return useOperation(name, input, { topics: ["policies", "questions", "runs", "settings"], everyMs: 5 * SECOND });
}
