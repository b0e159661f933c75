import { describe, expect, test } from "vitest";
import { ManagedClusters } from "@/server/model/cloud";
import { MINUTE } from "@/server/model/words";
import { cinderTag, cloudWorld, uuid } from "@/testing/cloud-world";
import { NOW } from "@/testing/world";

type World = ReturnType<typeof cloudWorld>;

describe("a cluster that is gone", () => {
  const STACK = "old-mnopqrstuvwx";
  const SERVER = `${STACK}-default-worker-abcde-fghij`;
  const root = { displayName: `${SERVER}-root`, description: `Root volume for ${SERVER}` };

  function withLeftovers(options = {}) {
    const world = cloudWorld("openstack", options);
    world.disk("claim", { tags: cinderTag(STACK) });
    world.disk("root", root);
    return world;
  }

  test("has its claim and root volumes grouped, even one still attached to a deleted server", () => {
    const world = withLeftovers();
    world.disk("stuck", { tags: cinderTag(STACK), on: uuid(1) });
    world.disk("kept", { tags: { ...cinderTag(STACK), "janitor.capi.azimuth-cloud.com/keep": "true" } });
    world.machine(uuid(2), { displayName: "someones-vm" });
    expect(world.verdicts().sort()).toEqual([
      "orphan leaked-disk claim",
      "orphan leaked-disk stuck",
      "orphan leaked-root-disk root",
    ]);
    const groups = world.findings().map(({ group }) => group);
    expect(new Set(groups.map((group) => group?.id)).size).toBe(1);
    expect(groups[0]).toMatchObject({
      note: "The cluster is gone, and these disks were not deleted with it.",
      remedy: { playbook: "sweep-cluster" },
    });
    expect(JSON.stringify(world.findings()[0].evidence)).toContain("janitor");
  });

  test("is still gone when a new cluster has taken over one of its disks", () => {
    const world = withLeftovers();
    world.claim("a/own", "own", { tags: cinderTag("new-abcdefghijkl") });
    world.claim("a/adopted", "adopted", { tags: cinderTag(STACK) });
    expect(world.diskVerdicts()).toEqual(["orphan claim", "orphan root"]);
  });

  test.each<[string, (world: World) => unknown]>([
    ["Magnum lists it", (world) => world.magnum(STACK)],
    ["its deletion failed", (world) => world.magnum(STACK, { status: "DELETE_FAILED" })],
    [
      "a server of it is left, as with plain Cluster API",
      (world) => world.machine(uuid(1), { displayName: `${STACK}-control-plane-abcde` }),
    ],
    [
      "a disk of it is attached to a server of any name",
      (world) => (world.machine(uuid(1)), world.disk("used", { tags: cinderTag(STACK), on: uuid(1) })),
    ],
    ["Magnum is unread", (world) => world.addSource("cloud", "openstack", { unread: ["ManagedCluster"] })],
    ["Nova is unread", (world) => world.addSource("cloud", "openstack", { unread: ["Machine"] })],
    [
      "the cloud has no Magnum",
      (world) => world.store.setCoverage("cloud", ManagedClusters, { state: "complete", served: false }),
    ],
    ["the disks come from an export", (world) => world.addSource("cloud", "openstack", { live: false })],
  ])("is not shown to be gone when %s", (_, change) => {
    const world = withLeftovers();
    change(world);
    expect(world.findingOn("claim")?.verdict).toBe("unknown");
  });

  test("is not shown to be gone by a name that its servers need not bear", () => {
    const world = cloudWorld("openstack");
    world.disk("plain", { tags: cinderTag("prod") });
    world.disk("vexxhost", { tags: cinderTag(uuid(5)) });
    world.machine(uuid(1), { displayName: "k8s-master-1" });
    expect(world.diskVerdicts()).toEqual(["orphan vexxhost", "unknown plain"]);
    world.machine(uuid(2), { displayName: "kube-ab1cd-worker-1" });
    expect(world.diskVerdicts()).toEqual(["unknown plain", "unknown vexxhost"]);
  });

  test("a name that only looks like a stack's takes a root volume to bear it out", () => {
    const world = cloudWorld("openstack");
    world.disk("plain", { tags: cinderTag("prod-applications") });
    world.disk("random", { tags: cinderTag("old-mn2pqrst7vwx") });
    world.machine(uuid(1), { displayName: "master-1" });
    expect(world.diskVerdicts()).toEqual(["orphan random", "unknown plain"]);
  });

  test("Gardener's clusters hibernate with no servers, and are never shown to be gone", () => {
    const world = cloudWorld("openstack");
    world.disk("asleep", { tags: cinderTag("shoot--team--dev") });
    expect(world.diskVerdicts()).toEqual(["unknown asleep"]);
  });

  test("a root volume of a live cluster is leaked only once its server is known not to be coming", () => {
    const world = withLeftovers({ settings: { graceMs: 0 } });
    world.magnum(STACK);
    expect(world.findingOn("root")).toMatchObject({ verdict: "orphan", group: undefined });
    world.disk("root", { ...root, createdAt: NOW - MINUTE });
    expect(world.findingOn("root")?.verdict).toBe("unknown");
    world.disk("root", root);
    world.magnum(STACK, { status: "UPDATE_IN_PROGRESS" });
    expect(world.findingOn("root")?.verdict).toBe("unknown");
    world.magnum(STACK);
    world.machine(uuid(1), { displayName: SERVER });
    expect(world.findingOn("root")?.verdict).toBe("unknown");
  });

  test("a name that merely ends in -root is no root volume", () => {
    const world = cloudWorld("openstack");
    world.disk("mine", { displayName: "my-vault-store-root", bootable: true });
    expect(world.diskVerdicts()).toEqual(["unknown mine"]);
  });
});
