import { describe, expect, onTestFinished, test } from "vitest";
import { labForFile } from "@/e2e/support/lab";
import { claim, eventually, LAB_DRIVER, namespace } from "@/lab";
import { Fault } from "@/server/model/fault";
import { DAY } from "@/server/model/words";
import { applyPolicies } from "@/server/policies/apply-policies";
import { readActions } from "@/server/policies/history";
import { purgeBin } from "@/server/runtime/purge-bin";
import { databasesForFile } from "@/testing/database";
import { stagePolicies } from "@/testing/policy-bench";
import { startProduct, type Product } from "@/testing/product";
import { person } from "@/testing/run-bench";
import { withFields } from "@/testing/world";

const lab = labForFile({ snapshots: true });
const databases = databasesForFile("postgresql");

test("two replicas act once, within a cap that outlasts a restart, and a restore pauses both", async () => {
  const keys = Array.from({ length: 8 }, (_, i) => `ci-1/leak-${i}`);
  await lab.kube.apply(namespace("ci-1"), ...keys.map((key) => claim(key)));
  await Promise.all(keys.map((key) => lab.untilBound(key)));
  const database = await databases.next();

  /** The claims are older than the install, and far younger than the grace period. */
  async function startPair(maxPerDay: number) {
    const policy = { name: "ci", match: { namespaces: ["ci-*"] }, idleFor: "1s", maxPerDay };
    const policies = [{ ...policy, action: "quarantine", mode: "enforce" } as const];
    const start = () => startProduct(lab, { ...database, config: { grace: "1h", policies } });
    const pair = await Promise.all([start(), start()]);
    for (const product of pair) onTestFinished(() => product.stop());
    return pair;
  }
  // Both at once, which the scheduler would not allow but for a lease that ran out.
  const look = (pair: Product[]) => Promise.all(pair.map(({ runtime }) => applyPolicies(runtime)));
  const untilView = (pair: Product[], fields: object) =>
    eventually("the policy", async () => {
      await look(pair);
      for (const product of pair) expect((await product.all("/policies"))[0]).toMatchObject(fields);
      return true;
    });
  const quarantines = async (product: Product) =>
    (await product.all("/runs")).flatMap(({ playbook, status }) => (playbook === "quarantine" ? status : []));

  const first = await startPair(3);
  await untilView(first, { inBin: { count: 3 }, matches: { count: 5 }, doneToday: 3, due: { quarantine: 0 } });
  await Promise.all(first.map((product) => product.stop()));

  const second = await startPair(4);
  await untilView(second, { inBin: { count: 4 }, matches: { count: 4 }, doneToday: 4, paused: null });
  await look(second);
  expect(await quarantines(second[0])).toEqual(Array(4).fill("succeeded"));
  const trail = async (action: string) => (await second[1].all("/audit", { action })).length;
  expect([await trail("policy.add"), await trail("policy.change")]).toEqual([1, 1]);

  const [binned] = await second[0].all("/bin");
  await second[0].carryOut("restore-volume", binned.target);
  await untilView(second, { inBin: { count: 3 }, paused: { cause: "restored" } });
  expect(await trail("policy.pause")).toBe(1);
});

test("a purge is no restore, and a restore from its safety copy is one", async () => {
  await lab.kube.apply(namespace("copied"), claim("copied/data"));
  await lab.untilBound("copied/data");
  const policy = { name: "copies", match: { namespaces: ["copied"] }, idleFor: "1s", purgeAfter: "1s" };
  const policies = [{ ...policy, action: "quarantine", mode: "enforce" } as const];
  const product = await startProduct(lab, { config: { policies, snapshotsOutliveVolumes: [LAB_DRIVER] } });
  onTestFinished(() => product.stop());
  const look = async () => {
    await applyPolicies(product.runtime);
    await purgeBin(product.runtime);
    return (await product.all("/policies"))[0];
  };
  await eventually("the purge", async () => (await look()).saved.count === 1);
  expect((await look()).paused).toBeNull();
  const [copy] = await product.all("/safety-copies");
  await product.carryOut("restore-copy", copy.target);
  expect((await look()).paused).toMatchObject({ cause: "restored", why: expect.stringContaining("copied/data") });
});

