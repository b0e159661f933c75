import { expect } from "vitest";
import { wordsIn } from "@/server/findings/named-outside";
import type { Finding } from "@/server/model/finding";

/** A row shows it uncut. */
const LONGEST = 110;
const UUID = /[0-9a-f]{8}-[0-9a-f]{4}-/;
const HEDGED = /\b(may|could not|cannot see|probably)\b/;

/** What every finding's consequence must be, to stand in a row beside its subject's name. */
export function expectPlainConsequence({ rule, verdict, subject, consequence }: Finding): void {
  const which = `${rule}: ${consequence}`;
  expect(consequence.length, which).toBeLessThanOrEqual(LONGEST);
  expect(consequence, which).toMatch(/^\S.*\.$/);
  expect(consequence, which).not.toMatch(UUID);
  expect(consequence, which).not.toMatch(/\bidle\b|rpc error|undefined|\bnull\b|\b(claim|class)\b/i);
  expect(consequence, which).not.toContain(`${subject.namespace}/${subject.name}`);
  // A name that is a plain word, such as "data", is in many a sentence.
  if (/[^a-z]/.test(subject.name)) expect([...wordsIn(consequence)], which).not.toContain(subject.name);
  if (verdict !== "unknown") return;
  expect(consequence, which).toMatch(HEDGED);
  expect(consequence, which).not.toMatch(/^Nothing uses|\borphan/);
}
