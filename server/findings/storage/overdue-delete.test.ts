import { describe, expect, test } from "vitest";
import { claim, manifest, storageClass } from "@/lab/manifests";
import { COPY_EXPIRES_ANNOTATION } from "@/server/model/marks";
import { chainNamespaces, reachedBy, scopesOf } from "@/server/runs/auth-scopes";
import { narrow } from "@/testing/narrow";
import { ago, bound, uidOf, withFields, worldOf } from "@/testing/world";
import {
  actsOf,
  attachmentOf,
  blockersOf,
  deleted,
  downNode,
  liveNode,
  ownerOf,
  typedOf,
  zfsSnapshot,
  zfsVolume,
} from "@/testing/world-parts";

const API = "snapshot.storage.k8s.io/v1";
const PREFIX = "snapshot.storage.kubernetes.io";
const AS_SOURCE = `${PREFIX}/volumesnapshot-as-source-protection`;
const BOUND = `${PREFIX}/volumesnapshot-bound-protection`;
const CONTENT_BOUND = `${PREFIX}/volumesnapshotcontent-bound-protection`;
const PROVISIONER = "provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection";
const FOREIGN = "backup.example.com/protection";
const MARKED = { [`${PREFIX}/volumesnapshot-being-deleted`]: "yes" };

const SNAP = manifest(API, "VolumeSnapshot", "shop/snap", {
  spec: { source: { persistentVolumeClaimName: "data" } },
  status: { readyToUse: true, boundVolumeSnapshotContentName: "content", restoreSize: "1Gi" },
});
const snap = (...finalizers: string[]) => deleted(SNAP, 60, finalizers);
const content = (deletionPolicy = "Delete", annotations = {}) =>
  manifest(
    API,
    "VolumeSnapshotContent",
    "content",
    {
      spec: {
        driver: "disk.csi.lab.test",
        deletionPolicy,
        source: { volumeHandle: "disk" },
        volumeSnapshotRef: { namespace: "shop", name: "snap", uid: uidOf(SNAP) },
      },
      status: { readyToUse: true, snapshotHandle: "snap-1" },
    },
    { finalizers: [CONTENT_BOUND], annotations },
  );
const GOING = deleted(content("Delete", MARKED));
const RESTORE = withFields(claim("shop/copy", { spec: { dataSource: { kind: "VolumeSnapshot", name: "snap" } } }), {
  status: { phase: "Pending" },
});
const FAR_RESTORE = withFields(
  claim("test/copy", { spec: { dataSourceRef: { kind: "VolumeSnapshot", name: "snap", namespace: "shop" } } }),
  { status: { phase: "Pending" } },
);
const BACKUP = manifest("velero.io/v1", "Backup", "velero/nightly");
const OF_BACKUP = { metadata: { labels: { "velero.io/backup-name": "nightly" } } };
const binnedUntil = (time: string) => ({ metadata: { annotations: { [COPY_EXPIRES_ANNOTATION]: time } } });
const ERROR = manifest("v1", "Event", "default/content.1", {
  reason: "SnapshotDeleteError",
  message: "Failed to get snapshot credentials",
  involvedObject: { uid: uidOf(GOING) },
});
const NAMESPACE = deleted(manifest("v1", "Namespace", "shop"));
const CLASS = deleted(storageClass("old"), 60, [FOREIGN]);
const ZFS_FINALIZER = ["zfs.openebs.io/finalizer"];

const stuckIn = (objects: any[], unread: string[] = []) =>
  worldOf(objects, { unread })
    .findings()
    .filter(({ verdict, rule }) => verdict === "stuck" && rule !== "pending-claim");

