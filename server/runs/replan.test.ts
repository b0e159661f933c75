import { describe, expect, test } from "vitest";
import { node } from "@/lab/manifests";
import { makePlan } from "@/server/playbooks/make-plan";
import { bound, withFields, worldOf } from "@/testing/world";
import { liveNode, named, postgresOn } from "@/testing/world-parts";
import { remainderOf } from "./replan";

const retained = (pv, metadata = {}) => withFields(pv, { metadata, spec: { persistentVolumeReclaimPolicy: "Retain" } });
const isRetain = ({ title }) => title.endsWith("to Retain");

/** Plans again as if the run had been cancelled with its first `steps` done. */
function again(world, plan, steps: number) {
  const stopped = { plan, status: "cancelled", unfinished: plan.steps.slice(steps) };
  return makePlan({ id: "next", ...remainderOf(stopped, world.inventory()) }, world.inventory());
}

describe("a reclaim that is planned again", () => {
  const pg = postgresOn(["n1", "n2", "n3"]);
  function stopped(metadata = {}) {
    const world = worldOf([["n1", "n2", "n3", "n4"].map((name) => liveNode(name)), pg]);
    const plan = world.plan("reclaim-node", node("n2"));
    world.put(retained(named(pg, "PersistentVolume", "pv-pg-2"), metadata));
    return { world, plan, pastRetain: plan.steps.findLastIndex(isRetain) + 1 };
  }
  const destroys = ({ steps }) => steps.some(({ destroysData, target }) => destroysData && target.name === "pv-pg-2");

  test("gives up a PV that its own run set to Retain, says so, and does so the next time too", () => {
    const { world, plan, pastRetain } = stopped();
    const next = again(world, plan, pastRetain);
    expect([destroys(next), destroys(again(world, next, 0))]).toEqual([true, true]);
    expect(next.warnings).toContainEqual(expect.stringMatching(/pv-pg-2.*does so too/));
  });

  test("keeps one that someone else set to Retain, or that has only the same name", () => {
    const byHand = stopped();
    const namesake = stopped({ uid: "another" });
    expect([
      destroys(again(byHand.world, byHand.plan, 0)),
      destroys(again(namesake.world, namesake.plan, namesake.pastRetain)),
    ]).toEqual([false, false]);
  });

  test("names what it will destroy when only the last steps are left", () => {
    const { world, plan } = stopped();
    const next = again(world, plan, plan.steps.findLastIndex(({ group }) => group) + 1);
    expect([next.summary, next.tables]).toEqual([expect.stringMatching(/destroys .*PV pv-pg-2/), plan.tables]);
  });
});

test.each([
  [1, "Delete"],
  [0, "Retain"],
])("a quarantine that stopped after %i steps saves the policy %s", (steps, policy) => {
  const [claim, pv] = bound("a/data");
  const world = worldOf([claim, pv]);
  const plan = world.plan("quarantine", claim);
  world.put(retained(pv));
  expect(again(world, plan, steps).steps[0].act.edits.at(-1).value).toBe(policy);
});

test("a Retain that was set after a quarantine's marks came off is a person's, and is the policy to save", () => {
  const [claim, pv] = bound("a/data");
  const marks = { "unberth.io/quarantined-until": "2030-01-01T00:00:00Z", "unberth.io/saved-policy": "Delete" };
  const world = worldOf([claim, retained(pv, { annotations: marks })]);
  const plan = world.plan("quarantine", claim);
  world.put(retained(pv));
  const times = new Map([[plan.steps[0].id, { startedAt: 0, doneAt: null }]]);
  const history = { runId: "run", times, freed: new Set<string>(), watchedSince: 0 };
  const stopped = { plan, status: "failed", unfinished: plan.steps, history };
  const next: any = makePlan({ id: "next", ...remainderOf(stopped, world.inventory()) }, world.inventory());
  expect([next.steps[0].act.edits.at(-1).value, next.steps[1].takeBack.args.policy]).toEqual(["Retain", "Retain"]);
});
