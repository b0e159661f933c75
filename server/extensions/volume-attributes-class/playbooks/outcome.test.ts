import { describe, expect, test } from "vitest";
import { endingOf } from "@/server/runs/execution/ending";
import { final, infeasible, staged, uncertain } from "@/testing/class-change";
import { type ClassFields } from "@/testing/class-states";

test.each<[string, ClassFields, ClassFields, string, RegExp]>([
  ["the patch alone", infeasible, { ...infeasible, spec: "a" }, "pending", /still names b, which failed/],
  [
    "the patch alone, with no conditions",
    infeasible,
    { ...infeasible, spec: "a", generation: "unknown" },
    "pending",
    /still names/,
  ],
  ["restored", infeasible, { spec: "a", current: "a" }, "met", /^Restored/],
  [
    "cancelled with leftovers",
    infeasible,
    { ...infeasible, spec: "a", generation: "v1" },
    "met",
    /^Cancelled with leftovers.*still names b/,
  ],
  [
    "an open call on 1.x",
    infeasible,
    { ...final, spec: "a", answer: "running", generation: "v1" },
    "retrying",
    /^The resizer is still asking/,
  ],
  [
    "still pinned",
    uncertain,
    { ...uncertain, spec: "a" },
    "retrying",
    /^The resizer is still asking for b.*Unavailable.*Fix/,
  ],
  ["the failed class landing first", uncertain, { spec: "a", current: "b" }, "pending", /applied after all/],
  [
    "the failed class landing for good",
    { ...infeasible, current: null },
    { current: "b" },
    "failed",
    /applied after all/,
  ],
  [
    "a cancel that 2.x has not seen",
    { ...infeasible, current: null },
    { ...infeasible, spec: null, current: null },
    "pending",
    /not yet seen/,
  ],
  [
    "a rollback that fails",
    infeasible,
    { ...final, spec: "a", target: "a" },
    "failed",
    /rollback to a itself failed with Internal/,
  ],
  [
    "a rollback with no answer yet",
    infeasible,
    { ...uncertain, spec: "a", target: "a" },
    "retrying",
    /restoring a.*Unavailable/,
  ],
  [
    "a rollback that was known to fail, and fails again",
    { ...final, spec: "a", target: "a" },
    { ...final, spec: "a", target: "a", minutesAgo: 0 },
    "retrying",
    /itself fails.*Internal: a failed.*Fix/,
  ],
  ["someone else's request", infeasible, { ...infeasible, spec: "c" }, "failed", /since requested c/],
])("the outcome of %s", (_name, before, after, state, note) => {
  const { world, become, rollback } = staged(before);
  const { done } = rollback().steps.at(-1)!;
  become(after);
  const seen = world.judge(done);
  expect([seen.retrying ? "retrying" : seen.state, seen.note]).toEqual([state, expect.stringMatching(note)]);
});

describe("a pinned rollback", () => {
  const pinned = { ...uncertain, spec: "a" };

  test("is followed for days, and its plan says what to do", () => {
    for (const fields of [uncertain, pinned]) {
      const { steps, warnings } = staged(fields).rollback();
      expect(steps.at(-1)).toMatchObject({ deadlineSeconds: 900, retryDeadlineSeconds: 7 * 86_400 });
      expect(warnings[0]).toMatch(
        /Unavailable: b failed.*Fix the cause.*b is applied.*a is restored.*nothing more to press/,
      );
    }
  });

  test("is not given up without a warning", () => {
    const givesUp = (fields, options) =>
      staged(fields).change(options).warnings.join().includes("gives up the rollback");
    expect([givesUp(pinned, { to: "b" }), givesUp(pinned, { to: "c", override: "Needed" })]).toEqual([true, true]);
    expect([givesUp(pinned, { to: "c" }), givesUp(uncertain, { to: "a" })]).toEqual([false, false]);
  });
});

test("a run that ends short of a restore says so, unless a later step put it right", () => {
  function lane(before: ClassFields, after: ClassFields) {
    const { world, become, rollback } = staged(before);
    const { done, target } = rollback().steps.at(-1)!;
    become(after);
    return [{ status: "done" as const, note: world.judge(done).note!, target }];
  }
  const onA = { spec: "a", current: "a" };
  const [restored, left] = [lane(infeasible, onA), lane(infeasible, { ...infeasible, ...onA, generation: "v1" })];
  const messageOf = (...lanes) => endingOf(lanes).message;
  expect([messageOf(restored), messageOf([...left, ...restored])]).toEqual([null, null]);
  expect(endingOf([left])).toEqual({ status: "succeeded", message: expect.stringMatching(/leftovers.*still names b/) });
  expect(messageOf(lane({ spec: "b", current: "a" }, onA))).toContain("no restore was seen");
  expect(messageOf(restored, left)).toMatch(/^Something is left to put right on PVC shop\/data\./);
});
