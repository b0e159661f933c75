import { describe, expect, test } from "vitest";
import { pv } from "@/lab/manifests";
import { FinishedTasks, Measurements, moveKey } from "@/server/inventory/move-notes";
import { brokenExpectation } from "@/server/model/edits";
import { valueAt } from "@/server/model/json";
import { PROVISIONED_BY } from "@/server/model/kubernetes/storage";
import { SCRATCH_LABEL } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import { DAY, GIB, MINUTE } from "@/server/model/words";
import { cloudWorld, DRIVERS, uuid } from "@/testing/cloud-world";
import { HOST, moveWorld, sparePv, stepOf, temporaryClaimsOf, tiedTo, volume, ZONE } from "@/testing/move-world";
import { lapsedIn } from "@/testing/notes";
import { patched, runningDeployment } from "@/testing/workloads";
import { ago, uidOf, withFields } from "@/testing/world";
import { podOn } from "@/testing/world-parts";

const DISKS = { storageClass: "disks" };
const made = (options: any = {}) =>
  pv("new", { policy: "Delete", annotations: { [PROVISIONED_BY]: "lab" }, affinity: { [ZONE]: "a" }, ...options });

/** A move whose temporary claim has been created and, given `newPv`, bound. */
function begun(options: object, newPv?: any, world = moveWorld(newPv?.status ? [newPv] : [])) {
  const plan = world.move(options);
  expect(plan.blockers).toEqual([]);
  const [manifest] = temporaryClaimsOf(plan);
  const token = manifest.metadata.labels[SCRATCH_LABEL];
  const { namespace, name } = manifest.metadata;
  const live = {
    claim: withFields(manifest, {
      spec: { volumeName: newPv?.metadata.name },
      status: { phase: newPv ? "Bound" : "Pending" },
    }),
    pv:
      newPv &&
      withFields(newPv, { spec: { claimRef: { namespace, name, uid: uidOf(manifest) } }, status: { phase: "Bound" } }),
  };
  for (const object of Object.values(live)) if (object) world.put(object);
  const { undo, done: binds } = stepOf(plan, /^(Make the new|Take PV)/);
  let destroyed = false;

  function perform(act: any) {
    if (act.type === "remember") return world.store.remember(act);
    const key = act.target.kind === "PersistentVolume" ? "pv" : "claim";
    expect(brokenExpectation(act.expect, (path) => valueAt(live[key], path))).toBeFalsy();
    if (act.type === "patch") return world.put((live[key] = patched(live[key], act)));
    world.remove(live[key]);
    live[key] = undefined;
  }

  /** The provisioner goes first, as it can, and looks at nothing but the phase and the policy. */
  function reconcile() {
    if (!live.pv || live.claim) return;
    if (live.pv.status.phase === "Released" && live.pv.spec.persistentVolumeReclaimPolicy !== "Retain") {
      world.remove(live.pv);
      [live.pv, destroyed] = [undefined, true];
    } else {
      const phase = live.pv.spec.claimRef ? "Released" : "Available";
      world.put((live.pv = withFields(live.pv, { status: { phase } })));
    }
  }

  return {
    world,
    plan,
    live,
    undo,
    binds,
    checkPv() {
      const step = stepOf(plan, /^Check the new PV/);
      world.select(step.select).forEach(perform);
      return world.judge(step.done);
    },
    measure: (what: any, fields: object = {}) =>
      world.store.remember(
        noteOn(Measurements, moveKey(token, what), {
          usedBytes: 0,
          files: 0,
          freeBytes: GIB,
          freeInodes: 1000,
          ...fields,
        }),
      ),
    finish: (task: any) => world.store.remember(noteOn(FinishedTasks, moveKey(token, task), {})),
    discard: () => {
      const { select, repair, done } = undo.at(-1);
      world.select(select).forEach(perform);
      for (let looks = 0; looks < 10 && world.judge(done).state === "pending"; looks++) {
        world.select(repair).forEach(perform);
        reconcile();
      }
      const { state, note } = world.judge(done);
      const left = live.pv && `${live.pv.status.phase} ${live.pv.spec.persistentVolumeReclaimPolicy}`;
      return { state, note, destroyed, left, claim: live.claim };
    },
  };
}

