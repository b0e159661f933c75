import { describe, expect, test } from "vitest";
import { outline, staged, uncertain } from "@/testing/class-change";
import { ABC, type ClassFields } from "@/testing/class-states";
import { ago, withFields } from "@/testing/world";

describe("a request that no resizer had begun on", () => {
  const unstarted = { spec: "c", current: "b" };

  test.each(["rollback", "change"] as const)("is withdrawn by a %s, and a copy is offered", (way) => {
    const stage = staged(unstarted);
    const { steps, followUps } = stage[way]({ to: "b" });
    stage.become({ spec: "b", current: "b" });
    expect(stage.world.judge(steps.at(-1)!.done)).toEqual({
      state: "met",
      note: expect.stringMatching(/^Withdrawn.*no restore was seen/),
    });
    expect(followUps.map(({ title }) => title)).toEqual(["Restore through a copy of b"]);
    expect(outline(stage.take(followUps[0]))).toEqual(["dry run", "create", "patch b-copy", "follow"]);
  });

  test("needs no copy on 2.x", () => {
    expect(staged({ ...unstarted, answer: "Internal" }).rollback().followUps).toEqual([]);
  });

  test("is restored if it was seen to land and be undone during the run", () => {
    const { world, become, rollback } = staged(unstarted);
    const { done } = rollback().steps.at(-1)!;
    world.now += 1000;
    become({ spec: "b", current: "c" });
    become({ spec: "b", current: "b" });
    expect(world.judge(done).note).toMatch(/^Restored.*c was applied first/);
    world.now += 1000;
    become(unstarted);
    const again = rollback().steps.at(-1)!;
    become({ spec: "b", current: "b" });
    expect(world.judge(again.done).note).toMatch(/^Withdrawn/);
  });
});

describe("once the failed class has landed first", () => {
  const stalled = { spec: "a", current: "b" };
  const restoring = { ...stalled, target: "a", state: "InProgress", answer: "running" } as const;

  function landed(fields: ClassFields) {
    const stage = staged(uncertain);
    stage.become({ ...uncertain, spec: "a" });
    stage.become(fields);
    stage.world.now += 6 * 60_000;
    return stage;
  }

  test.each<[ClassFields, string[]]>([
    [restoring, []],
    [{ ...restoring, generation: "v1" }, []],
    [stalled, ["Restore through a copy of a"]],
  ])("the rollback is followed from %j", (fields, more) => {
    const { world, become, remedies, rollback, take } = landed(fields);
    const offered = remedies();
    expect(offered.map(({ title }) => title)).toEqual([
      "Follow the rollback to a",
      ...more,
      "Stay on b",
      "Change to another VolumeAttributesClass",
    ]);
    expect([outline(rollback()), outline(take(offered[0]))]).toEqual([["follow"], ["follow"]]);
    expect(outline(take(offered.at(-2)))).toEqual(["dry run", "patch b", "follow"]);
    const [{ done }] = rollback().steps;
    expect(world.judge(done).state).toBe("pending");
    become({ spec: "a", current: "a" });
    expect(world.judge(done)).toEqual({ state: "met", note: expect.stringMatching(/^Restored.*b was applied first/) });
  });

  test("a copy of the old class wakes a resizer that missed the request", () => {
    const { remedies, take } = landed(stalled);
    expect(outline(take(remedies()[1]))).toEqual(["dry run", "create", "patch a-copy", "follow"]);
  });

  test("the old class is released for its delete by staying", () => {
    const { world } = landed(restoring);
    world.put(withFields(ABC[0], { metadata: { deletionTimestamp: ago(30) } }));
    expect(world.plan("unblock-delete", ABC[0]).blockers[0].remedy).toMatchObject({ options: { to: "b" } });
  });

  test("but not when the claim had settled on it", () => {
    const { become, rollback } = staged({ spec: "a", current: "a" });
    become({ spec: "b", current: "b" });
    become(restoring);
    expect(outline(rollback())).toContain("patch b");
  });
});
