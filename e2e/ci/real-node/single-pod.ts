import { expect, test } from "vitest";
import type { RealNode } from "@/e2e/support/real-node";
import { pod } from "@/lab";
import { productForFile } from "@/testing/product";

export default function (node: RealNode) {
  const product = productForFile(node);

  test("a second pod on a ReadWriteOncePod claim is told which pod has it, and starts once that has gone", async () => {
    await node.addNamespace("single");
    await node.addVolume("single/data", { size: "16Mi", accessMode: "ReadWriteOncePod" });
    await node.kube.apply(pod("single/first", { claims: ["data"] }));
    await node.untilReady("single/first");
    await node.kube.apply(pod("single/second", { claims: ["data"] }));

    expect(await product.untilFinding({ key: "single/second", rule: "unschedulable-pod" })).toMatchObject({
      summary: "Pod single/second cannot start. PVC data is ReadWriteOncePod, and pod first has it.",
      nextStep: "Stop pod first, or give each pod a PVC of its own.",
    });

    await node.kube.remove("Pod", "single/first");
    await node.untilReady("single/second");
    await product.untilNoFinding({ key: "single/second" });
  });
}
