import type { Inventory } from "@/server/inventory/inventory";
import {
  keepAmong,
  OwnerQuestions,
  questionKeys,
  type QuestionNote,
  type ReadNote,
} from "@/server/inventory/owner-questions";
import { addUnder } from "@/server/model/lists";
import { noteOn } from "@/server/model/notes";
import type { Volume } from "@/server/model/volume";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { keysOf } from "./notes";
import { readQuestion, saveItems, type ShownVolume } from "./question";
import type { QuestionServices } from "./services";
import { addLinks, placedKeys } from "./shown";

interface Spread {
  volume: Volume;
  /** The note that holds it. */
  note: QuestionNote;
  /** Its links that have no note. */
  bare: ShownVolume["keys"];
}

function spreadOf(volume: Volume, inventory: Inventory, read: ReadNote): Spread | null {
  const note = questionKeys(volume, inventory)
    .map(read)
    .find((each) => each && keepAmong([each], inventory));
  const bare = note ? placedKeys(volume, inventory, read).filter(([key]) => !read(key)) : [];
  return note && bare.length > 0 ? { volume, note, bare } : null;
}

async function spread(services: QuestionServices, transaction: Transaction, volumes: Volume[]): Promise<void> {
  const inventory = services.inventoryService.inventory();
  const keys = volumes.flatMap((volume) => questionKeys(volume, inventory));
  const notes = await readNotes(transaction.db, OwnerQuestions, keys);
  const read: ReadNote = (key) => notes.get(key);
  const spreads = volumes.flatMap((volume) => spreadOf(volume, inventory, read) ?? []);
  await services.noteStore.writeAllIn(
    transaction,
    spreads.flatMap(({ note, bare }) => bare.map(([key, place]) => noteOn(OwnerQuestions, key, { ...note, place }))),
  );

  // The question learns of the new links too, so that the owner can still release what they hold.
  const byQuestion = new Map<string, Volume[]>();
  for (const { note, volume } of spreads) addUnder(byQuestion, note.questionId, volume);
  for (const [id, kept] of byQuestion) {
    const items = (await readQuestion(transaction.db, id))?.items ?? [];
    const byKey = new Map(items.flatMap((item) => keysOf(item).map((key) => [key, item] as const)));
    const changed = kept.flatMap((volume) => {
      const item = questionKeys(volume, inventory)
        .map((key) => byKey.get(key))
        .find(Boolean);
      if (item) addLinks(item, volume, inventory, read);
      return item ?? [];
    });
    await saveItems(transaction.db, id, [...new Set(changed)]);
  }
}

/**
 * Copies each Keep to the links that its volume has gained, such as a restored claim, or a PV or a disk that was out
 * of sight. It would otherwise end with the last of the links that it was given on.
 */
export async function spreadKeeps(services: QuestionServices): Promise<void> {
  const { inventoryService, store } = services;
  const inventory = inventoryService.inventory();
  if (inventory.recallAll(OwnerQuestions).size === 0) return;
  // This process's notes only pick the volumes to look at. The transaction decides.
  const volumes = inventoryService.findingsCache
    .volumes()
    .map(({ volume }) => volume)
    .filter(({ head }) => inventory.source(head.source)?.live)
    .filter((volume) => spreadOf(volume, inventory, (key) => inventory.recall(OwnerQuestions, key)));
  if (volumes.length > 0) await store.write((transaction) => spread(services, transaction, volumes));
}