describe("before anything is written, the new PV", () => {
  const onN1 = { csi: undefined, local: { path: "/data" }, nodeAffinity: tiedTo({ [HOST]: "n1" }) };
  const hostPath = (path: string, affinity?: object) =>
    made({ affinity, spec: { csi: undefined, hostPath: { path } } });
  const share = (path: string) => ({ csi: undefined, nfs: { server: "nas", path }, nodeAffinity: undefined });

  test.each<[string, object, any, any[], RegExp]>([
    [
      "has the old one's handle",
      { storageClass: "fast" },
      made({ handle: "disk-shop/data" }),
      [],
      /under another name/,
    ],
    [
      "is a folder in its export",
      { size: "1Gi" },
      made({ spec: share("/a/b") }),
      volume("data", share("/a")),
      /within the other/,
    ],
    [
      "has it as a folder",
      { size: "1Gi" },
      made({ spec: share("/a") }),
      volume("data", share("/a/b")),
      /within the other/,
    ],
    [
      "lies in its path on a node",
      { size: "1Gi" },
      hostPath("/data/x", { [ZONE]: "a" }),
      volume("data", onN1),
      /within the other/,
    ],
    [
      "is another PV's storage",
      { size: "1Gi" },
      made({ handle: "disk-shop/logs" }),
      volume("logs"),
      /pv-logs uses the same/,
    ],
    ["is a host path on any node", { size: "1Gi" }, hostPath("/new"), [], /names no node/],
    ["is in another zone than asked", { zone: "b" }, made(), [], /in zone a, which is not what was asked/],
    ["is on the node to leave", { awayFrom: "n1" }, made({ affinity: { [HOST]: "n1" } }), [], /not what was asked/],
    [
      "is where the pods cannot run",
      { storageClass: "now" },
      made({ affinity: { [ZONE]: "b" } }),
      runningDeployment("app", ["data"], { nodeSelector: { [ZONE]: "a" } }),
      /pods cannot run/,
    ],
    [
      "was there before, and is not in the plan",
      { storageClass: "now" },
      made({ annotations: { [PROVISIONED_BY]: "lab", "pv.kubernetes.io/bound-by-controller": "yes" } }),
      [],
      /was there before/,
    ],
  ])("is refused if it %s", (_, options, newPv, objects, note) => {
    expect(begun(options, newPv, moveWorld(objects)).checkPv()).toEqual({
      state: "failed",
      note: expect.stringMatching(note),
    });
  });

  test("is refused once another pod names its claim", () => {
    const move = begun({ storageClass: "fast" }, made());
    expect(move.checkPv()).toEqual({ state: "met", note: "PV new is in zone a." });
    move.world.put(podOn("shop/nosy", "n1", [move.live.claim.metadata.name]));
    expect(move.checkPv().note).toContain("shop/nosy");
  });

  test("is given up on when its provisioner asks for another node", () => {
    const { world, live, binds } = begun({ storageClass: "fast" });
    expect(world.judge(binds).state).toBe("pending");
    world.put(withFields(live.claim, { metadata: { annotations: {} } }));
    expect(world.judge(binds).note).toBe("No volume could be made for node n1.");
  });

  test.each([
    ["a", [0, 2]],
    ["b", [1, 1]],
  ])("in zone %s decides how many volumes each helper mounts", (zone, mounts) => {
    const move = begun({ storageClass: "now" }, made({ affinity: { [ZONE]: zone } }));
    move.checkPv();
    const claimsOf = (title: RegExp) =>
      move.world
        .select(stepOf(move.plan, title).select)
        .flatMap(({ manifest }) => manifest.spec.volumes.filter(({ persistentVolumeClaim }) => persistentVolumeClaim));
    expect([claimsOf(/if it takes two/).length, claimsOf(/that copies/).length]).toEqual(mounts);
  });
});

