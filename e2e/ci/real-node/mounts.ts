import { expect, test } from "vitest";
import { localPv, NODE, type RealNode } from "@/e2e/support/real-node";
import { claim, deployment, eventually, manifest, pod, pv } from "@/lab";
import { productForFile } from "@/testing/product";

export default function (node: RealNode) {
  const product = productForFile(node);

  test("a missing path is explained until it is there, and a missing ConfigMap is not", async () => {
    const path = "/var/lib/disks/unmounted";
    const volumes = [{ name: "settings", configMap: { name: "absent" } }];
    const volumeMounts = [{ name: "settings", mountPath: "/settings" }];
    await node.addNamespace("no-path");
    await node.kube.apply(pod("no-path/unset", { podSpec: { volumes }, container: { volumeMounts } }));
    await eventually("the ConfigMap to be missed", async () =>
      (await node.kube.list("Event", { namespace: "no-path" })).some(({ reason }) => reason === "FailedMount"),
    );
    await node.kube.apply(
      localPv("no-path", path, { claim: "no-path/data" }),
      claim("no-path/data", { volumeName: "no-path" }),
      pod("no-path/app", { claims: ["data"] }),
    );
    expect(await product.untilFinding({ rule: "missing-path" })).toMatchObject({
      verdict: "stuck",
      summary: `Pod no-path/app cannot start. Its volume's path, ${path}, does not exist on node ${NODE}.`,
      nextStep: expect.stringContaining(`mount the disk that belongs at ${path}`),
    });
    expect((await product.findings()).map(({ subject }) => subject.name)).not.toContain("unset");

    await node.run("mkdir", path);
    await node.untilReady("no-path/app");
    await product.untilNoFinding({ rule: "missing-path" });
    await node.kube.remove("Pod", "no-path/unset");
  });

  test("the pods behind a driver that never registered are one finding", async () => {
    const driver = "absent.csi.lab.test";
    const accessMode = "ReadWriteMany";
    await node.addNamespace("no-driver");
    await node.kube.apply(
      manifest("storage.k8s.io/v1", "CSIDriver", driver, { spec: { attachRequired: false } }),
      pv("no-driver", { driver, accessMode, claim: "no-driver/data" }),
      claim("no-driver/data", { accessMode, volumeName: "no-driver" }),
      deployment("no-driver/web", { replicas: 2, claims: ["data"] }),
    );
    await eventually("both pods, with the kubelet's own words", async () => {
      const findings = (await product.findings()).filter(({ rule }) => rule === "driver-not-registered");
      expect(findings.map(({ summary }) => summary)).toEqual([
        `2 pods cannot start. Their volumes need CSI driver ${driver}, which is not registered on any node.`,
      ]);
      return findings[0].evidence.some(({ text }) => text.includes("list of registered CSI drivers"));
    });
    await node.kube.remove("Deployment", "no-driver/web");
    await product.untilNoFinding({ rule: "driver-not-registered" });
  });

  test("a container that dies of a full volume names its PVC", async () => {
    await node.addNamespace("no-space");
    await node.addVolume("no-space/data", { size: "8Mi" });
    const command = ["dd", "if=/dev/zero", "of=/volume-0/file", "bs=64k"];
    const container = { command, terminationMessagePolicy: "FallbackToLogsOnError" };
    await node.kube.apply(pod("no-space/writer", { claims: ["data"], container }));
    expect(await product.untilFinding({ rule: "out-of-space" })).toMatchObject({
      summary: "Pod no-space/writer cannot start. PVC data is full.",
      nextStep: expect.stringContaining("Grow the disk and its file system on the node."),
    });
    await node.kube.remove("Pod", "no-space/writer");
  });
}
