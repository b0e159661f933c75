import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { crd, eventually, isTerminating, manifest, pv, type Lab } from "@/lab";
import { isReady, setFinalizer } from "@/lab/kube/objects";
import { reconcile } from "@/lab/kube/reconcile";
import { labForFile } from "@/e2e/support/lab";
import { nodePool } from "@/e2e/support/replicas";
import { inventoryServiceOf } from "@/testing/mirror";
import { productForFile } from "@/testing/product";

const FINALIZER = "topolvm.io/logicalvolume";

/** The LVM volumes on the nodes. As in TopoLVM, each is named after the UID of its LogicalVolume. */
const onDrives = new Set<string>();

/** Stands in for the agent of every Ready node. */
const agents = {
  crds: [crd("topolvm.io/v1", "LogicalVolume", { scope: "Cluster", statusSubresource: false })],
  async start({ kube }: Lab) {
    const [nodes, volumes] = await Promise.all([kube.watch("Node"), kube.watch("LogicalVolume")]);
    reconcile(kube, volumes, [nodes], async (volume: any) => {
      const { metadata, spec, status } = volume;
      if (!nodes.all().some((node) => node.metadata.name === spec.nodeName && isReady(node))) return;
      if (isTerminating(volume)) {
        onDrives.delete(metadata.uid);
        await setFinalizer(kube, volume, FINALIZER, false);
      } else if (!status?.volumeID) {
        onDrives.add(metadata.uid);
        await kube.update(volume, {
          metadata: { finalizers: [FINALIZER] },
          status: { volumeID: metadata.uid, currentSize: spec.size },
        });
      }
    });
  },
};

const lab = labForFile({ snapshots: true, addons: [agents] });
const product = productForFile(lab);

async function provision(name: string, nodeName: string, spec = {}) {
  await lab.kube.apply(
    manifest("topolvm.io/v1", "LogicalVolume", name, { spec: { name, nodeName, size: "1Gi", ...spec } }),
  );
  const made: any = await lab.kube.until("LogicalVolume", name, ({ status }: any) => status?.volumeID);
  return made.status.volumeID;
}

test("a leaked LogicalVolume is destroyed, and its snapshot and a volume with a PV stay", async () => {
  const [node] = await nodePool(lab, "lvm", 1);
  const [leaked, used] = [await provision("pvc-leaked", node), await provision("pvc-used", node)];
  const snapshot = await provision("snapshot-1", node, { source: "pvc-leaked", accessType: "ro" });

  await lab.kube.apply(
    pv("pvc-used", { driver: "topolvm.io", handle: used }),
    manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshotContent", "kept", {
      spec: {
        driver: "topolvm.io",
        deletionPolicy: "Retain",
        source: { snapshotHandle: snapshot },
        volumeSnapshotRef: { namespace: "default", name: "kept" },
      },
    }),
  );

  await product.remedy(await product.untilFinding({ key: "pvc-leaked", verdict: "orphan" }));
  expect(await lab.kube.get("LogicalVolume", "pvc-leaked")).toBeUndefined();
  expect([leaked, snapshot, used].map((id) => onDrives.has(id))).toEqual([false, true, true]);

  const blockersOf = async (name: string) =>
    JSON.stringify((await product.plan("delete-orphan", product.ref("LogicalVolume", name))).blockers);
  expect(await blockersOf("snapshot-1")).toContain("VolumeSnapshotContent kept");
  expect(await blockersOf("pvc-used")).toContain("PV pvc-used uses it");
});

test("the record of one on a deleted node is dropped", async () => {
  const [node] = await nodePool(lab, "doomed", 1);
  const lost = await provision("pvc-lost", node);
  await lab.powerOff(node);
  await lab.kube.remove("Node", node);
  await lab.kube.remove("LogicalVolume", "pvc-lost");
  const { remedies } = await eventually("the remedy", async () => {
    const finding = await product.untilFinding({ key: "pvc-lost", verdict: "stuck" });
    return finding.remedies.length > 0 && finding;
  });
  await product.carryOut(remedies[0].playbook, remedies[0].target);
  expect([await lab.kube.get("LogicalVolume", "pvc-lost"), onDrives.has(lost)]).toEqual([undefined, true]);
});

test("a role that lacks LogicalVolumes is told the rule to add, and other volumes keep their verdicts", async () => {
  const shipped = parse(readFileSync("deploy/helm/unberth/rules/read.yaml", "utf8"));
  const rules = shipped.filter(({ apiGroups }) => !apiGroups.includes("topolvm.io"));
  const { kubeconfig } = await lab.addUser("earlier-role", { rules });
  await lab.kube.apply(pv("unrelated"));
  const cluster = await inventoryServiceOf([{ kubeconfig }]);

  await eventually("the verdict", async () => (await cluster.verdicts()).unrelated === "orphan");
  expect(cluster.status().kinds.filter(({ state }) => state !== "complete")).toMatchObject([
    {
      kind: "LogicalVolume.topolvm.io",
      state: "forbidden",
      fix: 'Grant the verb "list" on logicalvolumes.topolvm.io, cluster-wide.',
    },
  ]);
});