test("the copy needs an empty volume with room for the bytes and the files, and the swap a verified copy", () => {
  const { world, plan, measure, finish } = begun({ storageClass: "fast" }, made());
  const mayCopy = () => world.judge(stepOf(plan, /^Copy/).preconditions);
  expect(mayCopy().state).toBe("failed");
  measure("target", { files: 1 });
  measure("source");
  expect(mayCopy().note).toContain("is not empty");
  measure("target");
  measure("source", { usedBytes: 0.95 * GIB });
  expect(mayCopy().note).toContain("the new volume has 1 GiB free");
  measure("source", { files: 950 });
  expect(mayCopy().note).toContain("1,000 inodes free");
  measure("target", { freeInodes: null });
  expect(mayCopy().state).toBe("met");

  const [verified] = stepOf(plan, /^Set the new PV/).preconditions;
  expect(world.judge([verified]).note).toContain("no record that this run verified");
  finish("verify");
  expect(world.judge([verified]).state).toBe("met");
});

test("the copy stops for a PV that now uses the storage on the old storage, even a Released one", () => {
  const { world, plan } = begun({ storageClass: "fast" }, made());
  const guard = stepOf(plan, /^Copy/).meanwhile.filter(({ type }) => type === "movable");
  expect(world.judge(guard).state).toBe("met");
  world.put(withFields(pv("twin", { handle: "disk-shop/data" }), { status: { phase: "Released" } }));
  expect(world.judge(guard).note).toContain("PV twin now uses the storage");
});

