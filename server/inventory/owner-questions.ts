import { defineTopic } from "@/server/model/notes";
import type { Answer, Asked, OwnerStanding } from "@/server/model/owner";
import type { Holder, Usage, Volume } from "@/server/model/volume";
import { MINUTE } from "@/server/model/words";
import { historyOf } from "./disks/history";
import type { Inventory } from "./inventory";
import { changeSinceAsked, type AskedAbout } from "./since-asked";

export const OWNER_KEEP_HOLDER = "owner-keep";

export function ownerKeepIn(usage: Usage): Holder | undefined {
  return usage.state === "held" ? usage.holders.find(({ id }) => id === OWNER_KEEP_HOLDER) : undefined;
}

export type Kept = Asked & { answer: Extract<Answer, { choice: "keep" }> };

export interface QuestionNote extends Asked {
  place: string;
  was?: AskedAbout;
  /** A Keep that stood when this question was asked. Only an answer or its own date ends it. */
  earlierKeep?: QuestionNote;
}

/**
 * The latest question about a volume, under the UID of each of its links, so that it outlasts any of them. Written in
 * the same transaction as the question, so that rules and checks can read it.
 */
export const OwnerQuestions = defineTopic<QuestionNote>("owner-question");

/** One note, under `AWAKE`: when Unberth was last known to be taking answers. */
export const AnswerClock = defineTopic<number>("answer-clock");
export const AWAKE = "awake";
/** A restart is no outage. */
export const LONGEST_ABSENCE_MS = 5 * MINUTE;

export type ReadNote = (key: string) => QuestionNote | undefined;

/** The UIDs of its links, top first, then of the links that it has lost. */
export function questionKeys({ head, pv, backend, disks }: Volume, inventory: Inventory): string[] {
  const lost = pv ? pv.spec.claimRef?.uid : disks[0] && historyOf(disks[0], inventory)?.pv?.uid;
  const keys = [head.uid, pv?.uid, backend?.uid, ...disks.map(({ uid }) => uid), lost];
  return [...new Set(keys.filter((key) => key !== undefined))];
}

function hasPassed(time: number, inventory: Inventory): boolean {
  // A span of zero counts as passed whatever the time.
  return inventory.isOlderThan(time - 1, 1);
}

function notesOn(volume: Volume, inventory: Inventory, read?: ReadNote): QuestionNote[] {
  return questionKeys(volume, inventory).flatMap(
    (key) => (read ? read(key) : inventory.recall(OwnerQuestions, key)) ?? [],
  );
}

export function keepAmong(notes: readonly QuestionNote[], inventory: Inventory): (QuestionNote & Kept) | undefined {
  return notes
    .map((note) => (note.answer ? note : note.earlierKeep))
    .find((note): note is QuestionNote & Kept => {
      const answer = note?.answer;
      return answer?.choice === "keep" && (answer.until === null || !hasPassed(answer.until, inventory));
    });
}

/** The Keep that holds a volume now, on any of its links. `read` stands in for this process's notes. */
export function keepOf(volume: Volume, inventory: Inventory, read?: ReadNote): (QuestionNote & Kept) | undefined {
  return keepAmong(notesOn(volume, inventory, read), inventory);
}

export function latestQuestionOn(volume: Volume, inventory: Inventory, read?: ReadNote): QuestionNote | undefined {
  return notesOn(volume, inventory, read)[0];
}

/** A deadline that fell in an outage is about to be moved, so it has not passed. */
function isPastDeadline(deadline: number, inventory: Inventory): boolean {
  if (!hasPassed(deadline, inventory)) return false;
  return (inventory.recall(AnswerClock, AWAKE) ?? Infinity) > deadline - LONGEST_ABSENCE_MS;
}

function withoutInternals({ place: _place, was: _was, earlierKeep: _keep, ...asked }: QuestionNote): Asked {
  return asked;
}

export function standingOf(volume: Volume, inventory: Inventory, read?: ReadNote): OwnerStanding {
  const kept = keepOf(volume, inventory, read);
  if (kept) return { state: "kept", asked: withoutInternals(kept) };
  const note = latestQuestionOn(volume, inventory, read);
  if (!note) return { state: "not-asked" };
  const asked = withoutInternals(note);
  if (note.answer?.choice === "keep" || changeSinceAsked(note, volume, inventory)) return { state: "lapsed", asked };
  if (note.answer) return { state: "released", asked };
  if (note.deadline === null) return { state: "undelivered", asked };
  if (!isPastDeadline(note.deadline, inventory)) return { state: "waiting", asked };
  // Whoever has said Keep has no cause to answer again, so their silence says nothing of the time after it.
  // Nor does that of an owner who was told that nothing would follow.
  return { state: (note.earlierKeep ?? note.nothingFollows) ? "lapsed" : "silent", asked };
}
