import { describe, expect, test, type TestContext } from "vitest";
import { labForFile } from "@/e2e/support/lab";
import { claim, eventually, LAB_DRIVER, namespace } from "@/lab";
import { PolicyPauses } from "@/server/inventory/policy-pauses";
import { noteOn } from "@/server/model/notes";
import { quarantineUnderPolicy } from "@/server/runs/policy-runs";
import { purgeBin } from "@/server/runtime/purge-bin";
import { databasesForFile } from "@/testing/database";
import { startProduct, type Product } from "@/testing/product";
import { person } from "@/testing/run-bench";

const CLAIM = "PersistentVolumeClaim";
const lab = labForFile({ snapshots: true });
const [sqlite, postgres] = [databasesForFile("sqlite"), databasesForFile("postgresql")];

// It matches nothing by itself, so each test decides when the policy acts.
const POLICY = {
  name: "leftovers",
  match: { namespaces: ["nowhere"] },
  idleFor: "1s",
  action: "quarantine",
  purgeAfter: "1s",
  mode: "enforce",
} as const;

/** An unused claim, and the way to start servers on one new database. The grace period is a day. */
async function stage({ onTestFinished }: TestContext, name: string, config: object = {}, databases = sqlite) {
  const [database, key] = [await databases.next(), `${name}/data`];
  await lab.kube.apply(namespace(name), claim(key));
  const { pv, handle } = await lab.untilBound(key);
  async function start(more: object = {}) {
    const product = await startProduct(lab, {
      ...database,
      config: { grace: "24h", policies: [POLICY], ...config, ...more },
    });
    onTestFinished(() => product.stop());
    return product;
  }
  const rowOn = async (product: Product) => (await product.all("/bin")).find((row) => row.claim === key);
  const begin = (product: Product) =>
    eventually("the policy to take it", () => {
      const { runs, config: read } = product.runtime;
      return quarantineUnderPolicy(runs, read.policies[0], product.ref(CLAIM, key), async () => {});
    });
  return {
    key,
    handle,
    start,
    begin,
    rowOn,
    async quarantine(product: Product) {
      const run = await begin(product);
      if (run.waitingFor === "approval") await approve(product, run.id);
      return product.untilRun(run, ({ status }) => status === "succeeded");
    },
    /** Runs the job until the bin's row has these fields. */
    untilRow: (product: Product, fields: object) =>
      eventually("the row in the bin", async () => {
        await purgeBin(product.runtime);
        const row = await rowOn(product);
        expect(row).toMatchObject(fields);
        return row;
      }),
    untilPurged: (...products: Product[]) =>
      eventually("the purge", async () => {
        await Promise.all(products.map(({ runtime }) => purgeBin(runtime)));
        return !(await lab.kube.get("PersistentVolume", pv.metadata.name));
      }),
  };
}

async function approve(product: Product, id: string) {
  const { plan } = await product.call("runs.get", { id });
  await product.as(person("approver")).call("runs.approve", { id, planHash: plan.hash });
}

const purgesOf = async (product: Product) =>
  (await product.all("/runs")).filter(({ playbook }) => playbook === "delete-orphan");

const APPROVALS = { approvals: { required: true } };
const NEEDS_APPROVAL = { purgeWaits: "Its run needs approval." };