describe.concurrent("on a cluster in memory, a policy", () => {
  test("takes the longest idle first, within a cap that outlasts a restart and an edit", async (context) => {
    const { cluster, start } = await stagePolicies(context, databases);
    for (const hours of [7, 10, 8, 9]) cluster.addClaim(`ci-a/idle-${hours}`, hours);
    const reader = await start({}, { readOnly: true });
    await reader.look();
    expect((await reader.view()).heldBack).toBe("This server is read-only.");
    await reader.stop();

    const first = await start({ maxPerDay: 2 });
    await Promise.all([first.look(), first.look()]);
    expect(cluster.claims()).toEqual(["idle-7", "idle-8"]);
    await first.stop();

    const second = await start({ maxPerDay: 2, idleFor: "5h" });
    await second.look();
    expect(await second.view()).toMatchObject({ doneToday: 2, due: { quarantine: 0 }, inBin: { count: 2 } });
    await second.call("freeze.set", { frozen: true, reason: "Incident" });
    await second.age(DAY);
    const entries = (await second.all("/audit")).length;
    await second.look();
    expect(await second.view()).toMatchObject({ doneToday: 0, heldBack: expect.stringContaining("Incident") });
    expect([(await second.all("/audit")).length, cluster.claims().length]).toEqual([entries, 2]);
    await second.call("freeze.set", { frozen: false, reason: "Over" });
    await context.expect.poll(() => cluster.claims()).toEqual([]);
    const { hash } = await second.view();
    await second.stop();

    const texts = await (await start([])).trail("policy");
    expect(texts.map(({ action }) => action)).toEqual(["policy.add", "policy.change", "policy.remove"]);
    expect(texts[1].policy).toEqual({ name: "ci", hash });
  });

  test("pauses on a restore by hand, leaves that volume alone, and counts what its purges free", async (context) => {
    const { cluster, start, operators } = await stagePolicies(context, databases);
    for (const name of ["wanted", "junk"]) cluster.addClaim(`ci-a/${name}`, 7);
    const product = await start({ purgeAfter: "1ms" });
    await product.look();
    expect((await product.view()).rows.quarantined).toMatchObject([{ next: "purge" }, { next: "purge" }]);

    const claim = { metadata: { uid: "new" } };
    const pv = cluster.get("PersistentVolume", "pv-wanted");
    cluster.addClaim("ci-a/wanted", 7);
    cluster.put(withFields(cluster.get("PersistentVolumeClaim", "ci-a/wanted"), claim));
    cluster.put(
      withFields(pv, { spec: { claimRef: { ...pv.spec.claimRef, uid: "new" } }, status: { phase: "Bound" } }),
    );
    await product.look();
    expect((await product.view()).paused).toMatchObject({ cause: "restored", why: expect.stringContaining("wanted") });
    const elsewhere = await product.as(person("bo", { namespaces: ["ci-b"] })).call("policies.list", {});
    expect(JSON.stringify(elsewhere)).not.toContain("wanted");
    await context.expect.poll(() => operators.texts).toEqual([expect.stringContaining("restored PVC ci-a/wanted")]);

    await product.call("policies.resume", { name: "ci", reason: "A one-off" });
    await eventually("the purge", async () => (await purgeBin(product.runtime), (await product.view()).saved.count));
    await product.look();
    expect(await product.view()).toMatchObject({ paused: null, inBin: { count: 0 }, saved: { bytes: 2 ** 30 } });
    expect([cluster.claims(), (await product.rowOn("wanted")).why]).toEqual([
      ["wanted"],
      expect.stringContaining("a week"),
    ]);
    // What its owner said before the restore must stay void after that week.
    await product.age(8 * DAY);
    expect((await readActions(product.runtime.store.db, Date.now())).map(({ outcome }) => outcome)).toEqual([
      "restored",
    ]);
  });

  test("that notifies tells once for each idle spell, and shields its volumes from a later one", async (context) => {
    const { cluster, start, web, operators } = await stagePolicies(context, databases);
    cluster.addClaim("ci-a/owned", 7, { team: "web" });
    cluster.addClaim("ci-a/unowned", 7);
    const product = await start([
      { name: "trial", mode: "preview" },
      { name: "tell", action: "notify", idleFor: "0s" },
      { name: "sweep" },
    ]);
    await Promise.all([product.look(), product.look()]);
    await product.look();
    const sent = () => product.runtime.store.db.outboxMessage.count();
    await context.expect
      .poll(() => [web.texts, operators.texts])
      .toEqual([[expect.stringContaining("ci-a/owned")], [expect.stringContaining("ci-a/unowned")]]);
    expect([await sent(), cluster.claims()]).toEqual([2, ["owned", "unowned"]]);
    expect((await product.rowOn("owned", 2)).why).toBe("Policy tell comes first, and decides.");

    const stop = cluster.addPod("ci-a/owned");
    await product.look();
    stop();
    await eventually("a second message", async () => (await product.look(), (await sent()) === 3));
  });

  test("gives notice once, and quarantines on a release or a full silence", async (context) => {
    const { cluster, start, web } = await stagePolicies(context, databases);
    for (const name of ["keep", "release", "silent"]) cluster.addClaim(`ci-a/${name}`, 7, { team: "web" });
    cluster.addClaim("ci-a/unowned", 7);
    cluster.addClaim("ci-a/unreachable", 7, { team: "data" });
    web.status = 404;
    const product = await start({ notice: "1s" });
    await Promise.all([product.look(), product.look()]);
    expect(await product.rowOn("silent")).toMatchObject({ at: null, why: expect.stringContaining("not reached") });
    expect((await product.rowOn("unowned")).why).toContain("no owner");
    expect((await product.rowOn("unreachable")).why).toContain("no webhook or e-mail");

    const id = (await product.rowOn("silent")).questionId!;
    const keyOf = (name: string) => cluster.get("PersistentVolume", `pv-${name}`).metadata.uid;
    await product.call("questions.answer", { id, choice: "keep", reason: "Audit", volumes: [keyOf("keep")] });
    await product.call("questions.answer", { id, choice: "release", volumes: [keyOf("release")] });
    await product.look();
    expect(cluster.claims()).toEqual(["keep", "silent", "unowned", "unreachable"]);
    expect((await product.rowOn("keep")).why).toMatch(/^Its owner asked to keep it\./);

    cluster.addClaim("ci-a/later", 7, { team: "web" });
    await eventually("the refusal", () => product.runtime.store.db.outboxMessage.count({ where: { nextTryAt: null } }));
    web.status = 200;
    await product.call("messages.retry", { about: `question:${id}` });
    await eventually("the deadline", async () => (await product.look(), !cluster.claims().includes("silent")));
    expect(cluster.claims()).toEqual(["keep", "unowned", "unreachable", "later"]);
    expect(web.texts).toEqual([expect.stringMatching(/3 unused volumes[^]*idle for 7 hours/)]);
    expect(await product.rowOn("later")).toMatchObject({ next: "notify", why: expect.stringContaining("one message") });
  });

  test("pauses on a jump before it takes anything, until a person accepts it", async (context) => {
    const { cluster, start, operators } = await stagePolicies(context, databases);
    for (let i = 0; i < 50; i++) cluster.addClaim(`ci-old/backlog-${i}`, null);
    const stops = Array.from(
      { length: 12 },
      (_, i) => (cluster.addClaim(`ci-a/app-${i}`, null), cluster.addPod(`ci-a/app-${i}`)),
    );
    // Nothing has an owner to give notice to, so the backlog stays.
    const first = await start({ idleFor: "0s", notice: "1d" });
    await first.look();
    expect(await first.view()).toMatchObject({ matches: { count: 50 }, paused: null });
    await first.stop();

    for (let i = 0; i < 50; i++) cluster.remove(cluster.get("PersistentVolume", `pv-backlog-${i}`));
    const product = await start({ idleFor: "0s", maxPerDay: 1 });
    await product.look();
    for (const stop of stops) stop();
    await product.look();
    await product.look();
    expect((await product.view()).paused).toMatchObject({ cause: "jump", why: expect.stringMatching(/^12 volumes/) });
    expect([cluster.claims().length, (await product.trail("policy.pause")).length]).toEqual([62, 1]);
    await context.expect.poll(() => operators.texts).toEqual([expect.stringContaining("paused policy ci")]);

    await product.call("policies.resume", { name: "ci", reason: "We retired it" });
    await product.look();
    expect([(await product.view()).paused, cluster.claims().length]).toEqual([null, 61]);
    expect(await product.trail("policy.resume")).toMatchObject([{ reason: "We retired it", policy: { name: "ci" } }]);
  });

  test("waits for proof of the watches, and does not retry a failed run", async (context) => {
    const { cluster, start } = await stagePolicies(context, databases);
    const product = await start({ idleFor: "0s" }, { grace: "1s" });
    await product.look();
    cluster.onAct = () => Promise.reject(new Fault("refused", "A webhook says no."));
    // A dead watch hid this pod, which its renewal brings.
    cluster.onRenew = () => cluster.addPod("ci-a/hidden");
    for (const name of ["hidden", "refused"]) cluster.addClaim(`ci-a/${name}`, null);
    await eventually("a run", async () => (await product.look(), (await product.all("/runs")).length));
    await product.look();
    expect((await product.all("/runs")).map(({ title, status }) => [title, status])).toEqual([
      ["Quarantine PVC ci-a/refused", "failed"],
    ]);
    expect((await product.rowOn("refused")).why).toMatch(/failed\. The next try is a day later\..*webhook says no/);
    cluster.onAct = () => {};
    await product.age(DAY);
    await product.look();
    expect(cluster.claims()).toEqual(["hidden"]);
  });

  test("pauses when an edit lets in another source's volumes", async (context) => {
    const { cluster, start } = await stagePolicies(context, databases);
    for (let i = 0; i < 11; i++) cluster.addClaim(`ci-a/old-${i}`, 7);
    const narrow = await start({ match: { sources: ["other"] } });
    await narrow.look();
    await narrow.stop();
    const wide = await start({ match: { sources: ["*"] } });
    await wide.look();
    expect([(await wide.view()).paused?.cause, cluster.claims().length]).toEqual(["jump", 11]);
  });

  test("that is paused already tells of a jump, which a resume would accept unseen", async (context) => {
    const { cluster, start, operators } = await stagePolicies(context, databases);
    const product = await start();
    await product.look();
    await product.call("policies.pause", { name: "ci", reason: "Holidays" });
    for (let i = 0; i < 11; i++) cluster.addClaim(`ci-a/old-${i}`, 7);
    await product.runtime.inventoryService.settled();
    await eventually("the matches", async () => (await product.view()).matches.count === 11);
    await product.look();
    const why = expect.stringMatching(/^11 volumes.*Holidays/);
    expect((await product.view()).paused).toMatchObject({ cause: "jump", why });
    await context.expect.poll(() => operators.texts).toEqual([expect.stringContaining("11 volumes")]);
  });

  test("shows more volumes than one read can judge as it will once it has judged them all", async (context) => {
    const { cluster, start } = await stagePolicies(context, databases);
    for (let i = 0; i < 160; i++) cluster.addClaim(`ci-a/c${i}`, [30, 7, 2, null][i % 4]);
    const product = await start({ mode: "preview", maxPerDay: 1000 });
    await product.runtime.inventoryService.settled();
    const rows = async () =>
      (await product.call("policies.rows", { name: "ci", limit: 200 })).items
        .map(({ ref, next, why, idleSince }) => [ref.name, next, why, idleSince].join())
        .sort();
    const first = await rows();
    await product.runtime.matcher.candidates(product.runtime.config.policies[0]);
    expect([first.length, first]).toEqual([160, await rows()]);
  });
});
