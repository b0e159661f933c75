import { describe, expect, test } from "vitest";
import { actsOf } from "@/testing/cloud-world";
import { cluster, expected, KUBE_SYSTEM, STACK, tags } from "@/testing/teardown";

describe("a teardown", () => {
  test("forecasts each volume, protects the keeper first, and sweeps after the cluster", () => {
    const plan = cluster().world.plan("teardown-cluster", KUBE_SYSTEM);
    expect(plan.blockers).toEqual([]);
    expect(plan.tables[0].rows.map(({ cells }) => [cells[0], cells[3], cells[4]])).toEqual([
      ["a/results", "Destroyed despite Retain, by the janitor", "Kept"],
      ["a/scratch", "Deleted by the janitor, or leaked if that stalls", "Deleted"],
      ["root", "Deleted with its machine, or leaked", "Deleted if it is left"],
    ]);
    expect(actsOf(plan)).toEqual([
      "mark-disk results",
      "patch pv-scratch",
      "delete app",
      "remember scratch",
      "copy-disk scratch",
      "delete scratch",
      "patch pv-scratch",
      `manual magnum-${STACK}`,
      `remember magnum-${STACK}`,
    ]);
    const handOver = plan.steps.findIndex(({ act }) => act?.type === "manual");
    expect(plan.steps[handOver].command).toBe(`openstack coe cluster delete magnum-${STACK}`);
    expect(new Set(plan.steps.slice(handOver).map(({ target }) => target.source))).toEqual(new Set(["cloud"]));
    expect(expected(plan)).toEqual(["lab", "stop 1 pod"]);
  });

  test("says what the janitor does to a keeper and to a root disk", () => {
    const { steps } = cluster().world.plan("teardown-cluster", KUBE_SYSTEM);
    expect(steps.flatMap(({ reason }) => reason.match(/[^.]*janitor[^.]*/) ?? [])).toEqual([
      " On Cinder it is all that stops the janitor",
      " The janitor never deletes those",
    ]);
  });

  test("deletes nothing until the keepers read back, or if a volume has turned up", () => {
    const { world } = cluster();
    const gate = world.plan("teardown-cluster", KUBE_SYSTEM).steps[1].preconditions;
    expect(world.judge(gate).state).toBe("pending");
    world.disk("results", {
      tags: { ...tags, "unberth-keep": "kept from cluster lab", "janitor.capi.azimuth-cloud.com/keep": "true" },
    });
    expect(world.judge(gate).state).toBe("met");
    world.claim("a/late", "late", { tags });
    expect(world.judge(gate).state).toBe("failed");
  });
});