describe("when the move is called off", () => {
  test("a claim with no volume is deleted, once its provisioner has had time to finish", () => {
    const { world, live, discard } = begun({ storageClass: "fast" });
    world.put(withFields(live.claim, { metadata: { creationTimestamp: ago(0) } }));
    expect(discard()).toMatchObject({ state: "pending", claim: expect.anything() });
    world.now += 2 * MINUTE;
    expect(discard()).toMatchObject({ state: "met", claim: undefined });
  });

  test.each(["Delete", "Retain"])("a PV that was made for it with %s goes with its disk", (policy) => {
    expect(begun({ storageClass: "fast" }, made({ policy })).discard()).toMatchObject({
      state: "met",
      destroyed: true,
    });
  });

  test("its cloud disk must be seen to go too", () => {
    const cloud = cloudWorld("openstack");
    const disk = cloud.disk(uuid(1));
    const move = begun({ size: "1Gi" }, made({ driver: DRIVERS.openstack, handle: uuid(1) }), moveWorld([], {}, cloud));
    expect(move.discard()).toMatchObject({ state: "pending", destroyed: true });
    cloud.store.remove("cloud", cloud.store.kindById("Disk")!, undefined, disk.name);
    expect(move.discard().state).toBe("met");
  });

  test("a made PV that came with files, or is the old storage, is kept for a person", () => {
    const withFiles = begun({ storageClass: "fast" }, made());
    withFiles.checkPv();
    withFiles.measure("target", { files: 3 });
    for (const move of [withFiles, begun({ storageClass: "fast" }, made({ handle: "disk-shop/data" }))])
      expect(move.discard()).toMatchObject({ state: "failed", destroyed: false, left: "Released Retain" });
  });

  test("a made PV that nobody has looked into goes only if its folder is named after it", () => {
    const onN1 = { csi: undefined, local: { path: "/data" }, nodeAffinity: tiedTo({ [HOST]: "n1" }) };
    const folders = [
      (path: string) => ({ csi: undefined, hostPath: { path } }),
      (path: string) => ({ csi: undefined, nfs: { server: "nas", path } }),
      (subDir: string) => ({
        csi: { driver: "nfs", volumeHandle: "h", volumeAttributes: { server: "nas", share: "/", subDir } },
      }),
    ];
    for (const folder of folders) {
      const on = (pathFor: (claim: any) => string) => {
        const move = begun({ size: "1Gi" }, made({ policy: "Retain" }), moveWorld(volume("data", onN1)));
        move.world.put((move.live.pv = withFields(move.live.pv, { spec: folder(pathFor(move.live.claim)) })));
        return move;
      };
      for (const path of ["/data", "/exports/shop"])
        expect(on(() => path).discard()).toMatchObject({ destroyed: false, left: "Released Retain" });
      expect(on(({ metadata }) => `/exports/shop-${metadata.name}`).discard().destroyed).toBe(true);
      expect(on((claim) => `/exports/pvc-${uidOf(claim)}`).discard().destroyed).toBe(true);
      const seenEmpty = on(() => "/exports/shop");
      seenEmpty.measure("target");
      expect(seenEmpty.discard().destroyed).toBe(true);
    }
  });

  test.each(["Delete", "Recycle", "Retain"])("a borrowed PV with %s and files on it goes back untouched", (policy) => {
    const move = begun(DISKS, sparePv("s", "n1", { policy, annotations: { [PROVISIONED_BY]: "static" } }));
    move.checkPv();
    move.measure("target", { files: 3 });
    expect(move.undo.slice(0, -1).flatMap(({ select }) => move.world.select(select))).toEqual([]);
    expect(move.discard()).toMatchObject({
      state: "met",
      destroyed: false,
      left: `Available ${policy}`,
      claim: undefined,
    });
  });

  test("a borrowed PV with part of the copy is Available again only once it has been emptied", () => {
    const [emptied, not] = [0, 1].map(() => {
      const move = begun(DISKS, sparePv("s", "n1", { policy: "Delete" }));
      move.checkPv();
      move.measure("target");
      move.measure("source");
      return move;
    });
    const acts = emptied.undo.slice(0, -1).flatMap(({ select }) => emptied.world.select(select));
    expect(acts).toMatchObject([{ type: "create" }, { type: "run-helper", task: { name: "empty-target" } }]);
    emptied.finish("empty-target");
    expect(emptied.discard()).toMatchObject({ state: "met", left: "Available Delete" });
    expect(not.discard()).toMatchObject({ state: "failed", left: "Released Retain" });
  });

  test("files that came to a borrowed PV while the workload stopped are not taken for the copy", () => {
    const move = begun(DISKS, sparePv("s", "n1", { policy: "Retain" }));
    const { steps } = move.plan;
    const last = steps[steps.indexOf(stepOf(move.plan, /^Copy/)) - 1];
    move.checkPv();
    move.measure("target");
    move.measure("source");
    expect(last.title).toBe("Check that the new volume is still empty");
    move.measure("target", { files: 1 });
    expect(move.world.judge(last.done).state).toBe("failed");
    expect(move.undo.slice(0, -1).flatMap(({ select }) => move.world.select(select))).toEqual([]);
    expect(move.discard()).toMatchObject({ state: "met", left: "Available Retain" });
  });

  test("a PV that another claim took first is left alone", () => {
    const move = begun(DISKS, undefined, moveWorld([sparePv("s", "n1", { policy: "Delete" })]));
    move.world.put(
      withFields(sparePv("s", "n1", { policy: "Delete", claim: "shop/other" }), { status: { phase: "Bound" } }),
    );
    expect(move.world.select(move.undo.at(-1).repair)).toMatchObject([{ type: "delete" }]);
  });
});

test("a move's notes are dropped together, long after it", () => {
  const move = begun({ storageClass: "fast" }, made());
  move.checkPv();
  move.measure("target");
  move.finish("verify");
  const lapsed = () => lapsedIn(move.world).filter((note) => note.startsWith("move-"));
  expect(lapsed()).toEqual([]);
  move.world.now += 91 * DAY;
  expect(lapsed()).toHaveLength(3);
});
