import { VERDICTS, type Verdict } from "@/server/model/finding";

export const URGENCY = Object.fromEntries(VERDICTS.map((verdict, rank) => [verdict, rank])) as Record<Verdict, number>;
