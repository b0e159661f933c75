import { describe, expect, test } from "vitest";
import { snapshotClass } from "@/lab/csi/snapshot-kinds";
import { claim, namespace, pod } from "@/lab/manifests";
import { mergePatchFor } from "@/server/model/edits";
import { DAY, MINUTE } from "@/server/model/words";
import { beyondConsent } from "@/server/runs/standing-consent";
import { actsOf, cinderTag, cloudWorld, diskRef } from "@/testing/cloud-world";
import { bound, NOW, withFields, worldOf } from "@/testing/world";
import { purgesDue } from "./due-purges";

/** A world as it stands after the claim a/data was put in quarantine. */
function binned(options = {}) {
  const [pvc, volume] = bound("a/data");
  const annotations = { team: "web", "pv.kubernetes.io/bind-completed": "yes" };
  const world = worldOf([
    namespace("a"),
    withFields(pvc, { metadata: { labels: { app: "shop" }, annotations } }),
    volume,
  ]);
  const plan = world.plan("quarantine", pvc, options);
  const { metadata, spec }: any = mergePatchFor(
    plan.steps.flatMap(({ act }) => (act?.type === "patch" ? act.edits : [])),
    volume,
  );
  const marked = { annotations: { ...volume.metadata.annotations, ...metadata.annotations } };
  const pv = withFields(volume, {
    metadata: marked,
    spec,
    status: { phase: "Released", lastPhaseTransitionTime: new Date(NOW).toISOString() },
  });
  world.findings();
  world.put(pv);
  world.remove(pvc);
  for (const { act } of plan.steps) if (act?.type === "remember") world.store.remember(act);
  return { world, plan, pv };
}

describe("quarantine", () => {
  test("sets Retain, marks the PV, then deletes the claim, with nothing to type", () => {
    const { plan } = binned();
    expect(actsOf(plan)).toEqual(["patch pv-data", "patch pv-data", "delete data"]);
    expect([plan.blockers, plan.confirmations, plan.steps.filter((step) => step.destroysData)]).toEqual([[], [], []]);
  });

  test("holds the volume for the period, after which it is an orphan at once", () => {
    const { world, pv } = binned();
    expect(world.volume("pv-data").verdict).toBe("held");
    world.now += 7 * DAY - MINUTE;
    expect(world.verdicts()).toEqual([]);
    expect(world.plan("delete-orphan", pv).blockers).toMatchObject([
      { message: expect.stringContaining("recycle bin") },
    ]);
    world.now += MINUTE;
    expect(world.findings()).toMatchObject([
      { verdict: "orphan", remedies: [{ title: "Purge" }, { title: "Restore" }] },
    ]);
  });

  test("holds for good when the date cannot be read", () => {
    const { world, pv } = binned();
    world.put(withFields(pv, { metadata: { annotations: { "unberth.io/quarantined-until": "soon" } } }));
    world.now += 900 * DAY;
    expect(world.verdicts()).toEqual([]);
  });

  test("is refused for a claim in use, or with no volume", () => {
    const [pvc, pv] = bound("a/data");
    const world = worldOf([
      pvc,
      pv,
      claim("a/empty"),
      withFields(pod("a/p", { claims: ["data"] }), { spec: { nodeName: "n" } }),
    ]);
    for (const target of [pvc, claim("a/empty")]) expect(world.plan("quarantine", target).blockers).not.toEqual([]);
  });

  test("only marks a disk", () => {
    const world = cloudWorld("openstack");
    const tags = cinderTag("old-mnopqrstuvwx");
    world.disk("d", { tags });
    const { steps } = world.plan("quarantine", diskRef("d"), { days: 1 });
    expect(steps).toHaveLength(1);
    world.disk("d", { tags: { ...tags, ...(steps[0].act as any).tags } });
    expect(world.diskVerdicts()).toEqual([]);
    world.now += DAY;
    expect(world.diskVerdicts()).toEqual(["orphan d"]);
  });
});

describe("restoring", () => {
  test("brings back the claim with its own labels, and sets Delete only once it is bound", () => {
    const { world, pv } = binned();
    const { steps, blockers, confirmations } = world.plan("restore-volume", pv) as any;
    expect([blockers, confirmations]).toEqual([[], []]);
    expect(steps[1].act.manifest.metadata).toEqual({
      namespace: "a",
      name: "data",
      labels: { app: "shop" },
      annotations: { team: "web" },
    });
    expect(steps[1].act.manifest.spec).toMatchObject({
      volumeName: "pv-data",
      resources: { requests: { storage: "1Gi" } },
    });
    expect(steps[2].act.expect).toEqual([{ path: ["status", "phase"], value: "Bound" }]);
    expect(steps[2].act.edits.at(-1).value).toBe("Delete");
  });

  test("never sets Delete when the saved claim has been damaged", () => {
    const { world, pv } = binned();
    world.put(
      withFields(pv, { metadata: { annotations: { ...pv.metadata.annotations, "unberth.io/saved-claim": "{" } } }),
    );
    expect(JSON.stringify(world.plan("restore-volume", pv).steps)).not.toContain("Delete");
  });

  test("leaves a new claim of the old name alone, and offers another name", () => {
    const { world, pv } = binned();
    world.put(withFields(claim("a/data"), { metadata: { uid: "new" } }));
    expect(world.plan("restore-volume", pv).blockers).toHaveLength(1);
    expect(world.plan("restore-volume", pv, { claimName: "data-old" }).blockers).toEqual([]);
  });
});

