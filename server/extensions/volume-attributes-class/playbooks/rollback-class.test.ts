import { describe, expect, test } from "vitest";
import { attributesClass } from "@/lab/resizer/manifests";
import { Claims } from "@/server/model/kubernetes/storage";
import { blocked, DATA, final, infeasible, outline, staged, uncertain } from "@/testing/class-change";
import { classClaim, everyState, type ClassFields } from "@/testing/class-states";
import { assess } from "../findings/assess";
import { remedyOf } from "../findings/remedies";

describe("with no options", () => {
  test.each<[string, ClassFields, string[]]>([
    ["a failed change", infeasible, ["dry run", "patch a", "follow"]],
    ["a failed change on 1.x", { ...infeasible, generation: "v1" }, ["dry run", "patch a", "follow"]],
    ["a third class", { ...infeasible, spec: "c" }, ["dry run", "patch a", "follow"]],
    ["a rollback that is under way", { ...uncertain, spec: "a" }, ["follow"]],
    ["leftovers on 1.x", { ...final, spec: "a", generation: "v1" }, ["dry run", "create", "patch a-copy", "follow"]],
    ["no current class", { ...infeasible, current: null }, ["dry run", "patch none", "follow"]],
  ])("%s", (_name, fields, steps) => {
    const plan = staged(fields).rollback();
    expect([outline(plan), plan.blockers, plan.confirmations]).toEqual([steps, [], []]);
  });

  test("a change that succeeded goes back to the remembered class", () => {
    const { become, rollback } = staged({ spec: "a", current: "a" });
    expect(blocked(rollback())).toContain("no earlier VolumeAttributesClass");
    become({ spec: "b", current: "b" });
    expect(outline(rollback())).toEqual(["dry run", "patch a", "follow"]);
    become({ spec: "a", current: "a" });
    become({ spec: "a", current: "c" });
    become({ spec: "a", current: "a" });
    expect(outline(rollback())).toContain("patch b");
  });

  test("unsetting is refused where it would not cancel, or the cluster is too old", () => {
    expect(blocked(staged({ ...final, current: null }).rollback())).toContain("would not stop it");
    const { world, rollback } = staged({ ...infeasible, current: null });
    world.addSource("lab", "kubernetes", { details: { version: "v1.33.4-eks-1" } });
    expect(blocked(rollback())).toContain("Before Kubernetes 1.34");
    expect(outline(rollback({ to: "c" }))).toEqual(["dry run", "patch c", "follow"]);
  });
});

describe("an offer keeps its destination", () => {
  const onA = { spec: "a", current: "a" };

  test("so a rollback to the class that the claim has says that it is there", () => {
    const { become, change, take } = staged({ spec: "c", current: "c" });
    become(onA);
    const [back] = change({ to: "b" }).followUps;
    expect([back.title, outline(take(back))]).toEqual(["Roll back to a", []]);
    expect(blocked(take(back))).toContain("already has a");
    become({ spec: "b", current: "b" });
    become({ spec: "c", current: "c" });
    expect(outline(take(back))).toEqual(["dry run", "patch a", "follow"]);
  });

  test("so unsetting never requests a class", () => {
    const { become, change, take } = staged({});
    const [back] = change({ to: "b" }).followUps;
    become({ ...infeasible, current: null });
    expect(outline(take(back))).toContain("patch none");
    become({ spec: "c", current: "b" });
    expect(blocked(take(back))).toContain("cannot go back to none");
  });

  test("so a copy is of the class that it names, or is refused", () => {
    const { become, rollback, take } = staged({ spec: "c", current: "c" });
    become(onA);
    become({ ...infeasible, generation: "v1" });
    const [copy] = rollback().followUps;
    become(onA);
    expect(outline(take(copy))).toContain("patch a-copy");
    become(infeasible);
    expect(blocked(take(copy))).toContain("needs no copy");
    become({ spec: "b", current: "b" });
    expect(blocked(take(copy))).toContain("The PVC has b");
  });

  test("and a rollback on 1.x can still be switched to a copy", () => {
    const { remedies, take } = staged({ ...infeasible, generation: "v1" });
    const [back] = remedies();
    expect(take(back).choices).toMatchObject([{ option: "copy", value: false }]);
    expect(outline(take({ ...back, options: { ...back.options, copy: true } }))).toContain("patch a-copy");
  });
});

test("every move that is offered, in any state, gives a plan whose first step can start", () => {
  const { world } = staged({}, [attributesClass("fresh", { iops: "1" })]);
  for (const fields of everyState()) {
    for (const object of classClaim("shop/data", fields)) world.put(object);
    const claim = world.inventory().at("lab").get(Claims, "data", "shop")!;
    for (const move of assess(claim, world.inventory()).moves) {
      const { playbook, options } = remedyOf(move, claim);
      const chosen = move.type === "change" && { to: "fresh", override: move.override && "It is needed" };
      const plan = world.plan(playbook, DATA, chosen || options);
      const where = `${move.type} from ${JSON.stringify(fields)}`;
      expect(plan.blockers, where).toEqual([]);
      expect(world.judge(plan.steps[0].preconditions).state, where).toBe("met");
    }
  }
});
