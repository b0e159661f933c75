import { expect, test } from "vitest";
import { manifest, pv } from "@/lab/manifests";
import { bound, released, withFields, worldOf } from "@/testing/world";

const spec = { volumeClaimTemplates: [{ spec: { storageClassName: "cache" } }] };
const runners = (key = "ci/runners") => manifest("actions.summerwind.dev/v1alpha1", "RunnerSet", key, { spec });
const [claim, claimed] = bound("ci/x");
const labelled = withFields(claim, { metadata: { labels: { "runner-statefulset-name": "runners-7kq2x" } } });
const leaving = (labels = {}) =>
  withFields(released("ci/old"), { metadata: { name: "x", labels }, spec: { storageClassName: "cache" } });

test.each([
  ["the PVC of a runner that has finished", [labelled, claimed]],
  ["a PV that is about to be made Available", [leaving({ "pending-cleanup": "runners-7kq2x" })]],
  ["an Available PV", [withFields(pv("x", { storageClass: "cache" }), { status: { phase: "Available" } })]],
])("%s is held by its RunnerSet, unknown while those are unread, and else an orphan", (_what, objects) => {
  const worlds = [worldOf([objects, runners()]), worldOf(objects, { unread: ["RunnerSet"] }), worldOf(objects)];
  expect(worlds.map((world) => world.volume("x").verdict)).toEqual(["held", "unknown", "orphan"]);
});

test.each([
  ["a Released PV that the controller has not marked", [leaving(), runners()]],
  ["the PVC of another set's runner", [labelled, claimed, runners("ci/other"), runners("other/runners")]],
])("%s is an orphan", (_what, objects) => expect(worldOf(objects).volume("x").verdict).toBe("orphan"));
