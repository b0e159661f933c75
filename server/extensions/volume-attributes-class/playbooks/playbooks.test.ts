import { describe, expect, test } from "vitest";
import { classQuota } from "@/lab/resizer/manifests";
import { ABC, classClaim } from "@/testing/class-states";
import { ago, bound, withFields, worldOf } from "@/testing/world";

const [onA, onB] = [
  { spec: "a", current: "a" },
  { spec: "b", current: "b" },
];
const infeasible = { spec: "b", current: "a", target: "b", state: "Infeasible", answer: "InvalidArgument" } as const;
const leftovers = { ...infeasible, spec: "a", generation: "v1" } as const;
const patched = ({ steps }) =>
  steps.flatMap(({ act }) => (act?.type === "patch" && !act.dryRun ? act.target.name : []));
const blocked = ({ blockers }) => blockers.map(({ message }) => message).join(" ");

describe("changing many claims", () => {
  const fleet = () =>
    worldOf([
      ABC,
      ...[1, 2, 3, 4, 10].map((n) => classClaim(`shop/d${n}`, onA)),
      classClaim("shop/busy", { ...infeasible, spec: "c", target: "c" }),
      classClaim("shop/foreign", onA, "other.test"),
      classClaim("other/x", onA),
    ]);
  const options = { from: "a", namespace: "shop", batchSize: 2, canary: "shop/d3" };

  test("takes a canary, then batches, and leaves out what it cannot move", () => {
    const plan = fleet().plan("change-classes", ABC[1], options);
    const order = plan.steps.flatMap((step) => (step.act ? patched({ steps: [step] }) : "wait"));
    expect(order).toEqual(["d3", "wait", "d1", "d2", "wait", "d4", "d10", "wait"]);
    expect(new Set(plan.steps.map(({ lane }) => lane)).size).toBe(1);
    expect(plan.warnings[0]).toContain("shop/busy");
  });

  test("stops once the class is being deleted", () => {
    const world = fleet();
    const acting = world.plan("change-classes", ABC[1], options).steps.filter(({ act }) => act);
    const answers = () => [...new Set(acting.map(({ preconditions }) => world.judge(preconditions).note))];
    expect(answers()).toEqual([undefined]);
    world.put(withFields(ABC[1], { metadata: { deletionTimestamp: ago(0) } }));
    expect(answers()).toEqual(["VolumeAttributesClass b is being deleted."]);
  });

  test("moves nothing until it is told which claims", () => {
    expect(fleet().plan("change-classes", ABC[1]).steps).toEqual([]);
  });

  test("drops the narrower filters when a wider one changes", () => {
    const world = fleet();
    world.put(classClaim("other/e1", { spec: "c", current: "c" })[0]);
    world.put(classClaim("other/e1", { spec: "c", current: "c" })[1]);
    const narrowed = { ...options, claims: ["shop/d1", "shop/d3"] };
    const resetBy = (option) =>
      world.plan("change-classes", ABC[1], narrowed).choices.find((each) => each.option === option)!.resets;
    const after = (option, value) =>
      patched(world.plan("change-classes", ABC[1], { ...narrowed, ...resetBy(option), [option]: value }));
    expect(after("from", "c")).toContain("e1");
    expect(after("namespace", "")).toEqual(expect.arrayContaining(["d1", "d2", "d4"]));
  });

  test("shows a filter that leaves nothing, and says which it is", () => {
    const elsewhere = fleet().plan("change-classes", ABC[1], { from: "a", namespace: "nowhere" });
    expect(blocked(elsewhere)).toBe("No PVC in nowhere has VolumeAttributesClass a.");
    expect(elsewhere.choices[1]).toMatchObject({
      values: expect.arrayContaining([{ value: "nowhere", label: "nowhere", help: "0 PVCs" }]),
    });
    expect(blocked(fleet().plan("change-classes", ABC[1], { from: "a", claims: ["shop/gone"] }))).toContain(
      "None of the PVCs that can move is chosen",
    );
  });

  test("needs quota for all of them together", () => {
    const world = fleet();
    world.put(classQuota("shop/fast", "b", { persistentvolumeclaims: "4" }));
    expect(blocked(world.plan("change-classes", ABC[1], options))).toContain("needs 5 of persistentvolumeclaims");
  });

  test("rolls back the batch that stopped, or every one that began", () => {
    const world = fleet();
    const { steps, followUps } = world.plan("change-classes", ABC[1], options);
    const undo = (index) => world.plan(followUps[index].playbook, followUps[index].target, followUps[index].options);
    expect(blocked(undo(0))).toContain("began no batch");
    for (const { act } of steps.filter((step) => step.act?.type === "remember").slice(0, 2))
      world.store.remember(act as any);
    for (const object of [
      classClaim("shop/d3", onB),
      classClaim("shop/d1", onB),
      classClaim("shop/d2", infeasible),
    ].flat())
      world.put(object);
    expect([patched(undo(0)), patched(undo(1))]).toEqual([
      ["d1", "d2"],
      ["d3", "d1", "d2"],
    ]);
    for (const object of classClaim("shop/d1", { spec: "c", current: "c" })) world.put(object);
    expect(patched(undo(0))).toEqual(["d2"]);
  });
});

