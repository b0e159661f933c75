import { expect, test } from "vitest";
import type { RealNode } from "@/e2e/support/real-node";
import { eventually, pod } from "@/lab";
import { productForFile } from "@/testing/product";

export default function (node: RealNode) {
  const product = productForFile(node, { config: { grace: "3s" } });

  test("a look leaves an orphan as idle as it was, unless it finds that a host path writes to it", async () => {
    await node.addNamespace("idle");
    const { path } = await node.addVolume("idle/data", { size: "16Mi" });
    const claim = product.ref("PersistentVolumeClaim", "idle/data");
    const untilOrphan = () => product.untilFinding({ key: "idle/data", verdict: "orphan" });
    await eventually("its idle time to be known", async () => (await untilOrphan()).idle?.known);
    const { idle } = await untilOrphan();
    await product.carryOut("inspect-volume", claim);
    expect((await untilOrphan()).idle).toEqual(idle);
    const earlier = await product.plan("quarantine", claim);
    expect(earlier).toMatchObject({ blockers: [], contents: { seen: { empty: true }, usedSince: false } });

    const container = {
      command: ["sh", "-c", "while :; do date >/host/log; sleep 0.1; done"],
      volumeMounts: [{ name: "host", mountPath: "/host" }],
    };
    const spec = { terminationGracePeriodSeconds: 0, volumes: [{ name: "host", hostPath: { path } }] };
    await node.kube.apply(pod("idle/writer", { container, spec }));
    await node.untilReady("idle/writer");
    await product.carryOut("inspect-volume", claim);
    expect(await product.untilFinding({ key: "idle/data", verdict: "unknown" })).toMatchObject({
      rule: "unseen-write",
    });
    await expect(product.apply(earlier)).rejects.toThrow(/An unseen writer/);
    await node.kube.remove("Pod", "idle/writer");
  });
}
