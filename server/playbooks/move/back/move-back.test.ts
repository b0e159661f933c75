import { describe, expect, test } from "vitest";
import { manifest } from "@/lab/manifests";
import { inspected, inspectionKey, Inspections } from "@/server/inventory/inspections";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { DAY, HOUR, MIB, MINUTE } from "@/server/model/words";
import { moveViewOf } from "@/server/views/moved";
import { CLAIM, PV, swapStage } from "@/testing/swap-stage";
import { bound, NOW, withFields } from "@/testing/world";
import { runningDeployment } from "@/testing/workloads";
import { makePlan } from "../../make-plan";

const BINNED = "Released Retain moved quarantined-until saved-claim saved-policy";
const helpers = (enabled: boolean) => ({ helpers: { ...DEFAULT_SETTINGS.helpers, enabled } });

function moved(names = ["data"], settings = helpers(false), edit?: (object: any) => any) {
  const stage = swapStage(names, edit, settings);
  expect(stage.run(stage.swaps().steps)).toBeNull();
  stage.world.now += HOUR;
  const back = (options = {}, target = stage.get(CLAIM, "data")) => stage.world.plan("move-back", target, options);
  return { ...stage, back };
}

describe("move-back", () => {
  test("swaps back with no copy and no consent, and can itself be moved back", () => {
    const { back, run, get, state, destroyed } = moved();
    const plan = back({}, get(PV, "pv-data"));
    expect([plan.blockers, plan.confirmations, run(plan.steps)]).toEqual([[], [], null]);
    expect(get(CLAIM, "data").spec).toMatchObject({
      volumeName: "pv-data",
      resources: { requests: { storage: "1Gi" } },
    });
    expect([state("pv-data"), state("pv-new-data")]).toEqual(["Bound Delete", BINNED]);

    expect(run(back().steps)).toBeNull();
    expect([state("pv-new-data"), state("pv-data"), destroyed]).toEqual(["Bound Delete", BINNED, []]);
  });

  test("leaves the old PV in the bin if it stops before the delete", () => {
    const { back, run, get, state } = moved();
    const before = get(PV, "pv-data");
    const onAct = (act: any) => {
      if (act.type === "delete") throw new Error("Denied.");
    };
    expect([run(back().steps, { onAct }), state("pv-new-data")]).toEqual(["Denied.", "Bound Delete"]);
    expect([get(PV, "pv-data").metadata, get(PV, "pv-data").spec]).toEqual([before.metadata, before.spec]);
    expect(back().blockers).toEqual([]);
  });

  test("asks only for the workload's consent, and counts once that has stopped, with steps that may fail", () => {
    const stage = moved(["data"], helpers(true));
    for (const object of runningDeployment("web", ["data"])) stage.put(object);
    const { confirmations, steps } = stage.back();
    expect(confirmations).toMatchObject([{ expected: "web" }]);
    const at = (title: RegExp) => steps.findIndex((step) => title.test(step.title));
    expect(at(/^Count what has changed/)).toBeGreaterThan(at(/^Stop |^Scale /));
    expect(steps.filter(({ optional }) => optional)).toHaveLength(2);
    expect(steps.at(-1)?.title).toBe("Start Deployment shop/web again");
  });

  test("says what was written since, or plainly that it has not looked", () => {
    const { back, world } = moved(["data"], helpers(true));
    expect(back()).toMatchObject({
      warnings: [expect.stringMatching(/^Unberth has not looked at what was written/)],
      lookFirst: [{ playbook: "inspect-volume", target: { name: "data" } }],
    });
    const { volume } = world.volume("data");
    const look = (changes: object, outOfTime = false) => {
      const about = inspected(volume, "look", world.inventory());
      const value = {
        at: world.now,
        about,
        unseen: { outOfTime, unreadable: 0, mounts: 0 },
        changes: { since: NOW, names: ["payroll.xlsx"], ...changes },
      };
      world.store.remember({ topic: Inspections.id, key: inspectionKey(volume), value });
      return back();
    };
    const plan = look({ files: 3, folders: 1, bytes: 2 * MIB });
    expect([plan.tables[0]?.rows[0]?.cells[2], plan.lookFirst]).toEqual([
      "3 files (2 MiB) and the entries of 1 folder",
      [],
    ]);
    expect(JSON.stringify(plan).includes("payroll")).toBe(false);
    expect(look({ files: 0, folders: 0, bytes: 0 }).warnings).toEqual([]);
    expect(look({ files: 0, folders: 0, bytes: 0 }, true).warnings[0]).toMatch(
      /nothing in the part that was seen, as it ran out of time/,
    );
    world.now += 5 * MINUTE;
    expect(back().lookFirst).toHaveLength(1);
  });

  test("says why it cannot count where helpers are off", () => {
    expect(moved().back()).toMatchObject({
      warnings: [expect.stringContaining("turned off")],
      lookFirst: [],
      blockers: [],
    });
  });

  test("takes along the claims that were moved in the same stop, unless told not to", () => {
    const { back, run, get } = moved(["data", "wal"]);
    expect(back({ together: false }).warnings[0]).toMatch(/^PVC shop\/wal moved with it/);
    expect(run(back().steps)).toBeNull();
    expect(get(CLAIM, "wal").spec.volumeName).toBe("pv-wal");
  });

  test("says so when one that was moved in the same stop can no longer come along", () => {
    const { back, remove, get } = moved(["data", "wal"]);
    expect(back().warnings.join()).not.toMatch(/cannot come along/);
    remove(get(PV, "pv-wal"));
    expect(back().warnings[0]).toMatch(/^1 PVC that moved with it cannot come along/);
  });

  test("of a claim that has the new PV under another name does not swap the claim that has the old name", () => {
    const { back, put, remove, get, create } = moved();
    put(withFields(get(PV, "pv-new-data"), { spec: { claimRef: { namespace: "shop", name: "renamed" } } }));
    remove(get(CLAIM, "data"));
    create(withFields(bound("shop/renamed")[0], { spec: { volumeName: "pv-new-data" } }));
    const [other, itsPv] = bound("shop/data");
    put(withFields(other, { spec: { volumeName: "pv-other" } }));
    put(withFields(itsPv, { metadata: { name: "pv-other" } }));
    expect(back({}, get(CLAIM, "renamed"))).toMatchObject({ steps: [], blockers: [{ needless: true }] });
  });

  test("is blocked by a quota that the old size no longer fits, and by a node that is gone", () => {
    const { back, put } = moved();
    const [spec, status] = [{ hard: { "requests.storage": "800Mi" } }, { used: { "requests.storage": "512Mi" } }];
    put(manifest("v1", "ResourceQuota", "shop/limit", { spec, status }));
    expect(back().blockers).toEqual([{ message: expect.stringContaining("going back would take 1 GiB") }]);

    const terms = [{ matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values: ["gone"] }] }];
    const pinned = (each: any) =>
      each.metadata.name === "pv-data"
        ? withFields(each, { spec: { nodeAffinity: { required: { nodeSelectorTerms: terms } } } })
        : each;
    expect(moved(["data"], undefined, pinned).back().blockers[0]?.message).toMatch(
      /^No node in the cluster can mount PV pv-data/,
    );
  });

  test("leads to a restore once the claim is gone, and is needless for a claim that never moved", () => {
    const { back, remove, get } = moved();
    remove(get(CLAIM, "data"));
    expect(back({}, get(PV, "pv-data")).blockers[0]?.remedy?.playbook).toBe("restore-volume");
    const { world, get: other } = swapStage();
    expect(world.plan("move-back", other(CLAIM, "data")).blockers).toMatchObject([{ needless: true }]);
  });

  test("planned again after its swap has ended does not move the claim once more", () => {
    const { back, run, world } = moved();
    const plan = back();
    run(plan.steps);
    const stopped = { plan, status: "failed", unfinished: plan.steps.slice(-1) };
    const request = { id: "again", playbook: "move-back", target: plan.steps.at(-1)!.target, stopped };
    expect(makePlan(request, world.inventory())).toMatchObject({ steps: [], blockers: [{ needless: true }] });
  });
});

