import type { Inventory } from "@/server/inventory/inventory";
import { standingOf } from "@/server/inventory/owner-questions";
import type { Asked, OwnerStanding } from "@/server/model/owner";
import type { Volume } from "@/server/model/volume";

/** Where a volume stands with its owner, for its row and its page. */
export interface QuestionBrief extends Pick<Asked, "questionId" | "owner" | "deadline" | "answer"> {
  state: Exclude<OwnerStanding["state"], "not-asked"> | "notified";
}

export function questionBrief(volume: Volume, inventory: Inventory): QuestionBrief | null {
  const standing = standingOf(volume, inventory);
  if (standing.state === "not-asked") return null;
  const { questionId, owner, deadline, answer, nothingFollows } = standing.asked;
  const isNotice = nothingFollows && !answer && deadline !== null;
  return { state: isNotice ? "notified" : standing.state, questionId, owner, deadline, answer };
}
