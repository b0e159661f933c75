import { expect, test } from "vitest";
import { claim, pv } from "@/lab/manifests";
import { QUARANTINE_ANNOTATION, QUARANTINE_TAG } from "@/server/model/marks";
import { refOf } from "@/server/model/ref";
import { HOUR } from "@/server/model/words";
import { cloudWorld } from "@/testing/cloud-world";
import { watching } from "@/testing/watching";
import { ago, bound, LONG_AGO, NOW, released, withFields, worldOf } from "@/testing/world";
import { judge, plainObstacle } from "./judge";
import { fateOf } from "./restores";

function verdictOn(world: ReturnType<typeof worldOf>, name: string, idleForMs = 6 * HOUR) {
  const entry = world.volume(name);
  return plainObstacle(entry) ?? judge({ idleForMs } as any, entry.volume, world.inventory());
}

const releasedAt = (minutes: number) =>
  withFields(released("ci/data"), { status: { lastPhaseTransitionTime: ago(minutes) } });

test("idleFor stands in for the grace period, shorter or longer", () => {
  const [young, old] = [worldOf([releasedAt(7 * 60)]), worldOf([releasedAt(30 * 60)])];
  expect([young.verdicts(), old.verdicts()]).toEqual([[], ["orphan released-pv pv-data"]]);
  expect(verdictOn(young, "pv-data")).toMatchObject({ state: "match", rule: "released-pv" });
  expect(verdictOn(old, "pv-data", 48 * HOUR)).toMatchObject({ state: "coming", dueAt: NOW + 18 * HOUR });
});

test("a claim with no dates matches once it has been watched for idleFor", () => {
  const world = worldOf([bound("ci/data")]);
  const server = watching(world);
  expect(verdictOn(world, "data")).toMatchObject({ state: "coming", idleSince: null, dueAt: NOW + 6 * HOUR });
  server.watchFor(6 * HOUR);
  expect(verdictOn(world, "data")).toMatchObject({ state: "match", idleSince: NOW });
});

const [itsClaim, itsPv] = bound("ci/data");
const ended = { metadata: { annotations: { [QUARANTINE_ANNOTATION]: LONG_AGO } } };
const spare = withFields(pv("data"), {
  spec: { csi: undefined, local: { path: "/mnt/a" } },
  status: { phase: "Available" },
});

test.each([
  ["whose quarantine has ended", [withFields(released("ci/data"), ended)], {}, "in the recycle bin already"],
  ["with no PV", [withFields(claim("ci/data"), { status: { phase: "Pending" } })], {}, /stuck|cannot be put/],
  ["that is stuck", [withFields(itsClaim, { metadata: { deletionTimestamp: LONG_AGO } }), itsPv], {}, "is stuck"],
  ["that a kind which is unread may hold", [itsClaim, itsPv], { unread: ["StatefulSet"] }, "cannot prove"],
  ["that nobody has watched", [itsClaim, itsPv], {}, "idle time is unknown"],
  ["that is spare capacity", [spare], {}, "still wants it"],
])("a volume %s is skipped", (_name, manifests, options, why) => {
  const world = worldOf(manifests, options);
  world.findings();
  const [{ volume }] = world.findingsCache.volumes();
  expect(verdictOn(world, volume.head.name)).toMatchObject({ state: "skipped", why: expect.stringMatching(why) });
});

test("a quarantined disk is restored once its mark is off, or a PV names it", () => {
  const world = cloudWorld("openstack");
  const mark = { tags: { [QUARANTINE_TAG]: "2000000000" } };
  const action: any = { details: { marked: refOf(world.disk("leak", mark)) } };
  expect(fateOf(action, world.inventory())).toBe("quarantined");
  world.disk("leak", { tags: {} });
  expect(fateOf(action, world.inventory())).toBe("restored");
  world.disk("leak", mark);
  world.put(pv("by-hand", { driver: "cinder.csi.openstack.org", handle: "leak" }));
  expect(fateOf(action, world.inventory())).toBe("restored");
});
