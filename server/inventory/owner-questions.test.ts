import { describe, expect, test } from "vitest";
import { pod } from "@/lab/manifests";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import { letsGo } from "@/server/model/owner";
import { DAY, HOUR, MINUTE } from "@/server/model/words";
import { placedKeys } from "@/server/questions/shown";
import { cloudWorld } from "@/testing/cloud-world";
import { lapsedIn } from "@/testing/notes";
import { byTeam, ofTeam } from "@/testing/owners";
import { NOW, withFields } from "@/testing/world";
import { AnswerClock, AWAKE, OwnerQuestions, standingOf } from "./owner-questions";
import { askedAbout } from "./since-asked";

const keep = (until: number | null = null) => ({ choice: "keep", reason: "Tax audit", until, by: "ada", at: NOW });
const RELEASE = { choice: "release", by: "ada", at: NOW };

/** Claim shop/data of team shop, asked about just now, with a day to answer. */
function asked(more: object = {}) {
  const world = cloudWorld("aws", byTeam());
  const [bare, pv] = world.claim("shop/data", "vol-1", {}, { policy: "Retain" });
  const claim = ofTeam("shop", bare);
  world.put(claim);
  const { volume } = world.volume("data");
  const question = { questionId: "q", owner: "shop", askedAt: NOW, askedBy: "op", deadline: NOW + DAY, answer: null };
  for (const [key, place] of placedKeys(volume, world.inventory(), () => undefined))
    world.store.remember(noteOn<any>(OwnerQuestions, key, { ...question, place, was: askedAbout(volume), ...more }));
  const entry = () => (world.findings(), world.findingsCache.volumes()[0]);
  const standing = () => standingOf(entry().volume, world.inventory());
  return {
    world,
    claim,
    pv,
    entry,
    standing,
    state: () => standing().state,
    pass: (ms: number) => ((world.now += ms), entry()),
    release: (annotations = {}) => {
      world.remove(claim);
      const status = { phase: "Released", lastPhaseTransitionTime: new Date(world.now).toISOString() };
      world.put(withFields(pv, { metadata: { annotations }, status }));
    },
    use: () => {
      world.now += MINUTE;
      const user = withFields(pod("shop/user", { claims: ["data"] }), {
        spec: { nodeName: "a" },
        status: { phase: "Running" },
      });
      world.put(user);
      expect(entry().usage.state).toBe("in-use");
      world.remove(user);
    },
  };
}

test("silence begins at the deadline, and never without one", () => {
  const [sent, unsent] = [asked(), asked({ deadline: null })];
  sent.pass(DAY - 1);
  expect(sent.state()).toBe("waiting");
  sent.pass(1);
  unsent.pass(400 * DAY);
  expect([sent.state(), unsent.state()]).toEqual(["silent", "undelivered"]);
});

test("a deadline has not passed if Unberth was last there well before it", () => {
  const { world, pass, state } = asked();
  world.store.remember(noteOn(AnswerClock, AWAKE, NOW + HOUR));
  pass(2 * DAY);
  expect(state()).toBe("waiting");
  world.store.remember(noteOn(AnswerClock, AWAKE, NOW + DAY - MINUTE));
  expect(state()).toBe("silent");
});

test("silence after a notice that promised nothing lets nobody delete", () => {
  const [question, notice] = [asked(), asked({ nothingFollows: true })];
  for (const each of [question, notice]) each.pass(DAY);
  expect([letsGo(question.standing()), letsGo(notice.standing())]).toEqual([true, false]);
});

