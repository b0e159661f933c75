import { describe, expect, test, vi } from "vitest";
import { deployment, statefulSet } from "@/lab/manifests";
import { Pods } from "@/server/model/kubernetes/workloads";
import { bound, withFields, worldOf } from "@/testing/world";
import { attachmentOf, deleted, downNode, liveNode, localOn, podOn, postgresOn, setOn } from "@/testing/world-parts";
import { nodeRules } from ".";

const nodes = [liveNode("n1"), liveNode("n2")];
const OUT_OF_SERVICE = { spec: { taints: [{ key: "node.kubernetes.io/out-of-service", effect: "NoExecute" }] } };
const playbooksOf = (finding: any) => finding.remedies.map(({ playbook }) => playbook);
const relatedOf = (finding: any) => finding.related.map(({ name }) => name);

function only(objects: any[], options = {}) {
  const findings = worldOf(objects, options).findings();
  expect(findings.map(({ rule }) => rule)).toHaveLength(1);
  return findings[0];
}

test("the pod rules read nothing for a healthy pod", () => {
  const world = worldOf([nodes, bound("a/data"), podOn("a/app", "n1", ["data"])]);
  const inventory = world.inventory();
  const [pod] = inventory.at("lab").list(Pods);
  const reads = vi.spyOn(inventory, "readerFor");
  const podRules = nodeRules.rules.filter((rule: any) => rule.kind === Pods);
  expect(podRules.map((rule: any) => rule.check(pod, inventory))).toEqual([null, null]);
  expect(reads).not.toHaveBeenCalled();
});

describe("a stranded pod", () => {
  const set = statefulSet("a/db");

  test("of a set that makes its claim has a one-click fix", () => {
    const finding = only([nodes, set, podOn("a/db-0", undefined, ["data-db-0"], { owner: set })]);
    expect(finding.summary).toBe("Pod a/db-0 can never start: PVC data-db-0 does not exist.");
    expect(playbooksOf(finding)).toEqual(["delete-stranded-pod"]);
  });

  test.each([
    ["a Deployment's", deployment("a/web"), "data"],
    ["a set's, on a PVC that the set does not make", set, "shared"],
    ["a bare one", undefined, "data"],
  ])("has no fix when it is %s", (_what, owner, claim) => {
    expect(only([nodes, owner ?? [], podOn("a/db-0", undefined, [claim], { owner })]).remedies).toEqual([]);
  });

  test("is not reported while it is young, or while claims are unread", () => {
    expect(worldOf([podOn("a/p", undefined, ["data"], { minutes: 1 })]).verdicts()).toEqual([]);
    expect(worldOf([podOn("a/p", undefined, ["data"])], { unread: ["PersistentVolumeClaim"] }).verdicts()).toEqual([]);
  });

  test("whose claim lost its PV is rebuilt, since deleting the pod would not help", () => {
    const world = worldOf([nodes, setOn(["n1", "n2"])]);
    for (const object of localOn("db/data-store-1", "n2").slice(1)) world.remove(object);
    world.put(withFields(localOn("db/data-store-1", "n2")[0], { status: { phase: "Lost" } }));
    world.put(podOn("db/store-1", undefined, ["data-store-1"]));
    expect(world.findings().map(playbooksOf)).toEqual([["rebuild-replica"]]);
  });
});

describe("a local volume whose node is gone", () => {
  const lost = [liveNode("n1"), setOn(["n1", "n9"]), podOn("db/store-1", undefined, ["data-store-1"])];

  test("is stuck, with its pod", () => {
    const finding = only(lost);
    expect(finding).toMatchObject({ verdict: "stuck", subject: { name: "data-store-1" } });
    expect([relatedOf(finding).at(-1), playbooksOf(finding)]).toEqual(["store-1", ["rebuild-replica"]]);
  });

  test("is not reported when nodes are unread, or when a node of another name has the label", () => {
    expect(worldOf(lost, { unread: ["Node"] }).verdicts()).toEqual([]);
    expect(
      worldOf([...lost, liveNode("ip-9.internal", { labels: { "kubernetes.io/hostname": "n9" } })]).verdicts(),
    ).toEqual([]);
  });
});

