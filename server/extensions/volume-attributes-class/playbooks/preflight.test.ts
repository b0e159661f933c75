import { describe, expect, test } from "vitest";
import { attributesClass, classQuota } from "@/lab/resizer/manifests";
import { AttributesClasses } from "@/server/model/kubernetes/classes";
import { blocked, final, infeasible, staged } from "@/testing/class-change";
import { classClaim } from "@/testing/class-states";
import { withFields } from "@/testing/world";

describe("checks first", () => {
  test("that the claim is Bound to a CSI volume, in a cluster with classes", () => {
    const [claim, pv] = classClaim("shop/data", infeasible);
    const blockerWith = (object) => blocked(staged(infeasible, [object]).rollback());
    expect(blockerWith(withFields(claim, { status: { phase: "Pending" } }))).toContain("only a Bound PVC");
    expect(blockerWith(withFields(pv, { spec: { csi: undefined } }))).toContain("not bound to a CSI volume");
    const { world, rollback } = staged(infeasible);
    world.store.setCoverage("lab", AttributesClasses, { state: "complete", served: false });
    expect(blocked(rollback())).toContain("neither the v1 nor the v1beta1");
  });

  test("that the class exists and is for the volume's driver", () => {
    expect(blocked(staged({ ...infeasible, current: "gone" }).rollback())).toBe(
      "There is no VolumeAttributesClass gone.",
    );
    expect(blocked(staged(infeasible, [attributesClass("a", { x: "1" }, "other.test")]).rollback())).toContain(
      "is for other.test",
    );
    expect(blocked(staged(infeasible, [], { unread: ["VolumeAttributesClass"] }).rollback())).toContain(
      "could not be read",
    );
  });

  test("quota, which only a class that the claim does not name needs room in", () => {
    const full = (name) =>
      withFields(classQuota(`shop/${name}`, name, { "requests.storage": "5Gi" }), {
        status: { used: { "requests.storage": "4.5Gi" } },
      });
    expect(staged(infeasible, [full("a")]).rollback().blockers).toEqual([]);
    expect(blocked(staged({ spec: "b", current: "b" }, [full("a")]).rollback({ to: "a" }))).toContain(
      "needs 1 GiB of requests.storage, and 4.5 GiB of 5 GiB",
    );
  });

  test("keys left behind, one-way changes and dated limits, which only warn", () => {
    expect(staged(infeasible).rollback().warnings.join()).toContain("b sets throughput, and a does not");
    const azure = "disk.csi.azure.com";
    const classes = [
      attributesClass("a", { skuname: "Premium_LRS" }, azure),
      attributesClass("b", { skuName: "PremiumV2_LRS" }, azure),
    ];
    const plan = staged(final, [classes, classClaim("shop/data", final, azure)]).rollback();
    expect([plan.blockers, plan.warnings]).toEqual([
      [],
      [expect.stringContaining("one-way"), expect.stringMatching(/^As of August 2026/)],
    ]);
  });

  test("that the claim is still as it was planned for", () => {
    const { world, become, rollback } = staged(infeasible);
    const [{ preconditions }] = rollback().steps;
    become(final);
    expect(world.judge(preconditions).state).toBe("met");
    become({ spec: "b", current: "b" });
    expect(world.judge(preconditions).state).not.toBe("met");
  });
});
