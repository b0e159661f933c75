import { describe, expect, test, type TestContext } from "vitest";
import { eventually } from "@/lab/eventually";
import { Fault } from "@/server/model/fault";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { DAY, HOUR } from "@/server/model/words";
import { purgeBin } from "@/server/runtime/purge-bin";
import { databasesForFile } from "@/testing/database";
import { startProduct } from "@/testing/product";
import { startWebhookReceiver } from "@/testing/receivers";
import { person } from "@/testing/run-bench";
import { VolumeCluster } from "@/testing/volume-cluster";
import { withFields } from "@/testing/world";
import { applyPolicies } from "./apply-policies";

const databases = databasesForFile();
const POLICY = { name: "ci", match: { namespaces: ["ci-*"] }, idleFor: "6h", action: "quarantine", mode: "enforce" };

/** A cluster, a database, a channel for team web and one for the operators. The grace period is a day. */
async function stage({ onTestFinished }: TestContext) {
  const [cluster, database] = [new VolumeCluster(), await databases.next()];
  const [web, operators] = [await startWebhookReceiver(), await startWebhookReceiver()];
  onTestFinished(() => [web, operators].forEach((receiver) => receiver.stop()));
  async function start(policies: object | object[] = {}, { readOnly = false, ...more }: any = {}) {
    const config = {
      grace: "24h",
      owners: { label: "team", contacts: { web: { webhookUrlFile: web.urlFile } } },
      webhook: { urlFile: operators.urlFile, events: ["approvals"] },
      policies: [policies].flat().map((policy) => ({ ...POLICY, ...policy })),
      ...more,
    };
    const product = await startProduct(null, { ...database, readOnly, config, sources: [cluster.source()] });
    onTestFinished(() => product.stop());
    const { runtime } = product;
    const view = async (index = 0) => (await product.call("policies.list", {})).items[index];
    return {
      ...product,
      view,
      /** One look, and the end of its runs. */
      async look() {
        await applyPolicies(runtime);
        const where = { endedAt: null, waitingFor: null };
        await eventually("the runs to end", async () => (await runtime.store.db.run.count({ where })) === 0, {
          intervalMs: 20,
        });
      },
      rowOn: async (name: string, index = 0) =>
        Object.values((await view(index)).rows)
          .flat()
          .find(({ ref }) => ref.name === name)!,
      trail: async (action: string) => (await product.all("/audit", { action })).toReversed(),
      /** As if all that policies have done had been done earlier. */
      age: (ms: number) =>
        runtime.store.write(({ db }) =>
          db.policyAction.updateMany({ data: { at: { decrement: ms }, outcomeAt: { decrement: ms } } }),
        ),
    };
  }
  return { cluster, start, web, operators };
}

