import { describe, expect, test } from "vitest";
import { namespace, pod } from "@/lab/manifests";
import { PurgeOrders } from "@/server/inventory/quarantine";
import {
  QUARANTINE_ANNOTATION,
  QUARANTINE_TAG,
  SAVED_CLAIM_ANNOTATION,
  SAVED_POLICY_ANNOTATION,
} from "@/server/model/marks";
import { destroysData } from "@/server/model/plan";
import { TAKEN_BACK } from "@/server/model/result";
import { DAY } from "@/server/model/words";
import { cinderTag, cloudWorld } from "@/testing/cloud-world";
import { bound, NOW, released, withFields, worldOf } from "@/testing/world";
import { asksForQuarantine, binnedBy, whyWizard } from "./in-place";
import { leftInBin, restoreRequest, reversedBy } from "./undo-plan";
import { describeRestored } from "./wording";

const viewOf = (plan, more = {}) => ({
  ...plan,
  stepCount: plan.steps.length,
  destroysData: destroysData(plan),
  needsApproval: false,
  ...more,
});
const [a, b] = [bound("shop/a"), bound("shop/b")];
const itemOf = (playbook: string, name: string) => ({
  playbook,
  target: { source: "lab", kind: "PersistentVolumeClaim", namespace: "shop", name },
});
const batch = (...items) => viewOf(worldOf([a, b]).plan("batch", a[0], { items }));
const single = (options = {}) => viewOf(worldOf([a]).plan("quarantine", a[0], options));
const both = () => batch(itemOf("quarantine", "a"), itemOf("quarantine", "b"));

describe("what may be applied in place", () => {
  test("a quarantine may, of one volume or several, and says when it ends", () => {
    expect([single().blockers, whyWizard(single()), whyWizard(both())]).toEqual([[], null, null]);
    const plan = single({ days: 3 });
    expect(binnedBy(plan)).toMatchObject([{ claim: { name: "a" }, purges: false }]);
    expect(binnedBy(plan)[0].until - plan.createdAt).toBeCloseTo(3 * DAY, -4);
  });

  test("one that orders a purge may not, though its playbook is the same", () => {
    const plan = single({ purge: true });
    expect(binnedBy(plan)).toMatchObject([{ purges: true }]);
    expect(whyWizard(plan)).toMatch(/destroyed when the quarantine ends.*type a name/);
    expect(whyWizard({ ...plan, needsApproval: true })).toMatch(/second person/);
  });

  test("nor one that deletes a finished pod", () => {
    const world = worldOf([a, withFields(pod("shop/job", { claims: ["a"] }), { status: { phase: "Succeeded" } })]);
    const overrule = world.plan("quarantine", a[0]).choices[0].values.map(({ value }) => value);
    expect(whyWizard(viewOf(world.plan("quarantine", a[0], { overrule, overruleReason: "Old" })))).toMatch(/a pod/);
  });

  test("nor one of a volume that is in the bin already, which Undo would take out of it", () => {
    const markedFor = (days: number) => {
      const annotations = { [QUARANTINE_ANNOTATION]: new Date(NOW + days * DAY).toISOString() };
      return withFields(released("shop/old"), { metadata: { annotations } });
    };
    const cloud = cloudWorld("openstack");
    const tags = { ...cinderTag("shop-abcdefghijkl"), [QUARANTINE_TAG]: String((NOW + DAY) / 1000) };
    const ended = worldOf([markedFor(-30)]);
    const { uid } = ended.volume("pv-old").volume.head;
    ended.store.remember({ topic: PurgeOrders.id, key: uid, value: { until: NOW - 30 * DAY } });
    for (const plan of [
      worldOf([markedFor(1)]).plan("quarantine", markedFor(1)),
      cloud.plan("quarantine", cloud.disk("d", { tags })),
      ended.plan("quarantine", markedFor(-30)),
    ]) {
      expect(plan.blockers).toEqual([]);
      expect(whyWizard(viewOf(plan))).toMatch(/in the recycle bin already/);
    }
  });

  test("nor a batch with a delete or any other work, a confirmation, or steps that were not sent", () => {
    const mixed = batch(itemOf("quarantine", "a"), itemOf("delete-orphan", "b"));
    const kept = batch(itemOf("quarantine", "a"), { ...itemOf("keep", "b"), options: { reason: "Wanted" } });
    expect(whyWizard(mixed)).toMatch(/destroys data/);
    expect(whyWizard(kept)).toMatch(/does more/);
    expect(whyWizard({ ...single(), confirmations: [{ id: "x" }] })).toMatch(/confirmation/);
    expect(whyWizard({ ...both(), steps: both().steps.slice(0, 3) })).toMatch(/too many steps/);
  });

  test("only a request for quarantines alone opens the panel", () => {
    const asks = (...names) =>
      asksForQuarantine({ playbook: "batch", options: { items: names.map((playbook) => ({ playbook })) } });
    expect([asks("quarantine", "quarantine"), asks("quarantine", "delete-orphan")]).toEqual([true, false]);
  });
});

