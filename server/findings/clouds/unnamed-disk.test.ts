import { describe, expect, test } from "vitest";
import { claim, cronJob, pod, pv } from "@/lab/manifests";
import { Disks } from "@/server/model/cloud";
import { DAY, HOUR, MINUTE } from "@/server/model/words";
import { cloudWorld, diskRef, ebsTag, uuid } from "@/testing/cloud-world";
import { NOW, withFields } from "@/testing/world";

/** Cluster "lab" tags its disks "prod", and has leaked one. */
function withLeak(options = {}, info = {}) {
  const world = cloudWorld("aws", options, info);
  world.node("n1", "i-1", { tags: { "kubernetes.io/cluster/prod": "owned" } });
  world.claim("shop/live", "vol-live", { tags: ebsTag("prod") });
  world.disk("vol-leak", { tags: ebsTag("prod") });
  return world;
}

type World = ReturnType<typeof withLeak>;
const inline = {
  podSpec: { volumes: [{ name: "v", awsElasticBlockStore: { volumeID: "aws://us-east-1a/vol-leak" } }] },
};
const leakWith = (fields: object) => (world: World) => world.disk("vol-leak", { tags: ebsTag("prod"), ...fields });

describe("a disk with a learned tag", () => {
  test("is an orphan, with quarantine as its first remedy", () => {
    const finding = withLeak().findingOn("vol-leak");
    expect(finding).toMatchObject({ verdict: "orphan", rule: "leaked-disk" });
    expect(finding?.remedies.map(({ playbook }) => playbook)).toEqual(["quarantine", "delete-orphan"]);
  });

  test.each<[string, (world: World) => unknown]>([
    [
      "the cluster's PVs also name a disk with another tag",
      (world) => world.claim("shop/restored", "vol-2", { tags: ebsTag("staging") }),
    ],
    [
      "they also name one with the default tag",
      (world) => world.claim("shop/other", "vol-2", { tags: ebsTag("kubernetes") }),
    ],
    [
      "another cluster's PVs name the tag too",
      (world) => (
        world.addSource("second"),
        world.claim("a/b", "vol-2", { tags: ebsTag("prod") }, { source: "second" })
      ),
    ],
    [
      "a disk with the tag is attached to a machine that is not our node",
      (world) => (world.machine("i-9"), world.disk("vol-2", { tags: ebsTag("prod"), on: "i-9" })),
    ],
    ["a machine that is not our node has the tag", (world) => world.machine("i-9", { tags: ebsTag("prod") })],
    [
      "another cluster's node has the tag",
      (world) => (
        world.addSource("second"),
        world.node("m", "i-9", { source: "second", tags: ebsTag("prod"), createdAt: NOW })
      ),
    ],
    [
      "the tag was seen only on a restored disk",
      (world) =>
        world.put(
          withFields(world.claim("shop/live", "vol-live", null)[1], {
            metadata: { labels: { "velero.io/restore-name": "r" } },
          }),
        ),
    ],
    ["it is in another region, where the name may be another cluster's", leakWith({ region: "eu-west-1" })],
    ["it names two clusters", leakWith({ tags: { ...ebsTag("prod"), ...ebsTag("staging") } })],
    [
      "it is only shared with the cluster",
      leakWith({ tags: { ...ebsTag("prod"), "kubernetes.io/cluster/prod": "shared" } }),
    ],
    ["no driver made it, as with an etcd volume", leakWith({ tags: { KubernetesCluster: "prod" } })],
    ["it has no marks at all", leakWith({ tags: {} })],
    [
      "some other cluster's PVs are unread",
      (world) => world.addSource("second", "kubernetes", { unread: ["PersistentVolume"] }),
    ],
    [
      "pods are unread, which may name it inline",
      (world) => world.addSource("second", "kubernetes", { unread: ["Pod"] }),
    ],
    ["the cloud's machines are unread", (world) => world.addSource("cloud", "aws", { unread: ["Machine"] })],
    [
      "the cloud's disks were read only in part",
      (world) => world.store.setCoverage("cloud", Disks, { state: "partial", reason: "A page failed." }),
    ],
    [
      "its cluster is an export and the cloud is live",
      (world) => world.addSource("lab", "kubernetes", { live: false, asOf: NOW }),
    ],
  ])("becomes unknown when %s, and cannot be deleted", (_, change) => {
    const world = withLeak();
    expect(world.diskVerdicts()).toEqual(["orphan vol-leak"]);
    const { steps } = world.plan("delete-orphan", diskRef("vol-leak"));
    change(world);
    expect(world.diskVerdicts()).toEqual(["unknown vol-leak"]);
    expect(world.plan("delete-orphan", diskRef("vol-leak")).blockers).not.toEqual([]);
    expect(world.judge(steps.at(-1)!.preconditions).state).not.toBe("met");
  });

  test.each<[string, (world: World) => unknown]>([
    [
      "a PV of another cluster names it in-tree",
      (world) => (
        world.addSource("second"),
        world.put(
          pv("x", { spec: { csi: undefined, awsElasticBlockStore: { volumeID: "aws:///vol-leak" } } }),
          "second",
        )
      ),
    ],
    [
      "an export's PV names it",
      (world) => (
        world.addSource("old", "kubernetes", { live: false }),
        world.claim("a/b", "vol-leak", null, { source: "old" })
      ),
    ],
    ["a pod names it inline", (world) => world.put(pod("a/p", inline))],
    ["a CronJob names it inline", (world) => world.put(cronJob("a/c", inline))],
    [
      "its PVC is still being provisioned",
      (world) => (
        leakWith({ displayName: `pvc-${uuid(7)}` })(world),
        world.put(withFields(claim("a/new"), { metadata: { uid: uuid(7) } }))
      ),
    ],
    [
      "a Lost PVC names the PV that it was made for",
      (world) => (
        leakWith({ tags: { ...ebsTag("prod"), CSIVolumeName: "pv-x" } })(world),
        world.put(claim("a/lost", { volumeName: "pv-x" }))
      ),
    ],
    [
      "a Lost PVC names the PV that we last saw on it",
      (world) => {
        const [, lost] = world.claim("a/lost", "vol-leak", null);
        world.findings();
        world.remove(lost);
        world.findings();
        world.now += 2 * DAY;
      },
    ],
    [
      "Velero restored it, with its original's tags",
      leakWith({ tags: { ...ebsTag("prod"), "velero.io/backup": "b" } }),
    ],
    ["it has the name that Velero gives a restored disk", leakWith({ displayName: `restore-${uuid(3)}` })],
    [
      "its tags name a PV that stands on another disk, so that it is a copy",
      leakWith({ tags: { ...ebsTag("prod"), CSIVolumeName: "pv-live" } }),
    ],
    [
      "the cluster's only disk with the tag was made for another PV",
      (world) => world.disk("vol-live", { tags: { ...ebsTag("prod"), CSIVolumeName: "pv-elsewhere" } }),
    ],
    [
      "the cluster's own machines bear another cluster's tag",
      (world) => world.node("n1", "i-1", { tags: { "eks:cluster-name": "green" } }),
    ],
    ["it has a keep mark", leakWith({ tags: { ...ebsTag("prod"), "unberth-keep": "audit" } })],
    ["it is new", leakWith({ createdAt: NOW - HOUR })],
    ["it was detached an hour ago", leakWith({ detachedAt: NOW - HOUR })],
    ["it is being attached", leakWith({ state: "busy" })],
    ["it is attached to a service that has no machine", leakWith({ state: "attached" })],
    ["it is attached to something that is not an instance", leakWith({ on: "arn:aws:ecs:task/1" })],
    ["it is a node's boot disk", leakWith({ on: "i-1", boot: true, bootable: true })],
    [
      "it is attached to a stopped machine",
      (world) => (world.machine("i-9", { power: "off" }), leakWith({ on: "i-9" })(world)),
    ],
    [
      "it is a Substrate actor's",
      leakWith({ tags: { ...ebsTag("prod"), CSIVolumeName: `substrate-${uuid(1)}-data` } }),
    ],
  ])("is no orphan when %s", (_, change) => {
    const world = withLeak();
    change(world);
    expect(world.diskVerdicts()).not.toContain("orphan vol-leak");
    expect(world.plan("delete-orphan", diskRef("vol-leak")).blockers).not.toEqual([]);
  });

  test("stays an orphan while a new machine with the tag joins, but not if it never does", () => {
    const world = withLeak();
    world.machine("i-9", { tags: ebsTag("prod"), createdAt: NOW - MINUTE });
    expect(world.diskVerdicts()).toEqual(["orphan vol-leak"]);
    world.now += HOUR;
    expect(world.diskVerdicts()).toEqual(["unknown vol-leak"]);
  });

  test("waits out the grace period after its PV goes, however old the disk is", () => {
    const world = withLeak();
    const objects = world.claim("shop/gone", "vol-leak", null);
    world.findings();
    for (const object of objects) world.remove(object);
    expect(world.diskVerdicts()).toEqual([]);
    world.now += DAY - MINUTE;
    expect(world.diskVerdicts()).toEqual([]);
    world.now += 2 * MINUTE;
    expect(world.findingOn("vol-leak")).toMatchObject({ verdict: "orphan", idle: { since: NOW, known: true } });
  });

  test("is unknown in an export that is newer than the cluster's", () => {
    const world = withLeak({ live: false }, { live: false, asOf: NOW });
    expect(world.diskVerdicts()).toEqual(["orphan vol-leak"]);
    world.addSource("lab", "kubernetes", { live: false, asOf: NOW - 7 * DAY });
    expect(world.diskVerdicts()).toEqual(["unknown vol-leak"]);
  });

  test("is not judged again when a change leaves the tags as they were", () => {
    const world = withLeak();
    const before = world.findingOn("vol-leak");
    world.claim("shop/more", "vol-more", { tags: ebsTag("prod") });
    expect(world.findingOn("vol-leak")).toBe(before);
  });
});
