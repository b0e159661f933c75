import type { Finding } from "@/server/model/finding";
import { capitalize, sentences } from "@/server/model/words";

export type Wording = Pick<Finding, "consequence" | "summary">;

/**
 * Says one thing twice: of "It" for a row, and of `name` for the summary. `predicate` begins with a verb, as in
 * "cannot start. Its disk is gone." Only the summary has the `details`, so names, times and errors go there.
 */
export function saying(name: string, predicate: string, ...details: (string | undefined)[]): Wording {
  return { consequence: `It ${predicate}`, summary: sentences(`${capitalize(name)} ${predicate}`, ...details) };
}
