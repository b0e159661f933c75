import { describe, expect, test, vi } from "vitest";
import { cronJob, pod } from "@/lab/manifests";
import { DAY } from "@/server/model/words";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { blockersOf, liveNode, podOn } from "@/testing/world-parts";
import { Inventory } from "./inventory";

const n1 = liveNode("n1");
const csi = (driver: string, volumeAttributes: object, volumeHandle?: string) => ({
  csi: { driver, volumeAttributes, volumeHandle },
});
const nfs = (path: string, server = "nas") => ({ nfs: { server, path } });
const nfsCsi = (share: string, more = {}) => csi("nfs.csi.k8s.io", { server: "nas", share, ...more });
const smb = (source: string, more = {}) => csi("smb.csi.k8s.io", { source, ...more });
const cephfs = (attributes: object) => csi("rook-ceph.cephfs.csi.ceph.com", { clusterID: "rook", ...attributes });
const subvolume = (name: string, path = `/volumes/csi/${name}/1a`) =>
  cephfs({ fsName: "fs", subvolumeName: name, subvolumePath: path });
const rootPath = (path: string, more = {}) => cephfs({ staticVolume: "true", rootPath: path, ...more });
const rbd = (attributes: object, handle?: string) =>
  csi("rbd.csi.ceph.com", { clusterID: "rook", pool: "fast", ...attributes }, handle);
const azure = (attributes: object, handle?: string) => csi("file.csi.azure.com", attributes, handle);

/** Each PV has a handle of its own, unless the source has one. */
const on = (pv: any, { csi: driver, ...inTree }: any) =>
  withFields(pv, {
    spec: { ...inTree, csi: driver && { ...driver, volumeHandle: driver.volumeHandle ?? pv.metadata.name } },
  });
const naming = (source: object) => ({ podSpec: { volumes: [{ name: "v", ...source }] } });
const mounting = (source: object, key = "a/p", phase = "Running") =>
  withFields(pod(key, naming(source)), { spec: { nodeName: "n1" }, status: { phase } });
function usedPvOn(source: object, name = "twin", policy = "Retain") {
  const [pvc, pv] = bound(`a/${name}`, { policy });
  return [pvc, on(pv, source), podOn(`a/${name}`, "n1", [name])];
}

const SAME: [string, any, any][] = [
  ["an NFS share through CSI and without", nfsCsi("/export", { subdir: "old" }), nfs("/export/old")],
  ["an NFS share without CSI and through it", nfs("/export/old"), nfsCsi("export/", { subDir: "./old" })],
  ["a folder inside an NFS volume", nfsCsi("/export/old"), nfsCsi("/export", { subdir: "old/logs" })],
  ["an NFS server's two spellings", nfsCsi("/e", { server: "nas.a.svc.cluster.local" }), nfs("/e", "NAS.a.svc")],
  ["a Filestore share", csi("filestore.csi.storage.gke.io", { ip: "nas", volume: "old" }), nfs("/old")],
  ["an EFS folder", csi("efs.csi.aws.com", {}, "fs-0a:/old"), nfs("/old", "fs-0a.efs.eu-west-1.amazonaws.com")],
  ["an SMB share", smb("//nas/share", { subdir: "old" }), smb("\\\\NAS\\Share\\Old")],
  ["an Azure share", azure({}, "group#account#old###a"), { azureFile: { shareName: "old", secretName: "s" } }],
  ["an Azure share over SMB", azure({ shareName: "old" }), smb("//account.file.core.windows.net/old")],
  ["a CephFS subvolume and its path", subvolume("old"), rootPath("/volumes/csi/old/1a")],
  ["a CephFS subvolume and its top folder", subvolume("old"), rootPath("/volumes/csi/old")],
  ["a CephFS subvolume with no path on record", cephfs({ subvolumeName: "old" }), rootPath("/volumes/csi/old/1a")],
  ["a CephFS subvolume without CSI", subvolume("old"), { cephfs: { monitors: ["m"], path: "/volumes/csi/old/1a" } }],
  ["an RBD image and a static PV", rbd({ imageName: "old" }), rbd({ staticVolume: "true" }, "old")],
  ["an RBD image without CSI", rbd({ imageName: "old" }), { rbd: { pool: "fast", image: "old" } }],
  ["an iSCSI LUN", csi("iscsi.csi.k8s.io", { iqn: "iqn.a", lun: "1" }), { iscsi: { iqn: "iqn.a", lun: 1 } }],
];

