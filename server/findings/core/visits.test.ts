import { describe, expect, test } from "vitest";
import { FindingsCache } from "@/server/findings/cache";
import { lastSeenOf, visitOf } from "@/server/inventory/last-seen";
import { PurgeOrders } from "@/server/inventory/quarantine";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import { DAY, HOUR, MINUTE, SECOND } from "@/server/model/words";
import { purgesDue } from "@/server/playbooks/bin/due-purges";
import { onlyHelpersCame } from "@/server/playbooks/parts/visit";
import { cloudWorld, uuid } from "@/testing/cloud-world";
import { announce, asScratch, helperOn, madeNow, pass, refTo } from "@/testing/visit";
import { ago, bound, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";
import { attachmentOf, blockersOf, podOn } from "@/testing/world-parts";

const [pvc, pv] = bound("a/data");
const ORPHAN = ["orphan unused-claim data"];

const unused = (status: string, at: number) =>
  withFields(pvc, {
    status: { conditions: [{ type: "Unused", status, lastTransitionTime: new Date(at).toISOString() }] },
  });

const idleOfData = (world) => world.volume("data").usage.idle;

/** A helper comes with its attachment, and goes before it. */
function visit(world, { meanwhile = () => {}, afterPod = () => {}, name = "helper" } = {}) {
  const [helper, attachment] = [helperOn(world, "data", { name }), madeNow(world, attachmentOf("pv-data", "n1"))];
  world.findings();
  announce(world, pvc, helper);
  for (const object of [helper, attachment]) world.put(object);
  pass(world, MINUTE);
  meanwhile();
  world.remove(helper);
  afterPod();
  pass(world, 20 * SECOND);
  world.remove(attachment);
  world.findings();
}

describe("an announced helper", () => {
  test("holds the volume firmly, and so does the attachment that it leaves", () => {
    const world = worldOf([pvc, pv]);
    const earlier = world.plan("delete-orphan", pvc, { safetyCopy: false }).steps[0].preconditions;
    const isBlocked = () => {
      const { verdict, usage } = world.volume("data") as any;
      const overrule = usage.holders.map(({ id }) => id);
      expect(verdict).toBe("held");
      for (const playbook of ["delete-orphan", "quarantine"])
        expect(blockersOf(world.plan(playbook, pvc, { overrule, overruleReason: "x" }))).toMatch(/Unberth's helper/);
      expect(world.judge(earlier).state).toBe("failed");
    };
    visit(world, { meanwhile: isBlocked, afterPod: isBlocked });
    expect(world.judge(earlier).state).toBe("met");
  });

  test("leaves an orphan an orphan at once, with its idle time still unknown", () => {
    const world = worldOf([pvc, pv]);
    const before = idleOfData(world);
    visit(world, { afterPod: () => world.put(unused("True", world.now)) });
    expect([world.verdicts(), idleOfData(world), before.known]).toEqual([ORPHAN, before, false]);
  });

  test("is not the last user", () => {
    const user = podOn("a/web", "n1", ["data"]);
    const world = worldOf([pvc, pv, user]);
    world.findings();
    world.remove(user);
    pass(world, 2 * DAY);
    const seen = () => lastSeenOf(world.volume("data").volume, world.inventory());
    const before = seen();
    visit(world);
    expect([world.verdicts(), seen(), before?.lastWorkload?.name]).toEqual([ORPHAN, before, "web"]);
  });

  test("does not move the Unused condition, however often it comes", () => {
    const world = worldOf([unused("True", NOW - 9 * DAY), pv]);
    for (const pause of [SECOND, HOUR, DAY]) {
      const meanwhile = () => world.put(unused("False", world.now));
      visit(world, { name: `helper-${pause}`, meanwhile, afterPod: () => world.put(unused("True", world.now)) });
      pass(world, pause);
      expect([world.verdicts(), idleOfData(world)]).toMatchObject([ORPHAN, { since: NOW - 9 * DAY, known: true }]);
    }
    world.put(unused("True", world.now));
    expect([world.verdicts(), idleOfData(world).since]).toEqual([[], world.now]);
  });

  test("is still no use after a restart", () => {
    const world = worldOf([unused("True", NOW - 9 * DAY), pv]);
    const helper = helperOn(world, "data");
    announce(world, pvc, helper);
    world.put(helper);
    world.findings();
    world.now += 5 * MINUTE;
    const restarted = new FindingsCache(world.store, world.inventory().settings);
    world.remove(helper);
    world.put(unused("True", world.now));
    restarted.advance(world.now);
    expect(restarted.findings()).toMatchObject([{ verdict: "orphan", idle: { since: NOW - 9 * DAY } }]);
  });

  test("does not answer for what happened during a long outage", () => {
    const world = worldOf([unused("True", NOW - 9 * DAY), pv]);
    const helper = helperOn(world, "data");
    announce(world, pvc, helper);
    world.put(helper);
    world.findings();
    world.now += 5 * HOUR;
    world.put(unused("True", world.now - HOUR));
    world.findings();
    world.remove(helper);
    pass(world, SECOND);
    expect([world.verdicts(), idleOfData(world).since]).toEqual([[], NOW + 4 * HOUR]);
  });
});

describe("what still counts as a use", () => {
  test("a pod that comes and goes beside the helper", () => {
    const world = worldOf([pvc, pv]);
    const user = podOn("a/web", "n1", ["data"]);
    const check = () => world.judge([onlyHelpersCame({ target: refTo(pvc) })]);
    visit(world, {
      meanwhile() {
        expect(check().state).toBe("met");
        world.put(user);
        expect([world.volume("data").verdict, check().note]).toEqual(["in-use", "Pod a/web is using PVC a/data."]);
        world.remove(user);
        expect(check()).toMatchObject({ state: "failed", note: "Pod a/web has used PVC a/data meanwhile." });
      },
    });
    expect(world.verdicts()).toEqual([]);
    expect(idleOfData(world).since).toBeGreaterThan(NOW);
  });

  test("the times on the claim, once a pod has been beside the helper", () => {
    const world = worldOf([unused("True", NOW - 9 * DAY), pv]);
    visit(world, { meanwhile: () => [world.put(podOn("a/web", "n1", ["data"])), world.findings()] });
    expect(visitOf(world.volume("data").volume, world.inventory())?.before).toEqual({});
  });

  test("but not the end of an earlier use, which the cache sees late", () => {
    const user = podOn("a/web", "n1", ["data"]);
    const world = worldOf([pvc, pv, user]);
    world.findings();
    world.remove(user);
    announce(world, pvc, helperOn(world, "data"));
    world.now += SECOND;
    world.findings();
    expect(world.judge([onlyHelpersCame({ target: refTo(pvc) })]).state).toBe("met");
  });

  test.each([
    ["a labelled pod that no run announced", (world) => helperOn(world, "data", { name: "other" })],
    ["a pod with the helper's name that may write", (world) => helperOn(world, "data", { readOnly: false })],
    ["one with its name and no label", (world) => withFields(helperOn(world, "data"), { metadata: { labels: {} } })],
  ])("%s", (_, make) => {
    const world = worldOf([pvc, pv]);
    announce(world, pvc, helperOn(world, "data"));
    world.put(make(world));
    expect(world.volume("data").verdict).toBe("in-use");
    world.remove(make(world));
    expect([world.verdicts(), idleOfData(world).since]).toEqual([[], NOW]);
  });

  test("a namesake of a helper that has gone", () => {
    const world = worldOf([pvc, pv]);
    visit(world);
    world.put(withFields(helperOn(world, "data"), { metadata: { uid: "another" } }));
    expect(world.volume("data").verdict).toBe("in-use");
  });

  test.each([
    ["that was never made", () => {}],
    ["that has gone", (world, helper) => [world.put(helper), world.findings(), world.remove(helper)]],
    ["that has ended", (world, helper) => world.put(withFields(helper, { status: { phase: "Failed" } }))],
  ])("an attachment that stays for hours after a helper %s", (_, meanwhile) => {
    const world = worldOf([pvc, pv]);
    const [helper, attachment] = [helperOn(world, "data"), madeNow(world, attachmentOf("pv-data", "n1"))];
    announce(world, pvc, helper);
    world.put(attachment);
    meanwhile(world, helper);
    for (let minutes = 0; minutes < 120; minutes += 10) pass(world, 10 * MINUTE);
    for (const object of [helper, attachment]) world.remove(object);
    pass(world, 0);
    expect([world.verdicts(), idleOfData(world).since]).toEqual([[], world.now]);
  });

  test("a pod that takes over the helper's attachment, which ends the visit and its writes", () => {
    const world = worldOf([pvc, pv]);
    const helper = helperOn(world, "data");
    announce(world, pvc, helper);
    for (const object of [helper, madeNow(world, attachmentOf("pv-data", "n1")), podOn("a/web", "n1", ["data"])])
      world.put(object);
    world.findings();
    world.remove(helper);
    pass(world, SECOND);
    expect(visitOf(world.volume("data").volume, world.inventory())?.over).toBe(true);
  });

  test("an attachment to another node", () => {
    const world = worldOf([pvc, pv]);
    const other = madeNow(world, attachmentOf("pv-data", "n2"));
    visit(world, { meanwhile: () => world.put(other) });
    world.remove(other);
    expect([world.verdicts(), idleOfData(world).since]).toEqual([[], world.now]);
  });
});

describe("a cloud disk", () => {
  function visited() {
    const world = cloudWorld("openstack");
    const handle = uuid(1);
    world.node("n1", uuid(2));
    world.claim("a/data", handle, { detachedAt: NOW - 9 * DAY });
    const poll = (fields: object) => {
      world.disk(handle, fields);
      world.store.markRead("cloud", world.now);
      world.findings();
    };
    const attached = { on: uuid(2), detachedAt: NOW - 9 * DAY };
    visit(world, { meanwhile: () => poll(attached) });
    return { world, poll, attached, endedAt: world.now };
  }

  test("is held until a poll shows the helper's detach, which is not its last", () => {
    const { world, poll, endedAt } = visited();
    pass(world, 4 * MINUTE);
    expect(world.volume("data").verdict).toBe("held");
    poll({ detachedAt: endedAt });
    expect([world.verdicts(), idleOfData(world)]).toMatchObject([ORPHAN, { since: NOW - 9 * DAY, known: true }]);
    pass(world, HOUR);
    poll({ detachedAt: world.now });
    expect(world.verdicts()).toEqual([]);
  });

  test("that is attached and detached while a twin lies about has been used", () => {
    const world = cloudWorld("openstack");
    world.node("n1", uuid(2));
    world.claim("a/data", uuid(1), { detachedAt: NOW - 9 * DAY });
    const twin = asScratch(world, released("a/twin"));
    announce(world, pvc, helperOn(world, "twin"), twin);
    world.put(twin);
    for (let minutes = 0; minutes < 120; minutes += 10) pass(world, 10 * MINUTE);
    world.disk(uuid(1), { detachedAt: world.now });
    world.remove(twin);
    pass(world, 0);
    expect(idleOfData(world).since).toBe(world.now);
  });

  test("that a later poll still shows as attached is wanted by someone else", () => {
    const { world, poll, attached, endedAt } = visited();
    pass(world, 3 * MINUTE);
    poll(attached);
    pass(world, 5 * SECOND);
    poll({ detachedAt: endedAt });
    expect([world.verdicts(), idleOfData(world).since]).toEqual([[], world.now]);
  });
});

describe("a twin of a PV in the bin", () => {
  function inspecting() {
    const until = NOW - MINUTE;
    const binned = withFields(released("a/old"), { metadata: { annotations: { [QUARANTINE_ANNOTATION]: ago(1) } } });
    const world = worldOf([binned]);
    const target = { ...refTo(binned), uid: uidOf(binned) };
    const order = { target, at: NOW - DAY, until, claimUid: binned.spec.claimRef.uid, safetyCopy: false, planId: "p" };
    world.store.remember(noteOn(PurgeOrders, target.uid, order));
    const before = world.findings();
    const twin = bound("a/twin", { policy: "Retain", handle: "disk-a/old" }).map((each) => asScratch(world, each));
    const scratch = [helperOn(world, "twin"), ...twin];
    announce(world, binned, scratch[0], twin[1]);
    for (const object of scratch) world.put(object);
    pass(world, MINUTE);
    const leave = () => {
      for (const object of scratch) {
        world.remove(object);
        pass(world, SECOND);
      }
    };
    return { world, before, leave, purges: () => purgesDue(world.inventory()).map(({ state }) => state) };
  }

  test("puts off its purge without ending the order, and leaves it as idle as it was", () => {
    const { world, before, leave, purges } = inspecting();
    expect([world.volume("pv-old").verdict, purges()]).toEqual(["held", []]);
    leave();
    expect([world.findings().map(({ idle }) => idle), purges()]).toEqual([[before[0].idle], ["due"]]);
  });

  test("that another pod mounts is a real hold on it", () => {
    const { world, leave, purges } = inspecting();
    const user = podOn("a/web", "n1", ["twin"]);
    world.put(user);
    pass(world, SECOND);
    expect(purges()).toEqual(["stopped"]);
    world.remove(user);
    leave();
    expect(world.verdicts()).toEqual([]);
  });
});