describe("an overdue delete is one finding", () => {
  test.each<[string, any[], string, RegExp, boolean]>([
    ["a restore", [snap(AS_SOURCE, BOUND), content(), RESTORE], "snap", /PVC shop\/copy is still Pending/, false],
    ["a restore that was given up", [snap(PROVISIONER), content()], "snap", /provisioner has left/, true],
    ["no snapshot controller", [snap(AS_SOURCE, BOUND), content()], "snap", /controller has not done that/, true],
    ["a driver that fails", [snap(BOUND), GOING, ERROR], "snap", /snap-1: Failed to get snapshot credentials/, true],
    ["a silent driver", [snap(BOUND), GOING], "snap", /may not be running/, true],
    [
      "a group",
      [withFields(snap(BOUND), { status: { volumeGroupSnapshotName: "all" } }), content()],
      "snap",
      /VolumeGroupSnapshot all/,
      false,
    ],
    ["a content under a live snapshot", [SNAP, deleted(content())], "content", /still bound to/, false],
    ["a content that nothing marked", [deleted(content())], "content", /will never delete it/, true],
    [
      "a snapshot that is still being taken",
      [deleted(content("Delete", { ...MARKED, [`${PREFIX}/volumesnapshot-being-created`]: "yes" }))],
      "content",
      /whether it took/,
      true,
    ],
    ["a namespace", [NAMESPACE, snap(BOUND), GOING, ERROR], "shop", /shop\/snap.*credentials/, true],
    ["a StorageClass", [CLASS], "old", /backup.example.com\/protection/, true],
    [
      "a CSIDriver",
      [deleted(manifest("storage.k8s.io/v1", "CSIDriver", "d"), 60, [FOREIGN])],
      "d",
      /backup.example/,
      false,
    ],
    [
      "a detached attachment",
      [deleted(attachmentOf("pv", "n1", { status: { attached: false } }), 60, [FOREIGN])],
      "csi-n1",
      /backup.example/,
      false,
    ],
    [
      "a backend's snapshot",
      [downNode("n1"), zfsVolume("v", "n1"), deleted(zfsSnapshot("s", "v"), 60, ZFS_FINALIZER)],
      "s",
      /node is down/,
      false,
    ],
    [
      "a backend's volume with its snapshot",
      [liveNode("n1"), deleted(zfsVolume("v", "n1")), deleted(zfsSnapshot("s", "v"), 60, ZFS_FINALIZER)],
      "v",
      /not been destroyed/,
      false,
    ],
    [
      "a backend's volume under a bound PV",
      [
        liveNode("n1"),
        deleted(zfsVolume("v", "n1")),
        bound("shop/data", { driver: "zfs.csi.openebs.io", handle: "v" }),
      ],
      "v",
      /has not destroyed/,
      false,
    ],
  ])("%s", (_name, objects, subject, summary, hasRemedy) => {
    const findings = stuckIn(objects);
    expect(findings).toMatchObject([{ subject: { name: subject }, summary: expect.stringMatching(summary) }]);
    expect(findings[0].remedies.map(({ playbook }) => playbook)).toEqual(hasRemedy ? ["unblock-delete"] : []);
  });

  test("but none while it is recent, or lingers by design", () => {
    const lingering = manifest("longhorn.io/v1beta2", "Snapshot", "longhorn-system/s", { spec: { volume: "v" } });
    expect(stuckIn([deleted(SNAP, 1, [BOUND]), GOING, deleted(lingering, 600, ["longhorn.io"])])).toEqual([]);
  });

  test("and calls no finalizer spent while claims are unread", () => {
    const [finding] = stuckIn([snap(PROVISIONER), content()], ["PersistentVolumeClaim"]);
    expect(JSON.stringify(finding.evidence)).not.toContain("No PVC");
    expect([finding.remedies, finding.evidence.at(-1)?.missing]).toEqual([[], true]);
  });
});

