import { defineTopic } from "@/server/model/notes";
import type { Asked, OwnerStanding } from "@/server/model/owner";
import type { Volume } from "@/server/model/volume";
import type { Inventory } from "./inventory";
import { lastSeenKey } from "./last-seen";

/** By `lastSeenKey`. Written in the same transaction as the question, so that rules and checks can read it. */
export const OwnerQuestions = defineTopic<Asked>("owner-question");

export function standingOf(volume: Volume, inventory: Inventory): OwnerStanding {
  // TODO(questions): lapsing
  const asked = inventory.recall(OwnerQuestions, lastSeenKey(volume));
  if (!asked) return { state: "not-asked" };
  if (asked.answer) return { state: asked.answer.choice === "keep" ? "kept" : "released", asked };
  if (asked.deadline === null) return { state: "undelivered", asked };
  return { state: inventory.isOlderThan(asked.deadline, 0) ? "silent" : "waiting", asked };
}