describe.concurrent("under a policy", () => {
  test("two replicas purge once, with a snapshot that can be restored, and the record names the text", async (context) => {
    const it = await stage(context, "whole", { snapshotsOutliveVolumes: [LAB_DRIVER] }, postgres);
    const [one, two] = [await it.start(), await it.start()];
    const quarantine = await it.quarantine(one);
    await it.untilPurged(one, two);
    const [purge, ...more] = await purgesOf(one);
    expect([(await one.untilRun(purge)).status, more, lab.disks.has(it.handle)]).toEqual(["succeeded", [], false]);

    const { name, hash } = one.runtime.config.policies[0];
    for (const { id } of [quarantine, purge])
      expect(
        new Set(
          (await one.all("/audit", { run: id })).map(({ who, policy }) => `${who} ${policy.name} ${policy.hash}`),
        ),
      ).toEqual(new Set([`unberth for policy ${name} ${name} ${hash}`]));
    const copy = (await one.all("/safety-copies")).find(({ namespace: its }) => its === "whole");
    await one.carryOut("restore-copy", copy.target);
    await lab.untilBound(it.key);
  });

  test("no caller can set, apply or inherit a policy's plan", async (context) => {
    const it = await stage(context, "callers");
    const product = await it.start();
    const { runs, config, store } = product.runtime;
    const target = product.ref(CLAIM, it.key);
    await eventually("a plan that is not started", async () => {
      const overCap = () => Promise.reject(new Error("Over the cap"));
      await expect(quarantineUnderPolicy(runs, config.policies[0], target, overCap)).rejects.toThrow(/Over the cap/);
      return true;
    });
    const { id } = await store.db.plan.findFirstOrThrow({ orderBy: { createdAt: "desc" } });
    const made = await product.request("GET", "/plans/:id", { id });
    await expect(product.apply(made)).rejects.toThrow(/only it can apply it/);
    const policy = { terms: made.policy };
    for (const plan of [
      await product.call("plans.revise", { id, options: {} }),
      await product.request("POST", "/plans", { playbook: "quarantine", target, policy }),
    ])
      expect([plan.policy, plan.blockers[0].message]).toEqual([undefined, expect.stringMatching(/period is 1 day/)]);
    expect(await product.all("/runs")).toEqual([]);
  });

  test("a purge waits for a freeze, a pause and an approval, and a rejection ends it", async (context) => {
    const it = await stage(context, "waits", APPROVALS);
    const product = await it.start();
    const pause = (paused: boolean) =>
      product.runtime.noteStore.write(
        noteOn(PolicyPauses, POLICY.name, paused ? { at: Date.now(), cause: "person", why: "Checking" } : null),
      );
    const run = await it.begin(product);
    await pause(true);
    await approve(product, run.id);
    await product.untilRun(run, ({ waitingFor }) => waitingFor === "policy");
    await product.call("freeze.set", { frozen: true, reason: "Incident" });
    await pause(false);
    await product.call("freeze.set", { frozen: false, reason: "Over" });
    await product.untilRun(run, ({ status }) => status === "succeeded");
    await pause(true);
    await it.untilRow(product, { policy: POLICY.name, purgeWaits: "Policy leftovers is paused." });
    await product.call("freeze.set", { frozen: true, reason: "Incident" });
    await pause(false);
    await it.untilRow(product, { purgeWaits: expect.stringMatching(/frozen/) });
    await product.call("freeze.set", { frozen: false, reason: "Over" });
    const { purgeRunId } = await it.untilRow(product, NEEDS_APPROVAL);
    await product.as(person("approver")).call("runs.reject", { id: purgeRunId, reason: "Not yet" });
    await it.untilRow(product, { purgesItself: false, purgeStopped: expect.stringMatching(/Rejected by approver/) });
    await purgeBin(product.runtime);
    expect([(await purgesOf(product)).length, lab.disks.has(it.handle)]).toEqual([1, true]);
  });

  test("an owner's late Keep cancels a purge that waits for approval, so the volume can be restored", async (context) => {
    const it = await stage(context, "kept", { ...APPROVALS, owners: { label: "team" } });
    await lab.kube.patch("Namespace", "kept", { metadata: { labels: { team: "web" } } });
    const product = await it.start();
    await it.quarantine(product);
    const { id, target, purgeRunId } = await it.untilRow(product, NEEDS_APPROVAL);
    const { questions } = await product.call("questions.ask", { volumeIds: [id] });
    await product.call("questions.answer", { id: questions[0].id, choice: "keep", reason: "Needed for an audit" });
    await it.untilRow(product, { purgeStopped: expect.stringMatching(/ke(ep|pt)/i) });
    expect((await product.untilRun({ id: purgeRunId })).status).toBe("cancelled");
    await product.carryOut("restore-volume", target);
  });

  test("a new text asks for approval afresh, and removing the policy calls the purge off for good", async (context) => {
    const it = await stage(context, "removed", APPROVALS);
    const first = await it.start();
    await it.quarantine(first);
    await it.untilRow(first, NEEDS_APPROVAL);
    await first.stop();

    const changed = await it.start({ policies: [{ ...POLICY, match: { namespaces: ["removed"] }, maxPerDay: 1 }] });
    await it.untilRow(changed, NEEDS_APPROVAL);
    expect((await purgesOf(changed)).map(({ status }) => status)).toEqual(["waiting", "cancelled"]);
    await changed.stop();

    await (await it.start({ policies: [] })).stop();
    const back = await it.start();
    await it.untilRow(back, { purgeStopped: "Policy leftovers was removed." });
    expect((await purgesOf(back)).map(({ status }) => status)).toEqual(["cancelled", "cancelled"]);
    expect(await back.all("/audit", { action: "purge" })).toMatchObject([{ policy: { name: POLICY.name } }]);
    expect(lab.disks.has(it.handle)).toBe(true);
  });

  test("a run that would be resumed is cancelled, and a replica with the old text starts no other", async (context) => {
    const it = await stage(context, "resumed", APPROVALS, postgres);
    const old = await it.start();
    const run = await it.begin(old);
    await old.call("runs.pause", { id: run.id });
    await approve(old, run.id);
    await old.untilRun(run, ({ waitingFor }) => waitingFor === "pause");
    const fresh = await it.start({ policies: [{ ...POLICY, mode: "preview" }] });
    expect((await fresh.untilRun(run)).status).toBe("cancelled");
    const { runs, config } = old.runtime;
    await expect(
      quarantineUnderPolicy(runs, config.policies[0], old.ref(CLAIM, it.key), async () => {}),
    ).rejects.toThrow(/replica has started since/);
    await lab.untilBound(it.key);
  });
});

test("a backlog is selected once it has been watched, and a restart starts the count again", async (context) => {
  const it = await stage(context, "backlog", { policies: [] });
  await lab.backdate(CLAIM, it.key, { created: "90d" });
  const selectAll = (product: Product) => product.call("findings.selectAll", { q: it.key });
  const patient = await it.start();
  expect((await patient.untilOrphan(it.key)).idle?.known).toBe(false);
  expect(await selectAll(patient)).toMatchObject({ items: [], leftOut: { idleUnknown: 1 } });
  await patient.stop();

  const restartedAt = Date.now();
  const quick = await it.start({ grace: "1s" });
  await eventually("it to be selected", async () => (await selectAll(quick)).items.length === 1);
  const { idle } = await quick.untilOrphan(it.key);
  expect([idle?.atLeast, idle!.since! >= restartedAt - 1000]).toEqual([true, true]);
});