test("a class's delete stops a change to it, but no rollback and no plan that warned of it", () => {
  const [settled, failed] = [classClaim("shop/settled", onB), classClaim("shop/failed", infeasible)];
  const world = worldOf([ABC, settled, failed]);
  const change = () => world.plan("change-class", settled[0], { to: "a" });
  const earlier = [change(), world.plan("rollback-class", failed[0])];
  world.put(withFields(ABC[0], { metadata: { deletionTimestamp: ago(0) } }));
  expect([...earlier, change()].map(({ steps }) => world.judge(steps[1].preconditions).state)).toEqual([
    "failed",
    "met",
    "met",
  ]);
});

test("clearing a status takes its own consent, and only a stale one is cleared", () => {
  const [stale, live] = [
    classClaim("shop/stale", leftovers),
    classClaim("shop/live", { ...leftovers, generation: "v2" }),
  ];
  const world = worldOf([ABC, stale, live]);
  expect(world.plan("clear-class-status", stale[0])).toMatchObject({
    confirmations: [{ expected: "clear" }],
    steps: [{ act: { subresource: "status" } }],
  });
  expect(blocked(world.plan("clear-class-status", live[0]))).toContain("not stale");
});

test("unblocking a class clears stale targets, and leaves real holders to their owners", () => {
  const going = withFields(ABC[1], {
    metadata: { deletionTimestamp: ago(30), finalizers: ["kubernetes.io/vac-protection"] },
  });
  const world = worldOf([ABC, going, classClaim("shop/stale", leftovers)]);
  const plan = world.plan("unblock-delete", going);
  expect([patched(plan), plan.blockers, plan.confirmations.length]).toEqual([["stale"], [], 1]);
  for (const object of [classClaim("shop/on-it", onB), classClaim("shop/trying", infeasible)].flat()) world.put(object);
  expect(world.plan("unblock-delete", going).blockers.map(({ remedy }) => remedy?.playbook)).toEqual([
    "change-class",
    "rollback-class",
  ]);
});

describe("a failed expansion", () => {
  function planFor(
    storage: string | undefined,
    options = {},
    { conditions = [] as string[], version = "v1.34.3" } = {},
  ) {
    const [claim, pv] = bound("shop/data");
    const status = {
      capacity: { storage: "10Gi" },
      ...(storage && { allocatedResources: { storage: "100Gi" }, allocatedResourceStatuses: { storage } }),
      conditions: conditions.map((type) => ({ type, status: "True", message: "It failed" })),
    };
    const world = worldOf([withFields(claim, { spec: { resources: { requests: { storage: "100Gi" } } }, status }), pv]);
    world.addSource("lab", "kubernetes", { details: { version } });
    return world.plan("recover-expansion", claim, options);
  }

  test("is lowered to the least that works unless a size is given", () => {
    expect(planFor("ControllerResizeInfeasible").steps[1].act).toMatchObject({ edits: [{ value: "11Gi" }] });
    expect(
      planFor("ControllerResizeInProgress", { size: "20Gi" }, { conditions: ["ControllerResizeError"] }).blockers,
    ).toEqual([]);
  });

  test.each([
    ["10Gi", "must stay above"],
    ["100Gi", "is not lower"],
    ["big", "is not a size"],
  ])("cannot be lowered to %s", (size, why) => {
    expect(blocked(planFor("ControllerResizeInfeasible", { size }))).toContain(why);
  });

  test.each([
    ["20480Mi", "20Gi"],
    ["10.5Gi", "10752Mi"],
    ["20000M", "20G"],
  ])("writes %s as the API server stores it", (size, value) => {
    expect(planFor("ControllerResizeInfeasible", { size }).steps[1].act).toMatchObject({ edits: [{ value }] });
  });

  test("says why where lowering cannot help", () => {
    expect(blocked(planFor("ControllerResizeInProgress"))).toContain("may still grow to it");
    expect(blocked(planFor("NodeResizePending"))).toContain("A pod must mount it");
    expect(blocked(planFor(undefined, {}, { conditions: ["Resizing"], version: "v1.31.2" }))).toContain(
      "does not let a request be lowered",
    );
  });
});
