import { describe, expect, test } from "vitest";
import { deployment, manifest } from "@/lab/manifests";
import { GIB } from "@/server/model/words";
import { readerOf } from "@/testing/views";
import { ago, bound, uidOf, withFields, worldOf } from "@/testing/world";
import { liveNode, ownerOf, podOn } from "@/testing/world-parts";

const ZONE = "topology.kubernetes.io/zone";

const nodes = ["n1", "n2"].flatMap((name) => [
  withFields(liveNode(name), { metadata: { labels: { [ZONE]: "eu-west-1b" } } }),
  manifest("storage.k8s.io/v1", "CSINode", name, { spec: { drivers: [] } }),
]);

function volume(key: string, driver = "absent.csi.test") {
  const [claim, pv] = bound(key, { driver });
  return [withFields(claim, { status: { capacity: { storage: "1Gi" } } }), pv];
}

const creating = (key: string, claims: string[], options: any = {}) =>
  withFields(podOn(key, options.node ?? "n1", claims, { phase: "Pending", ...options }), {
    status: { containerStatuses: [{ name: "main", state: { waiting: { reason: "ContainerCreating" } } }] },
  });

const web = deployment("shop/storefront");
const replicaSet = manifest("apps/v1", "ReplicaSet", "shop/rs", {}, { ownerReferences: ownerOf(web) });
const webPods = Array.from({ length: 38 }, (_, at) =>
  creating(`shop/web-${at}`, ["assets"], { owner: replicaSet, node: `n${1 + (at % 2)}`, minutes: 100 - at }),
);
const payroll = [0, 1].flatMap((at) => [...volume(`hr/wages-${at}`), creating(`hr/payroll-${at}`, [`wages-${at}`])]);

/** 40 pods in two namespaces, on two nodes, behind one driver that is not installed. */
const incident = (...more: any[]) =>
  worldOf([nodes, web, replicaSet, volume("shop/assets"), webPods, payroll, ...more]);

describe("pods that share a cause", () => {
  test("are one finding, which counts a claim that they share once", () => {
    const [finding, ...others] = incident().findings();
    expect(others).toEqual([]);
    expect(finding).toMatchObject({
      summary: "40 pods cannot start. Their volumes need CSI driver absent.csi.test, which is not installed.",
      subject: { name: "web-0" },
      bytes: 3 * GIB,
    });
    expect([finding.subjects?.length, finding.volumeIds.length]).toEqual([40, 3]);
    expect(finding.evidence[0].text).toBe(
      "It affects Deployment shop/storefront (38 pods), pod hr/payroll-0 and pod hr/payroll-1.",
    );
  });

  test("have evidence that does not grow with them", () => {
    const more = Array.from({ length: 100 }, (_, at) => [
      liveNode(`m${at}`),
      manifest("storage.k8s.io/v1", "CSINode", `m${at}`, { spec: { drivers: [] } }),
      creating(`shop/more-${at}`, ["assets"], { node: `m${at}` }),
    ]);
    const [{ subjects, evidence }] = incident(...more).findings();
    expect([subjects?.length, evidence.length]).toEqual([140, 22]);
  });

  test("stay the same finding while they come and go, so that it is announced once", () => {
    const world = incident();
    const [{ id }] = world.findings();
    for (const pod of [...webPods, payroll[2]]) world.remove(pod);
    expect(world.findings().filter(({ verdict }) => verdict === "stuck")).toMatchObject([
      { id, summary: expect.stringMatching(/^Pod hr\/payroll-1 cannot start/) },
    ]);
  });

  test("are apart from those with another cause, and from those in another cluster", () => {
    const world = incident(volume("ci/cache", "other.csi.test"), creating("ci/build", ["cache"]));
    world.addSource("second");
    for (const object of [...nodes, ...payroll]) world.put(object, "second");
    const stuck = world.findings().filter(({ verdict }) => verdict === "stuck");
    expect(stuck.map(({ subject, subjects }) => [subject.source, subjects?.length ?? 1])).toEqual([
      ["lab", 40],
      ["second", 2],
      ["lab", 1],
    ]);
  });

  test("are listed and counted under each of their namespaces", async () => {
    const page = await readerOf(incident())("findings.browse", { namespace: "hr" });
    expect(page.items).toMatchObject([{ finding: { subjectCount: 40 } }]);
    expect(page.namespaces).toEqual([
      { name: "hr", count: 1 },
      { name: "shop", count: 1 },
    ]);
  });

  test("are only those of a person's own namespaces, to that person", async () => {
    const world = incident();
    const read = readerOf(world, [{ role: "viewer", namespaces: ["hr"] }]);
    const list = await read("findings.list");
    expect(list.items).toMatchObject([{ summary: expect.stringMatching(/^2 pods cannot start/), bytes: 2 * GIB }]);
    const page = await read("volumes.get", { id: world.volume("wages-0").volume.id });
    expect(page.findings).toMatchObject([{ elsewhere: 1 }]);
    expect(JSON.stringify([list, page, await read("search.find", { q: "e" })])).not.toMatch(
      /shop|storefront|web-|assets/,
    );
  });
});