describe("purging by itself", () => {
  const listsOf = (world) => purgesDue(world.inventory()).map(({ state }) => state);

  test("never happens unless it was ordered, with a typed name", () => {
    const [plain, ordered] = [binned(), binned({ purge: true })];
    expect(ordered.plan.confirmations).toMatchObject([{ expected: "data" }]);
    expect(listsOf(ordered.world)).toEqual([]);
    for (const { world } of [plain, ordered]) world.now += 7 * DAY;
    expect([listsOf(plain.world), listsOf(ordered.world)]).toEqual([[], ["due"]]);
  });

  test("waits for what is unread, stops for what is kept, and lapses once another claim has had the volume", () => {
    const { world, pv } = binned({ purge: true });
    world.now += 7 * DAY;
    world.put(
      withFields(pv, { metadata: { annotations: { ...pv.metadata.annotations, "unberth.io/keep": "audit" } } }),
    );
    expect(listsOf(world)).toEqual(["stopped"]);
    world.put(withFields(pv, { spec: { claimRef: { ...pv.spec.claimRef, uid: "another" } } }));
    expect(listsOf(world)).toEqual(["lapsed"]);
    world.addSource("lab", "kubernetes", { unread: ["PersistentVolume"] });
    expect(listsOf(world)).toEqual([]);
  });

  const namesake = (uid: string) =>
    withFields(claim("a/data", { volumeName: "fresh" }), { metadata: { uid }, status: { phase: "Bound" } });

  test("stops as soon as the claim comes back, and so does a purge that is under way", () => {
    const { world, pv } = binned({ purge: true });
    const options = { overrule: ["quarantine"], overruleReason: "Early" };
    const checks = world.plan("delete-orphan", pv, options).steps.flatMap(({ preconditions }) => preconditions);
    expect(world.judge(checks).state).toBe("met");
    world.put(namesake("new"));
    expect([listsOf(world), world.judge(checks).state]).toEqual([["stopped"], "failed"]);
  });

  test("can be ordered again by someone who is told of that claim, though not of the next", () => {
    const { world, pv } = binned({ purge: true });
    world.put(namesake("new"));
    const again = world.plan("quarantine", pv, { purge: true });
    expect(again.confirmations.map(({ expected }) => expected)).toEqual(["pv-data", "data"]);
    for (const { act } of again.steps) if (act?.type === "remember") world.store.remember(act);
    world.now += 7 * DAY;
    const consent = { planId: "plan", playbook: "delete-orphan", target: again.target, bytes: 2 ** 30 };
    const beyond = (more = {}) => beyondConsent(world.plan("delete-orphan", pv), { ...consent, ...more }, again);
    expect([listsOf(world), beyond()]).toEqual([["due"], null]);
    expect(beyond({ bytes: 2 ** 20 })).toContain("was agreed");
    // As an earlier version stored it in a batch: in other words, and with the UID only in the prompt.
    const prompt =
      "Claim a/data has come back. Type its name to confirm that the new claim (new) does not need that data.";
    const earlier = {
      ...again,
      confirmations: [again.confirmations[0]!, { id: "returned-claim-1", prompt, expected: "data" }],
    };
    const beyondEarlier = () => beyondConsent(world.plan("delete-orphan", pv), consent, earlier);
    expect(beyondEarlier()).toBeNull();
    world.put(namesake("newer"));
    expect(beyondEarlier()).toContain("only a person");
    expect([listsOf(world), beyond()]).toEqual([["stopped"], expect.stringContaining("only a person")]);
  });

  test("of a disk whose owner is inferred asks about the owner when it is ordered", () => {
    const world = cloudWorld("openstack");
    world.disk("d", { tags: cinderTag("old-mnopqrstuvwx") });
    const [order, purge] = [
      world.plan("quarantine", diskRef("d"), { purge: true }),
      world.plan("delete-orphan", diskRef("d")),
    ];
    const consent = { planId: "plan", playbook: "delete-orphan", target: order.target, bytes: null };
    expect(beyondConsent(purge, consent, order)).toBeNull();
    const { expected } = order.confirmations[1]!;
    const asked = (confirmation) => ({ ...order, confirmations: [order.confirmations[0]!, confirmation] });
    const prompt = `The owner was inferred from marks on the disk, which can be stale. Type it to confirm that it was ${expected}.`;
    expect(beyondConsent(purge, consent, asked({ id: "owner", prompt, expected }))).toBeNull();
    expect(beyondConsent(purge, consent, asked({ ...order.confirmations[1], prompt: "Reworded." }))).toBeNull();
    expect(beyondConsent(purge, consent, asked({ id: "machine", prompt, expected }))).toContain("inferred");
    expect(beyondConsent(purge, consent, { ...order, confirmations: order.confirmations.slice(0, 1) })).toContain(
      "inferred",
    );
  });
});

test.each([
  ["ebs.csi.aws.com", [], true],
  ["cinder.csi.openstack.org", [], false],
  ["zfs.csi.openebs.io", [], false],
  ["rbd.csi.ceph.com", ["rbd.csi.ceph.com"], true],
])("a VolumeSnapshot of %s, with %j vouched for, is a safety copy: %s", (driver, snapshotDrivers, copied) => {
  const objects = bound("a/data", { driver });
  const plan = worldOf([objects, snapshotClass("s", driver)], { settings: { snapshotDrivers } }).plan(
    "delete-orphan",
    objects[0],
  );
  expect([plan.undo.possible, plan.steps[0].target.kind === "VolumeSnapshot"]).toEqual([copied, copied]);
});
