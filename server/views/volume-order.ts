import { VERDICTS, type Verdict } from "@/server/model/finding";

export const URGENCY = Object.fromEntries(VERDICTS.map((verdict, rank) => [verdict, rank])) as Record<Verdict, number>;

export function needsAttention(verdict: Verdict): boolean {
  return verdict !== "in-use" && verdict !== "held";
}
