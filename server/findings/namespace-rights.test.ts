import { expect, test } from "vitest";
import { claim, storageClass } from "@/lab/manifests";
import { alarmsBeyond, narrow, ROLES } from "@/testing/narrow";
import { bound, withFields, worldOf } from "@/testing/world";
import { datasetOf, deleted, liveNode, zfsVolume } from "@/testing/world-parts";

function judged(objects: any[], namespace?: string, role?: (typeof ROLES)[number]) {
  const world = worldOf(objects);
  if (namespace) narrow(world.store, [namespace], role);
  return world.findings();
}

const pending = (key: string, spec = {}) => withFields(claim(key), { spec, status: { phase: "Pending" } });

test.each([
  ["a Pending PVC whose class is missing", [pending("shop/data", { storageClassName: "gone" })]],
  [
    "a PVC that is being cloned into another namespace",
    [
      storageClass("standard"),
      withFields(bound("shop/data")[0], {
        metadata: { finalizers: ["provisioner.storage.kubernetes.io/cloning-protection"] },
      }),
      bound("shop/data")[1],
      pending("dev/copy", { dataSourceRef: { kind: "PersistentVolumeClaim", namespace: "shop", name: "data" } }),
    ],
  ],
])("%s is no orphan from within its namespace", (_, objects) => {
  for (const role of ROLES) expect(alarmsBeyond(judged(objects), judged(objects, "shop", role)), role).toEqual([]);
});

const [data, volume] = bound("shop/data");
const refused = withFields(data, {
  spec: { resources: { requests: { storage: "100Gi" } } },
  status: { capacity: { storage: "1Gi" }, allocatedResourceStatuses: { storage: "ControllerResizeInfeasible" } },
});
const [dataset, runtime, ...cache] = datasetOf("shop/set");
const mounted = withFields(deleted(dataset), { status: { datasetRef: ["other/view"] } });

test.each([
  ["expansion-failed", "shop", [refused, volume]],
  ["stuck-dataset", "shop", [mounted, runtime, cache, datasetOf("other/view", "dataset://shop/set")]],
  ["stuck-runtime", "shop", [deleted(runtime), cache]],
  ["stuck-backend-object", "openebs", [deleted(zfsVolume("left", "node-a")), liveNode("node-a")]],
])("%s is found from within its namespace, and calls nothing unseen gone or stale", (rule, namespace, objects) => {
  for (const role of ["admin", "developer"] as const) {
    const finding = judged(objects, namespace, role).find((each) => each.rule === rule);
    expect(finding?.verdict, role).toBe("stuck");
    expect(JSON.stringify(finding)).not.toMatch(/is gone|stale/);
  }
});
