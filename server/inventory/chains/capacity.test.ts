import { expect, test } from "vitest";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { bound, withFields, worldOf } from "@/testing/world";
import { datasetOf } from "@/testing/world-parts";

const settings = { prices: { ...DEFAULT_SETTINGS.prices, classes: { priced: 0.1 } } };

function sized(object: any, storage: string) {
  const size =
    object.kind === "PersistentVolume" ? { capacity: { storage } } : { resources: { requests: { storage } } };
  return withFields(object, { spec: { ...size, storageClassName: "priced" } });
}

function measure(objects: any[], storage: string) {
  const world = worldOf(
    objects.map((object) => sized(object, storage)),
    { settings },
  );
  const { volume, monthlyCost } = world.volume(objects[0].metadata.name);
  return [volume.bytes, monthlyCost];
}

const [, , claim, pv] = datasetOf("a/x");

test.each([
  ["a Dataset's volume", [claim, pv], "100Pi"],
  ["one that an annotation or an older Fluid sized", [claim, pv], "100Gi"],
  ["its PVC alone", [claim], "100Pi"],
  ["its PV alone", [withFields(pv, { status: { phase: "Released" } })], "100Pi"],
  ["an EFS volume", bound("a/x", { driver: "efs.csi.aws.com" }), "5Gi"],
  ["an S3 bucket", bound("a/x", { driver: "s3.csi.aws.com" }), "1200Gi"],
  ["a Cloud Storage bucket", bound("a/x", { driver: "gcsfuse.csi.storage.gke.io" }), "5Gi"],
])("%s has no size and no cost", (_what, objects, storage) => {
  expect(measure(objects, storage)).toEqual([null, null]);
});

test("a real volume counts, even under a claim with Fluid's label", () => {
  const [own, disk] = bound("a/x");
  const labelled = withFields(own, { metadata: { labels: { "fluid.io/dataset-id": "a-x" } } });
  expect(measure([labelled, disk], "10Gi")).toEqual([10 * 2 ** 30, 1]);
});

test("deleting what a Dataset left behind frees nothing", () => {
  const world = worldOf([sized(claim, "100Pi"), sized(pv, "100Pi")], { settings });
  expect(world.findings()).toMatchObject([{ verdict: "orphan", bytes: null, monthlyCost: null }]);
  expect(world.plan("delete-orphan", claim).frees).toEqual({ bytes: 0, monthlyCost: null });
});
