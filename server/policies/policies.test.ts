import { describe, expect, test } from "vitest";
import { eventually } from "@/lab/eventually";
import { Fault } from "@/server/model/fault";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { DAY, HOUR } from "@/server/model/words";
import { databasesForFile } from "@/testing/database";
import { stagePolicies } from "@/testing/policy-bench";
import { person } from "@/testing/run-bench";
import { withFields } from "@/testing/world";

const databases = databasesForFile();

describe.concurrent("a policy", () => {
  test("in preview says what it would do, when, and what it skips, to each within their limits", async (context) => {
    const { cluster, start, web, operators } = await stagePolicies(context, databases);
    const idle = { "ci-a/old": 30, "ci-a/in-grace": 7, "ci-a/young": 2, "ci-b/third": 6.5, "prod/other": 99 };
    for (const [key, hours] of Object.entries({ ...idle, "ci-a/undated": null, "ci-a/used": 50, "ci-a/kept": 50 }))
      cluster.addClaim(key, hours);
    cluster.addPod("ci-a/used");
    const kept = cluster.get("PersistentVolumeClaim", "ci-a/kept");
    cluster.put(withFields(kept, { metadata: { annotations: { [KEEP_ANNOTATION]: "Evidence" } } }));
    const product = await start([
      { mode: "preview", maxPerDay: 2, match: { namespaces: ["ci-*", "secret"] } },
      { name: "slow", mode: "preview", idleFor: "5d", match: { namespaces: ["prod"] } },
      { name: "pvs", mode: "preview", match: { namespaces: ["prod"], rules: ["released-pv"] } },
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
    expect((await product.view(2)).counts).toEqual({ planned: 0, skipped: 0, quarantined: 0 });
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
      ["Quarantine claim ci-a/refused", "failed"],
    ]);
    expect((await product.rowOn("refused")).why).toMatch(/failed\. The next try is a day later\..*webhook says no/);
    cluster.onAct = () => {};
    await product.age(DAY);
    await product.look();
    expect(cluster.claims()).toEqual(["hidden"]);
  });
});
