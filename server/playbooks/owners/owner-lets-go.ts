import { z } from "zod";
import { latestQuestionOn, standingOf } from "@/server/inventory/owner-questions";
import { probeScope } from "@/server/inventory/scope";
import { hasLeaveRunOut } from "@/server/inventory/since-asked";
import { letsGo, type OwnerStanding } from "@/server/model/owner";
import { describeStanding } from "@/server/model/owner-words";
import { describeRef } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { storedRef } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { ownerNameOf, volumeAmong } from "./name-owners";

const args = z.object({
  target: storedRef,
  /** The rest of its chain, by which it is found once the run has removed `target`. */
  links: z.array(storedRef),
  owner: z.string().nullable(),
  /** The question that the plan rests on. */
  questionId: z.string().optional(),
});

/**
 * A run that stops pods or makes a copy leaves signs of use, which would lapse the very answer that it rests on.
 * Use by anyone else is for the step's other checks to find.
 */
function stillLetsGo(standing: OwnerStanding, questionId: string | undefined): boolean {
  if (standing.state !== "lapsed") return letsGo(standing);
  return standing.asked.questionId === questionId && standing.asked.answer?.choice !== "keep";
}

export const ownerLetsGo = defineCheck({
  type: "owner-lets-go",
  args,
  text: ({ target, owner }) =>
    owner === null
      ? `${capitalize(describeRef(target))} has no owner.`
      : `Its owner, ${owner}, has released ${describeRef(target)} or let the deadline pass.`,
  judge({ target, links, owner: planned, questionId }, inventory) {
    if (!inventory.settings.owners.requireRelease) return met();
    const { value: volume } = probeScope(inventory, () => volumeAmong([target, ...links], inventory));
    if (!volume) return met();
    // Taking the label off after the plan was made releases nothing.
    const owner = ownerNameOf(volume, inventory) ?? planned;
    if (owner === null) return met();
    const what = capitalize(describeRef(volume.head));
    if (owner !== planned) return failed(`${what} belongs to ${owner} now.`);
    const standing = standingOf(volume, inventory);
    const question = latestQuestionOn(volume, inventory);
    const isTooOld = standing.state === "lapsed" && question && hasLeaveRunOut(question, inventory);
    return stillLetsGo(standing, questionId) && !isTooOld
      ? met()
      : failed(`${what} belongs to ${owner}, who has not released it. ${describeStanding(standing)}`);
  },
  shell: ({ owner }) => (owner === null ? "true" : null),
});