describe("the PV that a move left", () => {
  test("is held by the bin, and says where its claim went", () => {
    const { world } = moved();
    expect(world.verdicts().filter((each) => each.includes("pv-data"))).toEqual([]);
    expect(moveViewOf(world.volume("pv-data").volume, world.inventory())).toMatchObject({
      at: NOW,
      other: { name: "pv-new-data", storageClass: "fast", size: "512Mi" },
      back: { playbook: "move-back" },
    });
  });

  test("is then an ordinary orphan, whose delete asks nothing about the claim", () => {
    const { world, get } = moved();
    world.now += 60 * DAY;
    const finding = world.findings().find(({ subject }) => subject.name === "pv-data");
    expect([finding?.verdict, finding?.remedies.map(({ title }) => title)]).toEqual(["orphan", ["Purge", "Move back"]]);
    const { blockers, confirmations } = world.plan("delete-orphan", get(PV, "pv-data"), { safetyCopy: false });
    expect([blockers, confirmations.map(({ expected }) => expected)]).toEqual([[], ["pv-data"]]);
  });

  test("is restored only under another name, and never rebound", () => {
    const { world, get, run, state } = moved();
    const plan = (playbook: string, options = {}) => world.plan(playbook, get(PV, "pv-data"), options);
    expect(plan("rebind-volume").blockers[0]?.remedy?.playbook).toBe("restore-volume");
    expect(plan("restore-volume").blockers[0]?.remedy?.playbook).toBe("move-back");
    expect(run(plan("restore-volume", { claimName: "before" }).steps)).toBeNull();
    expect([state("pv-data"), get(CLAIM, "data").spec.volumeName]).toEqual(["Bound Delete", "pv-new-data"]);
  });
});
