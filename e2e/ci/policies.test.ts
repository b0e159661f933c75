import { expect, onTestFinished, test } from "vitest";
import { labForFile } from "@/e2e/support/lab";
import { claim, eventually, namespace } from "@/lab";
import { applyPolicies } from "@/server/policies/apply-policies";
import { databasesForFile } from "@/testing/database";
import { startProduct, type Product } from "@/testing/product";

const lab = labForFile();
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
