import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "@/server/model/words";
import { acceptJump, countMatches, NO_BASELINE } from "./jump";

/** One policy's looks at one source. Each method says whether a look found a jump. */
function policy() {
  let [baseline, now, made] = [NO_BASELINE, 100 * DAY, 0];
  const volumes = { matching: [] as string[], undated: [] as string[] };
  const look = (isRead = true, seenBefore: string[] = []) => {
    // One that is in its first read shows a part of what it has.
    const { matching, undated } = isRead ? volumes : { matching: volumes.matching.slice(0, 20), undated: [] };
    const census = { id: "lab", isRead, matching, unused: [...matching, ...undated] };
    const counted = countMatches(baseline, [census], new Set(seenBefore), now);
    baseline = counted.baseline;
    return counted.jump !== null;
  };
  const add = (count: number, list = volumes.matching) =>
    list.push(...Array.from({ length: count }, () => `v${made++}`));
  return {
    volumes,
    add,
    look,
    resume: () => void (baseline = acceptJump(baseline, new Set(volumes.matching), now)),
    leak: (count: number) => (add(count), look()),
    pass(ms: number, isRead = true) {
      for (const end = now + ms; now < end; look(isRead)) now = Math.min(end, now + 30 * MINUTE);
    },
  };
}

test.each([50, 500])("a backlog of %d is no jump, and does not hide a later one", (size) => {
  const ci = policy();
  expect(ci.leak(size)).toBe(false);
  ci.pass(DAY);
  expect([ci.leak(10), ci.leak(1)]).toEqual([false, true]);
});

test("a backlog whose idle time becomes known all at once is no jump", () => {
  const ci = policy();
  ci.add(200, ci.volumes.undated);
  ci.look();
  ci.pass(6 * HOUR);
  ci.volumes.matching.push(...ci.volumes.undated.splice(0));
  expect(ci.look()).toBe(false);
});

test("a source that was unread comes back with no jump, but a restart hides none", () => {
  const ci = policy();
  ci.add(50);
  expect([ci.look(false), ci.look()]).toEqual([false, false]);
  ci.pass(5 * MINUTE, false);
  expect(ci.look()).toBe(false);
  ci.pass(2 * DAY, false);
  expect(ci.leak(100)).toBe(false);
  ci.pass(5 * MINUTE, false);
  expect(ci.leak(30)).toBe(true);
});

test("50 a day is no jump, for a fortnight", () => {
  const ci = policy();
  ci.look();
  const jumps = Array.from({ length: 700 }, () => (ci.pass(DAY / 50), ci.volumes.matching.splice(0), ci.leak(1)));
  expect(jumps).not.toContain(true);
});

test("a burst is usual once a person has accepted it, and is forgotten in the end", () => {
  const ci = policy();
  ci.look();
  expect(ci.leak(50)).toBe(true);
  ci.pass(HOUR);
  ci.resume();
  expect(ci.leak(30)).toBe(false);
  ci.pass(DAY);
  expect([ci.leak(100), ci.leak(1)]).toEqual([false, true]);
  ci.resume();
  ci.pass(9 * DAY);
  expect(ci.leak(50)).toBe(true);
});

test("bursts that grow day by day are usual", () => {
  const ci = policy();
  ci.look();
  expect([8, 15, 30, 50].map((size) => (ci.pass(DAY), ci.leak(size)))).not.toContain(true);
});

test("an accident that was put right does not hide the next", () => {
  const ci = policy();
  ci.look();
  expect(ci.leak(500)).toBe(true);
  ci.volumes.matching.splice(0);
  ci.pass(HOUR);
  ci.resume();
  ci.pass(DAY);
  expect(ci.leak(11)).toBe(true);
});

test("volumes that were restored are no jump when they match again", () => {
  const ci = policy();
  ci.look();
  ci.add(30);
  expect([ci.look(true, ci.volumes.matching), ci.look()]).toEqual([false, false]);
});
