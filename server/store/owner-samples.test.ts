import { expect, onTestFinished, test } from "vitest";
import { eventually } from "@/lab/eventually";
import { amountOf, NO_AMOUNT } from "@/server/model/amount";
import { addMonths, monthOf } from "@/server/model/month";
import { sampleOwners } from "@/server/runtime/sample-owners";
import { databasesForFile } from "@/testing/database";
import { PodCluster } from "@/testing/pod-cluster";
import { startProduct } from "@/testing/product";
import { person } from "@/testing/run-bench";
import { recordSamples } from "./owner-samples";

const databases = databasesForFile();
const [NOW, LAST] = [monthOf(Date.now()), addMonths(monthOf(Date.now()), -1)];

async function start(options = {}) {
  const product = await startProduct(null, { ...(await databases.next()), ...options });
  onTestFinished(() => product.stop());
  const { store } = product.runtime;
  const record = (month: string, day: number, owners: string[], more = {}) => {
    const volumes = amountOf({ bytes: 10 * day, monthlyCost: null });
    const lines = owners.map((owner) => ({
      namespace: owner,
      cluster: null,
      owner,
      volumes,
      waste: NO_AMOUNT,
      ...more,
    }));
    return store.write(({ db }) =>
      recordSamples(db, month, new Map([["old", { days: [day], partialDays: [], lines }]])),
    );
  };
  return { ...product, record, rows: () => store.db.ownerSample.findMany() };
}

test("a source has one row for a month, however many days, namespaces and owners it has", async () => {
  const product = await start();
  const owners = [...Array.from({ length: 2000 }, (_, i) => `team-${i}`), "__proto__", "nul\0"];
  for (const day of [1, 2, 2, 3]) await product.record(LAST, day, owners);
  expect(await product.rows()).toHaveLength(1);
  const report = await product.call("costs.report", { month: LAST, limit: 2 });
  expect(report).toMatchObject({ total: 2002, daysSampled: 3, months: [NOW, LAST], nextCursor: "2" });
  expect(report.items).toMatchObject([
    { owner: "__proto__", capacity: { bytes: 20, monthlyCost: null } },
    { owner: "nul\0" },
  ]);
  const file = await product.call("costs.exportReport", { month: LAST });
  expect([file.filename, String(file.body).trim().split("\n").length]).toEqual([`unberth-report-${LAST}.csv`, 2003]);
});

test("limits hold for stored months, for the list of them, and for a copy that lies in two sources", async () => {
  const product = await start();
  await product.record(LAST, 1, ["shop"], { cluster: "lab" });
  const seenWith = (sources: string[]) => product.as(person("p", { sources })).call("costs.report", { month: LAST });
  expect(await seenWith(["lab"])).toMatchObject({ total: 0, months: [NOW], sources: [], daysSampled: 0 });
  expect([(await seenWith(["old"])).total, (await seenWith(["old", "lab"])).total]).toEqual([0, 1]);
});

test("a read-only server samples, a day counts once, and two years are kept", async () => {
  const product = await start({ readOnly: true, sources: [new PodCluster().source()] });
  await eventually("the first sample", async () => (await product.rows()).length > 0);
  for (const age of [24, 25]) await product.record(addMonths(NOW, -age), 1, ["shop"]);
  await Promise.all([sampleOwners(product.runtime), sampleOwners(product.runtime)]);
  expect(await product.call("costs.report", {})).toMatchObject({ daysSampled: 1, months: [NOW, addMonths(NOW, -24)] });
});

test("a month that is mistyped, or has not begun, is refused", async () => {
  const { call } = await start();
  for (const month of ["2026-13", "2026-1", "December", "2026-12-01"])
    await expect(call("costs.report", { month })).rejects.toThrow("a year and a month, such as 2026-12");
  await expect(call("costs.exportReport", { month: addMonths(NOW, 1) })).rejects.toThrow("a month that has begun");
  expect((await call("costs.report", { month: "" })).month).toBe(NOW);
});
