import { describe, expect, test, type TestContext } from "vitest";
import { eventually } from "@/lab/eventually";
import { PurgeOrders } from "@/server/inventory/quarantine";
import { noteOn } from "@/server/model/notes";
import { HOUR, MINUTE } from "@/server/model/words";
import { purgeBin } from "@/server/runtime/purge-bin";
import { databasesForFile } from "@/testing/database";
import { stagePolicies } from "@/testing/policy-bench";
import { person } from "@/testing/run-bench";
import { withFields } from "@/testing/world";
import { putInForce } from "@/server/runs/policies-in-force";
import { quarantineUnderPolicy } from "@/server/runs/policy-runs";

const databases = databasesForFile();
const APPROVALS = { approvals: { required: true } };
const PURGING = { purgeAfter: "1s" };
const DATA = { source: "lab", kind: "PersistentVolumeClaim", namespace: "ci-a", name: "data" };

const untilRow = (product: any, fields: object) =>
  eventually("the row in the bin", async () => {
    await purgeBin(product.runtime);
    const [row] = await product.all("/bin");
    expect(row).toMatchObject(fields);
    return row;
  });

async function approve(product: any, id: string) {
  const { plan } = await product.call("runs.get", { id });
  await product.as(person("approver")).call("runs.approve", { id, planHash: plan.hash });
}

/** A policy has quarantined ci-a/data, and its purge waits for approval. */
async function stagePurge(context: TestContext) {
  const { cluster, start } = await stagePolicies(context, databases);
  cluster.addClaim("ci-a/data", 10);
  const claim = cluster.get("PersistentVolumeClaim", "ci-a/data");
  const product = await start(PURGING, APPROVALS);
  const run = await eventually("a run", async () => (await product.look(), (await product.all("/runs"))[0]));
  await approve(product, run.id);
  const { purgeRunId: id } = await untilRow(product, { purgeWaits: "Its run needs approval." });
  return { cluster, start, claim, product, id };
}

describe.concurrent("a policy's consent", () => {
  test("an edit does not start again a purge that a person has paused", async (context) => {
    const { start, product, id } = await stagePurge(context);
    await product.call("runs.pause", { id });
    await approve(product, id);
    await product.untilRun({ id }, ({ waitingFor }) => waitingFor === "pause");
    await product.stop();
    const edited = await start({ ...PURGING, maxPerDay: 3 });
    await untilRow(edited, { purgeStopped: expect.stringMatching(/did not finish/) });
  });

  test("a read-only server with no policies calls nothing off", async (context) => {
    const { start, product, id } = await stagePurge(context);
    await product.stop();
    await (await start([], { readOnly: true })).stop();
    const again = await start(PURGING, APPROVALS);
    await approve(again, id);
    expect((await again.untilRun({ id })).status).toBe("succeeded");
  });

  test("a shorter purgeAfter does not cut short a quarantine that began late", async (context) => {
    const { cluster, start } = await stagePolicies(context, databases);
    cluster.addClaim("ci-a/data", 10);
    const product = await start(PURGING);
    await eventually("the quarantine", async () => (await product.look(), cluster.claims().length === 0));
    // As if it had been planned an hour ago, for an hour, and approved only now.
    const { store, noteStore, inventoryService } = product.runtime;
    const [[key, order]] = inventoryService.inventory().recallAll(PurgeOrders);
    await noteStore.write(noteOn(PurgeOrders, key, { ...order, at: order.at - HOUR }));
    await store.write(({ db }) => db.run.updateMany({ data: { endedAt: { decrement: MINUTE } } }));
    await untilRow(product, { purgeWaits: expect.stringMatching(/began later/) });
  });

  test("a claim that comes back while the purge waits stops it, though it goes again", async (context) => {
    const { cluster, claim, product, id } = await stagePurge(context);
    const again = withFields(claim, { metadata: { uid: "another" }, spec: { volumeName: "pv-other" } });
    cluster.put(again);
    await untilRow(product, { purgeStopped: expect.stringMatching(/come back/) });
    cluster.remove(again);
    await purgeBin(product.runtime);
    expect((await product.untilRun({ id })).status).toBe("cancelled");
  });

  test("a replica that is being replaced heeds a policy that was put above its own", async (context) => {
    const { cluster, start } = await stagePolicies(context, databases);
    const gentle = { name: "gentle", match: { namespaces: ["ci-a"] }, action: "notify" };
    const { runtime } = await start([{}, gentle]);
    await runtime.store.write(({ db }) => putInForce(db, runtime.config.policies.toReversed()));
    cluster.addClaim("ci-a/data", 10);
    await expect(quarantineUnderPolicy(runtime.runs, runtime.config.policies[0], DATA, async () => {})).rejects.toThrow(
      /replica has started since/,
    );
  });
});
