import { randomUUID } from "node:crypto";
import type { AssessedVolume } from "@/server/findings/evaluate";
import type { Inventory } from "@/server/inventory/inventory";
import { lastSeenKey, lastSeenOf } from "@/server/inventory/last-seen";
import {
  latestQuestionOn,
  OwnerQuestions,
  questionKeys,
  standingOf,
  type ReadNote,
} from "@/server/inventory/owner-questions";
import { changeSinceAsked } from "@/server/inventory/since-asked";
import { addUnder, uniqueBy } from "@/server/model/lists";
import type { Policy } from "@/server/model/policy";
import { storableText, type Db } from "@/server/store/connection";
import { readNotes } from "@/server/store/note-store";
import { afterwardsOf } from "./message";
import { largestFirst, type Item, type Question } from "./question";
import type { QuestionServices } from "./services";
import { itemOf } from "./shown";

export interface Asking {
  volumes: readonly AssessedVolume[];
  /** As the audit trail shows it. */
  askedBy: string;
  answerWithinMs: number;
  note?: string;
  /** The message then says what this policy will do after the deadline. */
  policy?: Policy;
  /** The ids of the volumes that the policy may ask about a second time. */
  again?: ReadonlySet<string>;
}

export interface Draft {
  questions: Question[];
  skipped: { volumeId: string; why: string }[];
  /** The notes as the database has them. */
  read: ReadNote;
}

function whyNotAsk(
  assessed: AssessedVolume,
  { policy, again }: Asking,
  inventory: Inventory,
  read: ReadNote,
  now: number,
): string | null {
  const { volume, usage, unreadUse, owner } = assessed;
  if (!inventory.source(volume.head.source)?.live) return "It comes from an export, which no answer could follow.";
  if (!owner) return "It has no owner.";
  // A node reclaim or a teardown destroys volumes that are in use, and would otherwise never get its release.
  if (usage.state === "in-use" && (policy || !inventory.settings.owners.requireRelease)) return "It is in use.";
  if (unreadUse) return "It may be in use: what would show that could not be read.";
  const latest = latestQuestionOn(volume, inventory, read);
  const isOpen = latest && !latest.answer && (latest.deadline ?? Infinity) > now;
  if (isOpen && !changeSinceAsked(latest, volume, inventory)) return "Its owner has an open question about it.";
  const { state } = standingOf(volume, inventory, read);
  // A new question would take the place of the release.
  if (!policy) return state === "released" ? "Its owner has released it already." : null;
  if (state === "kept") return "Its owner keeps it.";
  if (again?.has(volume.id)) return null;
  const isRepeat =
    latest?.policyHash === policy.hash &&
    !changeSinceAsked(latest, volume, inventory) &&
    (latest.nothingFollows ? (lastSeenOf(volume, inventory)?.wantedUntil ?? 0) <= latest.askedAt : state !== "lapsed");
  return isRepeat ? "This policy has already asked about it." : null;
}

/** Who would be asked what. It writes nothing, so a preview and the act itself are the same code. */
export async function draftQuestions(
  { config, inventoryService }: Pick<QuestionServices, "config" | "inventoryService">,
  { db, now }: { db: Db; now: number },
  asking: Asking,
): Promise<Draft> {
  const inventory = inventoryService.inventory();
  const volumes = uniqueBy(asking.volumes, ({ volume }) => lastSeenKey(volume));
  const keys = volumes.flatMap(({ volume }) => questionKeys(volume, inventory));
  const notes = await readNotes(db, OwnerQuestions, keys);
  const read: ReadNote = (key) => notes.get(key);
  const [byOwner, skipped]: [Map<string, Item[]>, Draft["skipped"]] = [new Map(), []];
  for (const assessed of volumes) {
    const why = whyNotAsk(assessed, asking, inventory, read, now);
    if (why) skipped.push({ volumeId: assessed.volume.id, why });
    else addUnder(byOwner, assessed.owner?.name ?? "", itemOf(assessed, inventory, read));
  }
  const { askedBy, answerWithinMs, note, policy } = asking;
  const questions = Array.from(byOwner, ([owner, items]) => ({
    id: randomUUID(),
    owner: storableText(owner),
    askedAt: now,
    askedBy: storableText(askedBy),
    policy: policy?.name ?? null,
    policyHash: policy?.hash ?? null,
    policyAction: policy?.action ?? null,
    afterwards: afterwardsOf(policy, config),
    note: note ? storableText(note) : null,
    answerWithin: answerWithinMs,
    deliveredAt: null,
    deadline: null,
    withdrawnBy: null,
    closedAt: null,
    items: items.sort(largestFirst),
  }));
  return { questions, skipped, read };
}
