import { sameJson } from "@/server/model/json";
import type { Choice } from "@/server/model/plan";
import { listOf } from "@/server/model/words";

/** Whether an option that few need has been set to something other than its default. */
export function isChanged({ value, usual }: Choice): boolean {
  return usual !== undefined && !sameJson(value, usual);
}

/** A choice's present value, for the one line that it has while it is folded. */
export function describeValue(choice: Choice): string {
  if (choice.type === "toggle") return choice.value ? "Yes" : "No";
  if (choice.type === "text" || choice.type === "number") return String(choice.value) || "None";
  const labels = [choice.value].flat().map((own) => choice.values.find(({ value }) => value === own)?.label ?? own);
  return listOf(labels, 2) || "None";
}
