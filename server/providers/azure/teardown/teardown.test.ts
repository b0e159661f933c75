import { describe, expect, test } from "vitest";
import { node } from "@/lab/manifests";
import { cloudWorld, DRIVERS } from "@/testing/cloud-world";
import { expected, KUBE_SYSTEM, messages, rowOf, teardown } from "@/testing/teardown";
import { bound, worldOf } from "@/testing/world";

describe("a teardown on AKS", () => {
  const GROUP = "MC_shop_prod_eastus";
  const inGroup = (group: string, rest: string) =>
    `/subscriptions/s/resourceGroups/${group}/providers/Microsoft.Compute/${rest}`;
  const diskIn = (group: string, name = "data") => inGroup(group, `disks/${name}`);
  const volumeIn = (group: string, policy = "Retain") =>
    bound("a/data", { policy, driver: DRIVERS.azure, handle: diskIn(group) });
  const nodeIn = (group: string, labels: Record<string, string> = { "kubernetes.azure.com/cluster": group }) =>
    node("n", { providerID: `azure://${inGroup(group.toLowerCase(), "virtualMachines/n")}`, labels });
  const share = bound("a/data", {
    policy: "Retain",
    driver: "file.csi.azure.com",
    handle: `${GROUP}#account#share###a`,
  });

  test.each([
    ["a disk", [nodeIn(GROUP), volumeIn(GROUP)]],
    ["a disk, with no node left", [volumeIn(GROUP)]],
    ["a disk in a group with a name of its own", [nodeIn("Shop-Nodes"), volumeIn("SHOP-NODES")]],
    ["a file share", [nodeIn(GROUP), share]],
  ])("is blocked by a keeper in the node resource group until it is given up: %s", (_, objects) => {
    const world = worldOf([KUBE_SYSTEM, ...objects]);
    const plan = teardown(world);
    expect(rowOf(plan, "a/data")).toEqual([
      "Destroyed despite Retain, with the node resource group",
      expect.not.stringContaining("Kept"),
    ]);
    expect(messages(plan)).toEqual([expect.stringMatching(/a\/data .* choose to delete it/)]);
    expect(teardown(world, { giveUp: ["pv-data"] }).blockers).toEqual([]);
  });

  test.each(["shop-data", "MC_shop_other_eastus"])("keeps a disk in group %s", (group) => {
    const plan = teardown(worldOf([KUBE_SYSTEM, nodeIn(GROUP), volumeIn(group)]));
    expect([plan.blockers, rowOf(plan, "a/data")[1], expected(plan)]).toEqual([[], "Kept", ["lab"]]);
  });

  test("does not vouch for a disk beside the machines of a cluster that is not AKS", () => {
    const plan = teardown(worldOf([KUBE_SYSTEM, nodeIn("shop", {}), volumeIn("shop")]));
    expect([plan.blockers, expected(plan)]).toEqual([[], ["lab", "data is elsewhere"]]);
  });

  function connected(group: string) {
    const world = cloudWorld("azure");
    for (const object of [KUBE_SYSTEM, nodeIn(GROUP)]) world.put(object);
    world.claim("a/data", diskIn(group));
    return world;
  }

  test("promises no undo from copies that go with the group", () => {
    expect(teardown(connected("shop-data")).undo.text).toContain("can be restored");
    const { undo, blockers } = teardown(connected(GROUP));
    expect(undo.text).not.toContain("can be restored");
    expect(blockers).toMatchObject([{ message: expect.stringContaining("copyResourceGroup") }]);
  });

  test("is blocked by what others have in the group", () => {
    const world = connected("shop-data");
    world.disk(diskIn(GROUP, "by-hand"));
    world.addSource("second");
    world.claim("b/adopted", diskIn(GROUP, "adopted"), null, { source: "second" });
    expect(messages(teardown(world))).toEqual([
      expect.stringContaining("by-hand"),
      expect.stringContaining("pv-adopted"),
    ]);
  });
});