describe("attachments", () => {
  const volume = [bound("a/data"), podOn("a/new", "n2", ["data"], { phase: "Pending" })];
  const onN1 = attachmentOf("pv-data", "n1");

  test.each([
    ["a deleted node", [liveNode("n2"), onN1], "which has been deleted"],
    [
      "a failed detach",
      [nodes, deleted(attachmentOf("pv-data", "n1", { status: { detachError: { message: "busy" } } }))],
      "does not detach",
    ],
  ])("%s is one finding, which names the pod that waits", (_what, objects, words) => {
    const finding = only([...volume, ...objects]);
    expect(finding).toMatchObject({ rule: "stuck-attachment", summary: expect.stringContaining(words) });
    expect(relatedOf(finding)).toContain("new");
  });

  test("one whose PV is gone can never finish, unless PVs are merely unread", () => {
    expect(only([nodes, onN1]).summary).toBe("PV pv-data will never detach from node n1 by itself. The PV is gone.");
    expect(worldOf([nodes, onN1], { unread: ["PersistentVolume"] }).verdicts()).toEqual([]);
  });

  test("a detach that has just begun is no finding", () => {
    expect(worldOf([...volume, nodes, deleted(onN1, 1)]).verdicts()).toEqual([]);
  });

  test.each([
    ["a pod is using it", [nodes, podOn("a/old", "n1", ["data"])], "where pod old is using it", []],
    ["a pod is terminating", [nodes, deleted(podOn("a/old", "n1", ["data"]))], "still terminating", []],
    [
      "the kubelet has it mounted",
      [
        liveNode("n1", { status: { volumesInUse: ["kubernetes.io/csi/disk.csi.lab.test^disk-a/data"] } }),
        liveNode("n2"),
      ],
      "has not unmounted it",
      [],
    ],
    ["nothing uses it", [nodes], "where nothing uses it", ["release-attachment"]],
  ])("Multi-Attach where %s", (_what, objects, words, playbooks) => {
    const finding = only([...volume, onN1, ...objects]);
    expect(finding).toMatchObject({ rule: "multi-attach", summary: expect.stringContaining(words) });
    expect(playbooksOf(finding)).toEqual(playbooks);
  });

  test("a volume for many nodes has no Multi-Attach", () => {
    const shared = withFields(bound("a/data")[1], { spec: { accessModes: ["ReadWriteMany"] } });
    expect(worldOf([...volume, shared, nodes, onN1, podOn("a/old", "n1", ["data"])]).verdicts()).toEqual([]);
  });

  test("a down node is one finding for its pod, its attachment and the pod that waits", () => {
    const finding = only([...volume, onN1, downNode("n1"), liveNode("n2"), deleted(podOn("a/old", "n1", ["data"]))]);
    expect(finding.summary).toBe("1 pod cannot finish terminating and 1 volume cannot move. Node n1 is down.");
    expect([relatedOf(finding), playbooksOf(finding)]).toEqual([["old", "new", "data", "csi-n1"], ["fence-node"]]);
  });
});

test("a down node with local replicas offers the reclaim first, and is left alone in its first minutes", () => {
  const stuck = [liveNode("n1"), postgresOn(["n1", "n2"]), deleted(podOn("db/pg-2", "n2", ["pg-2"]))];
  expect(playbooksOf(only([...stuck, downNode("n2")]))).toEqual(["reclaim-node", "fence-node"]);
  expect(worldOf([...stuck, downNode("n2", {}, 1)]).verdicts()).toEqual([]);
});

test("the out-of-service taint is a risk only once the node is Ready again", () => {
  expect(worldOf([liveNode("n1", OUT_OF_SERVICE), downNode("n2", OUT_OF_SERVICE)]).verdicts()).toEqual([
    "at-risk leftover-out-of-service n1",
  ]);
});