describe("unblocking it", () => {
  const plan = (objects: any[], options = {}) => worldOf(objects).plan("unblock-delete", objects[0], options);
  const KEEP = { keepDisk: true };

  test("removes a finalizer only by name, and a typed name covers the stored snapshot", () => {
    const objects = [snap(PROVISIONER), content()];
    expect(blockersOf(plan(objects))).toContain("remove the finalizer");
    const chosen = plan(objects, { removeFinalizers: [PROVISIONER] });
    expect([chosen.blockers, typedOf(chosen), chosen.steps[0].destroysData]).toEqual([[], ["snap", PROVISIONER], true]);
    const kept = plan(objects, { removeFinalizers: [PROVISIONER], ...KEEP });
    expect(actsOf(kept)[0]).toBe("patch VolumeSnapshotContent content Retain");
    expect([typedOf(kept), kept.steps.some(({ destroysData }) => destroysData)]).toEqual([[PROVISIONER], false]);
  });

  test.each<[string, any[]]>([
    ["a restore begins", [RESTORE]],
    ["a restore begins in another namespace", [FAR_RESTORE]],
    ["a backup takes it in", [BACKUP, withFields(content(), OF_BACKUP)]],
    ["the snapshot is marked to be kept", [content("Delete", { "unberth.io/keep": "audit" })]],
  ])("stops if %s", (_name, changes) => {
    const world = worldOf([snap(PROVISIONER), content()]);
    const replan = () => world.plan("unblock-delete", SNAP, { removeFinalizers: [PROVISIONER] });
    const [{ preconditions }] = replan().steps;
    expect(world.judge(preconditions).state).toBe("met");
    for (const object of changes) world.put(object);
    expect(world.judge(preconditions).state).toBe("failed");
    expect(replan().blockers).not.toEqual([]);
  });

  test.each<[string, any[], RegExp]>([
    ["a backup", [withFields(snap(PROVISIONER), OF_BACKUP), content(), BACKUP], /Backup velero\/nightly/],
    ["a backup that may be in its bucket", [withFields(deleted(content()), OF_BACKUP)], /left only in its bucket/],
    ["the recycle bin", [withFields(snap(PROVISIONER), binnedUntil(ago(-600))), content()], /recycle bin/],
  ])("lets what %s holds be destroyed only once that is overruled", (_name, objects, holder) => {
    const options = { removeFinalizers: [PROVISIONER] };
    const held = plan(objects, options);
    expect(blockersOf(held)).toMatch(holder);
    expect(plan(objects, { ...options, ...KEEP }).blockers).toEqual([]);
    const overrule = held.choices.find(({ option }) => option === "overrule").values.map(({ value }) => value);
    const overruled = plan(objects, { ...options, overrule, overruleReason: "It is not needed" });
    expect([overruled.blockers, overruled.warnings]).toEqual([[], [expect.stringMatching(holder)]]);
    expect(worldOf(objects).judge(overruled.steps[0].preconditions).state).toBe("met");
  });

  test.each([
    ["an expired safety copy", binnedUntil(ago(600))],
    ["an owner", { metadata: { ownerReferences: ownerOf(manifest("acme.io/v1", "Schedule", "shop/daily")) } }],
  ])("asks no overrule for %s", (_name, fields) => {
    const objects = [withFields(snap(PROVISIONER), fields), content()];
    expect(plan(objects, { removeFinalizers: [PROVISIONER] }).blockers).toEqual([]);
  });

  test("heeds a keep mark on a content that the snapshot's status does not name yet", () => {
    const unbound = { ...snap(PROVISIONER), status: {} };
    const kept = withFields(content("Delete", { "unberth.io/keep": "audit" }), {
      metadata: { name: `snapcontent-${uidOf(SNAP)}` },
    });
    expect(blockersOf(plan([unbound, kept], { removeFinalizers: [PROVISIONER] }))).toContain("keep mark");
  });

  test("destroys nothing under a restore whose VolumeSnapshot was taken away", () => {
    expect(blockersOf(plan([deleted(content()), RESTORE]))).toContain("shop/copy is still Pending");
    expect(plan([deleted(content()), RESTORE], KEEP).blockers).toEqual([]);
    const namesake = withFields(SNAP, {
      metadata: { uid: "another" },
      status: { boundVolumeSnapshotContentName: "b" },
    });
    expect(plan([deleted(content()), RESTORE, namesake]).blockers).toEqual([]);
  });

  test.each([true, false])("is blocked while a restore could be out of sight (keepDisk: %s)", (keepDisk) => {
    const world = worldOf([manifest("v1", "Namespace", "shop"), snap(PROVISIONER), content(), FAR_RESTORE]);
    narrow(world.store, ["shop"], "admin");
    const { steps, blockers } = world.plan("unblock-delete", SNAP, { removeFinalizers: [PROVISIONER], keepDisk });
    expect([steps, blockers]).toMatchObject([[], [{ message: expect.stringContaining("Unberth cannot see") }]]);
    expect(JSON.stringify(world.findings())).toContain("No PVC of its namespace is being restored");
  });

  test.each<[string, any[], object, (string | null)[]]>([
    ["the snapshot alone", [snap(PROVISIONER), content()], {}, ["shop"]],
    ["its content's policy", [snap(PROVISIONER), content()], KEEP, ["shop", null]],
    ["a content", [deleted(content())], {}, [null]],
    ["a restore in another namespace", [snap(PROVISIONER), content(), FAR_RESTORE], {}, ["shop", "test"]],
  ])("takes a role wherever it reaches: %s", (_name, objects, options, namespaces) => {
    const made = plan(objects, { removeFinalizers: [PROVISIONER], ...options });
    const places = scopesOf(made, chainNamespaces(reachedBy(made), worldOf(objects).inventory()));
    expect(places.map(({ namespace }) => namespace)).toEqual(namespaces);
  });

  test("says that its claim was, only once that is gone", () => {
    const objects = [snap(PROVISIONER), content()];
    expect(plan(objects).title).toContain("(was PVC shop/data)");
    expect(plan([...objects, bound("shop/data")]).title).toContain("(of PVC shop/data)");
  });

  test("never strips a finalizer that guards a stored snapshot, unless that is retained", () => {
    const objects = [snap(BOUND), GOING, ERROR];
    const removeFinalizers = [BOUND, CONTENT_BOUND];
    const forced = plan(objects, { removeFinalizers });
    expect([actsOf(forced), blockersOf(forced)]).toEqual([[], expect.stringContaining("keep the stored snapshot")]);
    const kept = plan(objects, KEEP);
    expect([actsOf(kept), kept.blockers, typedOf(kept)]).toEqual([
      ["patch VolumeSnapshotContent content Retain"],
      [],
      [],
    ]);
    expect(kept.summary).toContain("snap-1 stays");
    const stripped = plan(objects, { ...KEEP, removeFinalizers });
    expect(typedOf(stripped)).toEqual(removeFinalizers);
    // Until Retain has been written, the guard holds.
    expect(worldOf(objects).judge(stripped.steps[1].preconditions).state).toBe("failed");
  });

  test("marks a content for its driver, rather than strip it", () => {
    const marked = plan([deleted(content())]);
    expect([marked.blockers, typedOf(marked), marked.steps[0].destroysData]).toEqual([[], ["content"], true]);
    expect(marked.steps[0].act).toMatchObject({ edits: [{ value: "yes" }] });
  });

  test("is part of its namespace's plan", () => {
    const whole = plan([NAMESPACE, snap(PROVISIONER), content()], { removeFinalizers: [PROVISIONER] });
    expect([whole.blockers, typedOf(whole)]).toEqual([[], ["shop", PROVISIONER]]);
    expect(whole.confirmations[0].prompt).toContain("snapshots");
  });

  test("keeps its order there, since the snapshot's own finalizer waits for the content", () => {
    const objects = [snap(BOUND, FOREIGN), deleted(content("Delete", MARKED), 60, [FOREIGN])];
    const titlesOf = (all: any[]) => plan(all, { removeFinalizers: [FOREIGN] }).steps.map(({ title }) => title);
    const own = titlesOf(objects);
    expect(own[0]).toContain("from VolumeSnapshotContent");
    expect(titlesOf([NAMESPACE, ...objects]).slice(0, -1)).toEqual(own);
  });

  test("takes a StorageClass", () => {
    expect(blockersOf(plan([CLASS]))).toContain(FOREIGN);
    const chosen = plan([CLASS], { removeFinalizers: [FOREIGN] });
    expect([chosen.blockers, typedOf(chosen)]).toEqual([[], [FOREIGN]]);
  });
});

test.each([false, true])("delete-orphan marks a content that its driver would ignore (keepDisk: %s)", (keepDisk) => {
  const stepsFor = (object) => worldOf([object]).plan("delete-orphan", object, { keepDisk }).steps;
  const policy = keepDisk ? "Retain" : "Delete";
  const [mark, remove] = stepsFor(content(policy));
  expect([mark.act, remove?.act]).toMatchObject([{ edits: [{ value: "yes" }] }, { type: "delete" }]);
  expect(mark.preconditions.map(({ type }) => type)).toContain("snapshot-left-over");
  expect(stepsFor(content(policy, MARKED))).toHaveLength(1);
});
