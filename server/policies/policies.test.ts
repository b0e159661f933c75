import { describe, expect, test } from "vitest";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { HOUR } from "@/server/model/words";
import { putInForce } from "@/server/runs/policies-in-force";
import { pruneNotes } from "@/server/runtime/prune-notes";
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

  test("matches a Released PV by the labels that its claim had, and is shielded by them", async (context) => {
    const { cluster, start } = await stagePolicies(context, databases);
    const labels = { scratch: { tier: "scratch" }, gold: { tier: "gold" }, plain: {}, relabelled: { tier: "scratch" } };
    for (const [name, theirs] of Object.entries(labels)) cluster.addClaim(`ci-a/${name}`, 7, theirs);
    const product = await start([
      { name: "gentle", action: "notify", idleFor: "9d", match: { labels: { tier: "gold" } } },
      { name: "scratch", mode: "preview", match: { labels: { tier: "scratch" } } },
      { name: "sweep", mode: "preview" },
    ]);
    await product.view();
    cluster.addClaim("ci-a/relabelled", 7);
    await product.view();
    for (const name of Object.keys(labels)) {
      cluster.remove(cluster.get("PersistentVolumeClaim", `ci-a/${name}`));
      const status = { phase: "Released", lastPhaseTransitionTime: new Date().toISOString() };
      const spec = { persistentVolumeReclaimPolicy: "Retain" };
      cluster.put(withFields(cluster.get("PersistentVolume", `pv-${name}`), { spec, status }));
    }
    await product.view();
    await pruneNotes(product.runtime);
    const planned = async (index: number) => (await product.view(index)).rows.planned.map(({ ref }) => ref.name).sort();
    expect([await planned(1), await planned(2)]).toEqual([["scratch"], ["plain", "relabelled", "scratch"]]);
  });

  test("is held back on a replica whose config has been replaced, even if its own text has not", async (context) => {
    const { start } = await stagePolicies(context, databases);
    const gentle = { name: "gentle", action: "notify" };
    const { runtime, view } = await start([{}, gentle]);
    expect((await view()).heldBack).toBeNull();
    await runtime.store.write(({ db }) => putInForce(db, runtime.config.policies.toReversed()));
    expect((await view()).heldBack).toMatch(/^Another replica/);
  });
});