describe.concurrent("a policy", () => {
  test("in preview says what it would do, when, and what it skips, to each within their limits", async (context) => {
    const { cluster, start, web, operators } = await stage(context);
    const idle = { "ci-a/old": 30, "ci-a/in-grace": 7, "ci-a/young": 2, "ci-b/third": 6.5, "prod/other": 99 };
    for (const [key, hours] of Object.entries({ ...idle, "ci-a/undated": null, "ci-a/used": 50, "ci-a/kept": 50 }))
      cluster.addClaim(key, hours);
    cluster.addPod("ci-a/used");
    const kept = cluster.get("PersistentVolumeClaim", "ci-a/kept");
    cluster.put(withFields(kept, { metadata: { annotations: { [KEEP_ANNOTATION]: "Evidence" } } }));
    const product = await start([
      { mode: "preview", maxPerDay: 2, match: { namespaces: ["ci-*", "secret"] } },
      { name: "slow", mode: "preview", idleFor: "5d", match: { namespaces: ["prod"] } },
    ]);
    await product.look();

    const view = await product.view();
    const inHours = (at: number | null) => Math.round((at! - Date.now()) / HOUR) + 0;
    expect(view.rows.planned.map(({ ref, next, at }) => [ref.name, next, inHours(at)])).toEqual([
      ["old", "quarantine", 0],
      ["in-grace", "quarantine", 0],
      ["third", "quarantine", 24],
      ["young", "quarantine", 24],
      ["undated", "quarantine", 48],
    ]);
    expect(view).toMatchObject({ matches: { count: 3 }, due: { quarantine: 2 }, counts: { skipped: 1 } });
    expect(view.rows.skipped[0].why).toMatch(/^Something still wants it\. A keep mark .*Evidence/);
    // An orphan by the grace period, and not by this policy's longer one.
    await product.untilOrphan("prod/other");
    expect(await product.view(1)).toMatchObject({ matches: { count: 0 }, counts: { planned: 1 } });
    expect(inHours((await product.rowOn("other", 1)).at)).toBe(21);
    expect([cluster.claims().length, web.posts, operators.posts, await product.all("/runs")]).toEqual([8, 0, 0, []]);

    const limited = product.as(person("bo", { namespaces: ["ci-b"] }));
    const theirs = await limited.call("policies.list", {});
    expect(theirs).toMatchObject({ total: 1, items: [{ partial: true, matches: { count: 1 } }] });
    expect(JSON.stringify(theirs)).not.toMatch(/ci-a|secret|prod/);
    await expect(limited.call("policies.rows", { name: "slow" })).rejects.toThrow("There is no policy slow.");
    await expect(limited.call("policies.pause", { name: "ci", reason: "No" })).rejects.toThrow("everywhere that it");
    await product.as(person("pia", { namespaces: ["prod"] })).call("policies.pause", { name: "slow", reason: "Wait" });
    expect((await product.view(1)).paused).toMatchObject({ cause: "person", by: "pia", why: "Wait" });
    const page = await product.call("policies.rows", { name: "ci", limit: 2, cursor: "4" });
    expect([page.total, page.items.map(({ ref }) => ref.name)]).toEqual([5, ["undated"]]);
  });

  test("takes the longest idle first, within a cap that outlasts a restart and an edit", async (context) => {
    const { cluster, start } = await stage(context);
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

  test("gives notice once, and quarantines on a release or a full silence", async (context) => {
    const { cluster, start, web } = await stage(context);
    for (const name of ["keep", "release", "silent"]) cluster.addClaim(`ci-a/${name}`, 7, { team: "web" });
    cluster.addClaim("ci-a/unowned", 7);
    cluster.addClaim("ci-a/unreachable", 7, { team: "data" });
    let deliver!: () => void;
    web.hold = new Promise<void>((resolve) => (deliver = resolve));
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
    deliver();
    await eventually("the deadline", async () => (await product.look(), !cluster.claims().includes("silent")));
    expect(cluster.claims()).toEqual(["keep", "unowned", "unreachable", "later"]);
    expect(web.texts).toEqual([expect.stringMatching(/3 unused volumes[^]*idle for 7 hours/)]);
    expect(await product.rowOn("later")).toMatchObject({ next: "notify", why: expect.stringContaining("one message") });
  });

  test("that notifies tells once for each idle spell, and shields its volumes from a later one", async (context) => {
    const { cluster, start, web, operators } = await stage(context);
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

  test("pauses on a jump before it takes anything, until a person accepts it", async (context) => {
    const { cluster, start, operators } = await stage(context);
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

  test("pauses on a restore by hand, leaves that volume alone, and counts what its purges free", async (context) => {
    const { cluster, start, operators } = await stage(context);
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
    await context.expect.poll(() => operators.texts).toEqual([expect.stringContaining("restored claim ci-a/wanted")]);

    await product.call("policies.resume", { name: "ci", reason: "A one-off" });
    await eventually("the purge", async () => (await purgeBin(product.runtime), (await product.view()).saved.count));
    await product.look();
    expect(await product.view()).toMatchObject({ paused: null, inBin: { count: 0 }, saved: { bytes: 2 ** 30 } });
    expect([cluster.claims(), (await product.rowOn("wanted")).why]).toEqual([
      ["wanted"],
      expect.stringContaining("a week"),
    ]);
  });

  test("waits for proof of the watches, and does not retry a failed run", async (context) => {
    const { cluster, start } = await stage(context);
    const product = await start({ idleFor: "0s" }, { grace: "1s" });
    await product.look();
    cluster.onAct = () => Promise.reject(new Fault("refused", "A webhook says no."));
    // A dead watch hid this pod, which its renewal brings.
    cluster.onRenew = () => cluster.addPod("ci-a/hidden");
    for (const name of ["hidden", "refused"]) cluster.addClaim(`ci-a/${name}`, null);
    await eventually("a run", async () => (await product.look(), (await product.all("/runs")).length));
    await product.look();
    expect((await product.all("/runs")).map(({ title, status }) => [title, status])).toEqual([
      ["Quarantine claim ci-a/refused", "failed"],
    ]);
    expect((await product.rowOn("refused")).why).toMatch(/failed\. The next try is a day later\..*webhook says no/);
    cluster.onAct = () => {};
    await product.age(DAY);
    await product.look();
    expect(cluster.claims()).toEqual(["hidden"]);
  });
});