describe("Undo", () => {
  /** The PV as the plan leaves it. */
  function marked(pv, plan, phase = "Released") {
    const { edits } = binnedBy(plan).find(({ mark }) => mark.target.name === pv.metadata.name).mark.act;
    const annotations = Object.fromEntries(edits.map(({ path, value }) => [path.at(-1), value]));
    expect(Object.keys(annotations)).toEqual([QUARANTINE_ANNOTATION, SAVED_CLAIM_ANNOTATION, SAVED_POLICY_ANNOTATION]);
    const spec = { persistentVolumeReclaimPolicy: "Retain" };
    return withFields(pv, { metadata: { annotations }, spec, status: { phase } });
  }
  function restoreIn(objects, binned) {
    const { playbook, target, options } = restoreRequest(binned);
    return viewOf(worldOf([namespace("shop"), ...objects]).plan(playbook, target, options));
  }

  test("restores only what the run marked, or may have", () => {
    const plan = both();
    const [first, second] = binnedBy(plan).map(({ mark }) => mark.id);
    const left = (progress) =>
      leftInBin({
        plan,
        steps: [
          { stepId: first, status: "done", acts: [] },
          { stepId: second, ...progress },
        ],
      }).map(({ claim }) => claim.name);
    expect(left({ status: "skipped", acts: [] })).toEqual(["a"]);
    expect(left({ status: "skipped", acts: [{}], note: TAKEN_BACK })).toEqual(["a"]);
    expect(left({ status: "skipped", acts: [{}] })).toEqual(["a", "b"]);
  });

  test("a batch is reversed, without a volume whose PVC's name has been taken", () => {
    const plan = both();
    const [binned, pvs] = [binnedBy(plan), [marked(a[1], plan), marked(b[1], plan)]];
    expect(reversedBy(restoreIn(pvs, binned), binned)).toEqual(binned);
    expect(describeRestored(binned)).toBe("2 PVCs are bound to the same PV and disk again.");
    const namesake = withFields(b[0], { metadata: { uid: "new" }, spec: { volumeName: "other" } });
    expect(reversedBy(restoreIn([...pvs, namesake], binned), binned)).toEqual([binned[0]]);
  });

  test("it never sets Delete again on a PV whose deleted PVC still seems to be there", () => {
    const plan = single();
    const restore = restoreIn([a[0], marked(a[1], plan, "Bound")], binnedBy(plan));
    expect(restore.steps.at(-1).title).toMatch(/Delete again/);
    expect(reversedBy(restore, binnedBy(plan))).toBeNull();
  });

  test("it does not bring back a PVC that an earlier quarantine deleted", () => {
    const pv = marked(a[1], single());
    const renewal = binnedBy(worldOf([pv]).plan("quarantine", pv));
    expect(renewal).toHaveLength(1);
    expect(reversedBy(restoreIn([pv], renewal), renewal)).toBeNull();
  });
});