describe.each([
  ["a release", { answer: RELEASE }, "released"],
  ["silence", {}, "silent"],
])("%s", (_what, more, expected) => {
  type Stage = ReturnType<typeof asked>;
  const afterwards = (change: (stage: Stage) => void) => {
    const stage = asked(more);
    stage.pass(2 * DAY);
    expect(stage.state()).toBe(expected);
    change(stage);
    stage.pass(HOUR);
    return stage.state();
  };

  test.each<[string, (stage: Stage) => void]>([
    ["a pod has used it", ({ use }) => use()],
    ["it has changed owner", ({ world, claim }) => world.put(ofTeam("ml", claim))],
    [
      "Kubernetes says that it was used while nobody looked",
      ({ world, claim }) => {
        const unused = { type: "Unused", status: "True", lastTransitionTime: new Date(NOW + DAY).toISOString() };
        world.put(withFields(claim, { status: { conditions: [unused] } }));
      },
    ],
    [
      "its PV is bound to a new PVC of the same name",
      ({ world, claim, pv }) => {
        world.put(withFields(claim, { metadata: { uid: "again" } }));
        world.put(withFields(pv, { spec: { claimRef: { ...pv.spec.claimRef, uid: "again" } } }));
      },
    ],
    [
      "a new PV stands on its disk",
      ({ world, claim, pv }) => {
        world.remove(claim);
        world.remove(pv);
        world.put(ofTeam("shop", world.claim("shop/other", "vol-1", null)[0]));
      },
    ],
  ])("lapses once %s", (_when, change) => expect(afterwards(change)).toBe("lapsed"));

  test("outlasts a quarantine, and the loss of its PV", () => {
    expect(afterwards(({ release }) => release({ [QUARANTINE_ANNOTATION]: "2027-06-01T00:00:00Z" }))).toBe(expected);
    expect(afterwards(({ world, pv, release, entry }) => (release(), entry(), world.remove(pv)))).toBe(expected);
  });
});

test("a Keep holds it from claim to PV to disk, through use and a change of owner, and cannot be overruled", () => {
  const { world, claim, pv, entry, state, release, use } = asked({ answer: keep() });
  const held = () => [entry().volume.head.kind, entry().verdict, state()];
  expect(entry().usage).toMatchObject({
    holders: [{ title: "Owner shop", reason: "ada answered Keep on 2026-12-26 12:00 UTC: “Tax audit”" }],
  });
  const overruling = { overrule: ["owner-keep", "grace"], overruleReason: "I know better" };
  for (const playbook of ["delete-orphan", "quarantine"])
    expect(JSON.stringify(world.plan(playbook, claim, overruling).blockers)).toContain("Tax audit");
  use();
  world.put(ofTeam("ml", claim));
  expect(held()).toEqual(["PersistentVolumeClaim", "held", "kept"]);
  release();
  expect(held()).toEqual(["PersistentVolume", "held", "kept"]);
  world.remove(pv);
  for (const key of lapsedIn(world).filter((each) => each.startsWith(OwnerQuestions.id)))
    world.store.remember(noteOn(OwnerQuestions, key.split(" ")[1], null));
  expect(held()).toEqual(["Disk", "held", "kept"]);
});

test("a Keep ends at its date, and the idle time starts there", () => {
  const { pass, state } = asked({ answer: keep(NOW + 10 * DAY) });
  pass(0);
  expect(pass(10 * DAY - 1).verdict).toBe("held");
  expect(pass(1)).toMatchObject({ usage: { state: "unwanted", idle: { since: NOW + 10 * DAY } }, findings: [] });
  expect(state()).toBe("lapsed");
  expect(pass(8 * DAY).verdict).toBe("orphan");
});

test("silence on a later question neither overrides a Keep nor counts after it", () => {
  const earlierKeep = { questionId: "p", owner: "shop", askedAt: NOW - DAY, answer: keep(NOW + 10 * DAY) };
  const { pass, state } = asked({ earlierKeep });
  expect([pass(2 * DAY).verdict, state()]).toEqual(["held", "kept"]);
  pass(10 * DAY);
  expect(state()).toBe("lapsed");
});

test("the note on a disk is dropped only when its cloud says that it is gone", () => {
  const { world, claim, pv, entry } = asked({ answer: keep() });
  const dropped = (read?: string[]) => lapsedIn(world, read).filter((each) => each.startsWith(OwnerQuestions.id));
  const [disk] = entry().volume.disks;
  expect(dropped()).toEqual([]);
  world.remove(claim);
  world.remove(pv);
  world.store.remove("cloud", world.inventory().kindOf(disk)!, undefined, disk.name);
  expect(dropped(["lab"])).toHaveLength(2);
  expect(dropped()).toContain(`${OwnerQuestions.id} ${disk.uid}`);
});