test("an error that names a pod of another namespace is quoted without that name", async () => {
  const pod = creating("shop/app", ["data"]);
  const event = manifest("v1", "Event", "shop/app.1", {
    type: "Warning",
    reason: "FailedMount",
    message: 'MountVolume.SetUp failed for volume "pv-data" : image pool/one of shop/app is locked by hr/payroll-0.',
    involvedObject: { kind: "Pod", namespace: "shop", name: "app", uid: uidOf(pod) },
    lastTimestamp: ago(1),
  });
  const world = worldOf([liveNode("n1"), manifest("v1", "Namespace", "hr", {}), volume("shop/data"), pod, event]);
  const seenBy = async (...namespaces: string[]) => {
    const read = readerOf(world, [{ role: "viewer", namespaces }]);
    const id = world.volume("data").volume.id;
    return JSON.stringify([await read("findings.list"), await read("volumes.get", { id })]);
  };
  expect(await seenBy("shop")).toContain("image pool/one of shop/app is locked by [hidden].");
  expect(await seenBy("shop")).not.toContain("payroll");
  expect(await seenBy("shop", "hr")).toContain("locked by hr/payroll-0.");
});

describe("the palette", () => {
  test.each([
    ["web-17", "web-17"],
    ["pod/web-17", "web-17"],
    ["shop/web-1", "web-1"],
    ["storefront", "storefront"],
  ])("finds the cause by %s", async (q, name) => {
    const { findings } = await readerOf(incident())("search.find", { q });
    expect(findings).toMatchObject([{ name, namespace: "shop", cause: expect.stringContaining("absent.csi.test") }]);
  });

  test("gives the cause as it is for the pod that was typed", async () => {
    const drivers = [{ name: "absent.csi.test" }];
    const read = readerOf(incident(manifest("storage.k8s.io/v1", "CSINode", "n3", { spec: { drivers } })));
    const causeOf = async (q: string) => (await read("search.find", { q })).findings[0].cause;
    expect(await causeOf("web-17")).toMatch(/not registered on node n2\.$/);
    expect(await causeOf("storefront")).toMatch(/not registered on their nodes\.$/);
  });

  test("leads to a list that has the finding", async () => {
    expect((await readerOf(incident())("findings.browse", { q: "shop/storefront" })).total).toBe(1);
  });

  test("finds a claim's finding by the workload that waits for the claim", async () => {
    const claim = manifest("v1", "PersistentVolumeClaim", "shop/new", {
      spec: { storageClassName: "typo" },
      status: { phase: "Pending" },
    });
    const world = worldOf([web, replicaSet, claim, podOn("shop/web-0", undefined, ["new"], { owner: replicaSet })]);
    const { findings } = await readerOf(world)("search.find", { q: "storefront" });
    expect(findings).toMatchObject([{ rule: "pending-claim", name: "storefront" }]);
  });
});

describe("a volume's page", () => {
  test("leads with its own pod, and counts the others", async () => {
    const world = incident();
    const page = await readerOf(world)("volumes.get", { id: world.volume("wages-1").volume.id });
    expect(page.verdict).toBe("stuck");
    expect(page.sentence).toMatch(/^Pod hr\/payroll-1 cannot start\. Its volume needs/);
    expect(page.findings).toMatchObject([{ elsewhere: 39 }]);
    expect(page.chain[0].items).toMatchObject([{ state: "Cannot start", faulty: true }]);
  });

  test("has one finding however many of its pods wait", async () => {
    const world = incident();
    const page = await readerOf(world)("volumes.get", { id: world.volume("assets").volume.id });
    expect(page.findings).toMatchObject([{ subjectCount: 38, elsewhere: 2 }]);
  });

  test("shows the zones of its disk and of its node", async () => {
    const [claim, pv] = volume("shop/data");
    const matchExpressions = [{ key: "topology.ebs.csi.aws.com/zone", operator: "In", values: ["eu-west-1a"] }];
    const zoned = withFields(pv, {
      spec: { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } } },
    });
    const world = worldOf([nodes, claim, zoned, creating("shop/app", ["data"])]);
    const { zones, chain } = await readerOf(world)("volumes.get", { id: world.volume("data").volume.id });
    expect(zones).toEqual(["eu-west-1a"]);
    expect(chain.slice(-2).map(({ items }) => items[0].note)).toEqual(["eu-west-1b", "absent.csi.test, eu-west-1a"]);
  });
});