const APART: [string, any, any][] = [
  ["two folders of an NFS class", nfsCsi("/export", { subdir: "old" }), nfsCsi("/export", { subdir: "older" })],
  ["an NFS volume and the export above it", nfsCsi("/export", { subdir: "old" }), nfs("/export")],
  ["one path on two NFS servers", nfsCsi("/export"), nfs("/export", "other")],
  ["two EFS access points", csi("efs.csi.aws.com", {}, "fs-0a::fsap-1"), csi("efs.csi.aws.com", {}, "fs-0a::fsap-2")],
  ["two folders of an SMB class", smb("//nas/share", { subdir: "old" }), smb("//nas/share", { subdir: "new" })],
  ["one share name in two Azure accounts", azure({}, "group#one#old"), azure({}, "group#two#old")],
  ["two CephFS subvolumes", subvolume("old"), subvolume("new")],
  ["a CephFS subvolume and a view of its snapshot", subvolume("old"), subvolume("view", "/volumes/csi/old/")],
  ["one path in two Ceph file systems", rootPath("/old", { fsName: "a" }), rootPath("/old", { fsName: "b" })],
  ["one image name in two pools", rbd({ imageName: "old" }), { rbd: { pool: "slow", image: "old" } }],
  ["equal attributes that name no place", csi("x.test", { pool: "fast" }), csi("x.test", { pool: "fast" })],
];

const verdictWith = (stored: object, ...others: any[]) =>
  worldOf([n1, on(released("a/old"), stored), ...others]).volume("pv-old").verdict;

test.each(SAME)("%s are the same storage", (_what, stored, mounted) => {
  expect([verdictWith(stored), verdictWith(stored, ...usedPvOn(mounted))]).toEqual(["orphan", "held"]);
  if (mounted.csi?.volumeHandle) return;
  expect(verdictWith(stored, mounting(mounted))).toBe("in-use");
  expect(verdictWith(stored, cronJob("a/nightly", naming(mounted)))).toBe("held");
});

test.each(APART)("%s are not", (_what, stored, mounted) => {
  expect(verdictWith(stored, ...usedPvOn(mounted), mounting(mounted))).toBe("orphan");
});

test("a static PV that arrives after planning stops the delete of the subvolume under it", () => {
  const [pvc, pv] = bound("a/data");
  const world = worldOf([n1, pvc, on(pv, subvolume("old"))]);
  const { preconditions } = world.plan("delete-orphan", pvc).steps.find(({ destroysData }) => destroysData);
  expect(world.judge(preconditions).state).toBe("met");
  for (const object of usedPvOn(rootPath("/volumes/csi/old/1a"))) world.put(object);
  expect(world.judge(preconditions).note).toContain("pv-twin");
  expect(blockersOf(world.plan("delete-orphan", pvc))).toContain("pv-twin");
});

test.each([
  ["Retain", []],
  ["Delete", ["at-risk shared-disk x"]],
])("one share under two names, with the policy %s, gives %j", (policy, verdicts) => {
  const objects = [usedPvOn(nfsCsi("/e"), "x", policy), usedPvOn(nfsCsi("/e"), "y"), usedPvOn(nfs("/e"), "z")];
  expect(worldOf([n1, ...objects]).verdicts()).toEqual(verdicts);
});

describe("many on one share", () => {
  const share = nfsCsi("/export");
  const many = (count: number, make: (name: string) => any) =>
    Array.from({ length: count }, (_, i) => make(`v${String(i).padStart(4, "0")}`)).flat();
  const left = (name: string) => on(released(`a/${name}`), share);
  const unused = (name: string) => [bound(`a/${name}`)[0], on(bound(`a/${name}`)[1], share)];

  test.each([
    ["Released PVs", left],
    ["unused PVCs", unused],
    ["PVs and pods", (name: string) => [left(name), mounting(nfs("/export"), `a/${name}`)]],
  ])("twice the %s take about twice the work", (_what, make) => {
    const [few, twice] = [50, 100].map((count) => {
      const world = worldOf([n1, ...many(count, make)]);
      const reader = vi.spyOn(Inventory.prototype, "readerFor");
      world.findings();
      const reads = reader.mock.calls.length;
      reader.mockRestore();
      return world.findingsCache.volumes().reduce((work, { volume }) => work + volume.users.length, reads);
    });
    expect(twice).toBeLessThan(few * 2.3);
  });

  test("all are held by the last of them, for as long as it is wanted", () => {
    const kept = withFields(left("z"), { metadata: { annotations: { "unberth.io/keep": "" } } });
    const world = worldOf([...many(60, left), kept]);
    expect(world.verdicts()).toEqual([]);
    world.put(left("z"));
    world.findings();
    world.now += DAY;
    expect(world.findings().filter(({ verdict }) => verdict === "orphan")).toHaveLength(61);
  });

  test("a running pod is seen behind any number of finished ones", () => {
    const finished = many(60, (name) => mounting(share, `a/${name}`, "Succeeded"));
    expect(verdictWith(share, ...finished, mounting(share, "a/z"))).toBe("in-use");
  });
});
