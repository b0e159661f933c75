import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { namespace } from "@/lab/manifests";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import { addMonths, daysIn } from "@/server/model/month";
import { withSample, type MonthOfSamples } from "@/server/model/owner-sample";
import { GIB } from "@/server/model/words";
import { cloudWorld } from "@/testing/cloud-world";
import { narrow } from "@/testing/narrow";
import { byTeam } from "@/testing/owners";
import { sizedOrphan } from "@/testing/sized";
import { viewerOn } from "@/testing/views";
import { bound, worldOf } from "@/testing/world";
import { reportAsCsv } from "./csv";
import { monthlyReport } from "./monthly";
import { presentSamples, storableOf } from "./sample";

const prices = { classes: { fast: 1 }, disks: {}, copies: {} };
const world = (objects: any[], options = {}) =>
  worldOf(objects, { settings: { ...byTeam().settings, prices }, ...options });
const shop = (gib: number, name = "a") => sizedOrphan(`shop/${name}`, gib, "fast", "sales");
const on = (day: number) => Date.UTC(2026, 10, day, 12);
const NEXT_MONTH = on(31);
const stale = { state: "stale", reason: "Timed out." } as const;

/** November, which has 30 days. */
function november() {
  const stored = new Map<string, MonthOfSamples>();
  return {
    sample(day: number, seen: any) {
      for (const [source, sample] of storableOf(presentSamples(viewerOn(seen), on(day))))
        stored.set(source, withSample(stored.get(source), sample));
    },
    report: (seen = world([]), { now = NEXT_MONTH, grants = undefined as any, saved = [] as any[] } = {}) =>
      monthlyReport(viewerOn(seen, grants), { month: "2026-11", now, stored, saved }),
  };
}

test("months have their own lengths, in UTC", () => {
  expect(["2027-02", "2028-02", "2026-12"].map(daysIn)).toEqual([28, 29, 31]);
  expect([addMonths("2026-12", 1), addMonths("2027-01", -24)]).toEqual(["2027-01", "2025-01"]);
});

test("figures are averages of the sampled days, and only those days accrue", () => {
  const month = november();
  month.sample(1, world([shop(10)]));
  month.sample(2, world([shop(99)]));
  month.sample(2, world([shop(20)]));
  month.sample(9, world([shop(60), sizedOrphan("ops/b", 30, "fast", "infra")]));
  month.sample(3, world([shop(1000)]));
  const { rows, totals, ...report } = month.report();
  expect(report).toMatchObject({ daysSampled: 3, daysSoFar: 30, daysInMonth: 30 });
  const sales = { count: 1, bytes: 30 * GIB, monthlyCost: 30, accruedCost: 3 };
  expect(rows).toMatchObject([
    { owner: "sales", capacity: sales, waste: sales },
    { owner: "infra", capacity: { bytes: 10 * GIB, monthlyCost: 10, accruedCost: 1 } },
  ]);
  expect(totals.capacity).toMatchObject({ bytes: 40 * GIB, monthlyCost: 40, accruedCost: 4 });
});

test.each([true, false])(
  "the present month needs no stored sample (live: %s), and an export is never stored",
  (live) => {
    const [month, seen] = [november(), world([shop(30)], { live })];
    expect(month.report(seen, { now: on(5) })).toMatchObject({
      daysSampled: 1,
      daysSoFar: 5,
      sources: [{ source: "lab", daysSampled: 1, live }],
      rows: [{ owner: "sales", capacity: { bytes: 30 * GIB, monthlyCost: 30, accruedCost: 1 } }],
    });
    month.sample(5, seen);
    expect(month.report(seen, { now: on(5) }).totals.capacity).toMatchObject({ accruedCost: 1 });
    expect(month.report(seen).daysSampled).toBe(Number(live));
  },
);

describe("what could not be read", () => {
  test.each([Claims.kind, PersistentVolumes.kind])("is no fall to zero when it is the %ss", (kind) => {
    const [month, blind] = [november(), world([], { unread: [kind] })];
    month.sample(1, world([shop(30)]));
    month.sample(2, blind);
    expect(month.report(blind, { now: on(3) })).toMatchObject({
      daysSampled: 1,
      totals: { capacity: { bytes: 30 * GIB } },
    });
  });

  test("leaves one source averaged over its own days, beside another", () => {
    const [month, both] = [november(), world([shop(30)])];
    both.addSource("far");
    for (const object of shop(60, "b")) both.put(object, "far");
    month.sample(1, both);
    both.store.setCoverage("far", PersistentVolumes, stale);
    month.sample(2, both);
    expect(month.report()).toMatchObject({
      daysSampled: 2,
      sources: [{ source: "far", daysSampled: 1 }, { daysSampled: 2 }],
      rows: [{ daysSampled: 1, capacity: { bytes: 90 * GIB, accruedCost: 4 } }],
    });
  });

  test("marks a day whose orphans may have been missed, and never replaces a full sample with it", () => {
    const [month, partly] = [november(), world([shop(10)])];
    partly.store.setCoverage("lab", Pods, stale);
    month.sample(1, world([shop(30)]));
    month.sample(1, partly);
    month.sample(2, partly);
    expect(month.report()).toMatchObject({
      sources: [{ daysSampled: 2, partialDays: 1 }],
      totals: { capacity: { bytes: 20 * GIB } },
    });
  });

  test("does not have a cluster's disks counted again under their cloud", () => {
    const [month, read, blind] = [november(), cloudWorld("aws"), cloudWorld("aws", { unread: ["PersistentVolume"] })];
    read.claim("shop/a", "vol-a");
    blind.disk("vol-a");
    month.sample(1, read);
    month.sample(2, blind);
    expect(month.report().totals.capacity?.count).toBe(1);
  });

  test("is shown as it is now, and marked, where the month has nothing better", () => {
    const seen = world([shop(30)]);
    seen.store.setCoverage("lab", Claims, stale);
    expect(november().report(seen, { now: on(2) })).toMatchObject({
      sources: [{ daysSampled: 1, partialDays: 1 }],
      totals: { capacity: { bytes: 30 * GIB } },
    });
  });
});

test("a source that reads only some namespaces is sampled as complete", () => {
  const [month, seen] = [november(), world([namespace("shop"), bound("shop/a"), bound("ops/b")])];
  narrow(seen.store, ["shop"]);
  month.sample(1, seen);
  expect(month.report()).toMatchObject({
    sources: [{ daysSampled: 1, partialDays: 0 }],
    totals: { capacity: { count: 1 } },
  });
});

test("someone with limits sees only their own places in what was stored", () => {
  const [month, seen] = [november(), world([shop(10), sizedOrphan("ops/b", 30, "fast", "infra")])];
  seen.addSource("secret");
  for (const object of sizedOrphan("shop/c", 5, "fast", "spies")) seen.put(object, "secret");
  month.sample(1, seen);
  for (const now of [on(2), NEXT_MONTH]) {
    const report = month.report(seen, { now, grants: [{ role: "viewer", sources: ["lab"], namespaces: ["shop"] }] });
    expect(report.totals).toMatchObject({ capacity: { bytes: 10 * GIB }, waste: { bytes: 10 * GIB } });
    expect(JSON.stringify(report)).not.toMatch(/infra|spies|secret/);
  }
});

test("a month with no samples still has its savings, and no capacity of zero", () => {
  const saved = [
    { owner: "sales", bytes: GIB, monthlyCost: 2 },
    { owner: "sales", bytes: GIB, monthlyCost: null },
  ];
  expect(november().report(undefined, { saved }).rows).toEqual([
    {
      owner: "sales",
      daysSampled: 0,
      capacity: null,
      waste: null,
      saved: { count: 2, bytes: 2 * GIB, monthlyCost: 2, unpricedBytes: GIB },
    },
  ]);
});

test("the CSV keeps any name as text, and leaves a missing price empty", () => {
  const names = ["=cmd|' /c calc'!A1", 'Büro, "Süd";\n=1', "__proto__"];
  const month = november();
  const owned = names.map((name, i) => sizedOrphan(`n${i}/v${i}`, 30 - i, "fast", name));
  month.sample(1, world([...owned, sizedOrphan("free/x", 5, "slow")]));
  const csv = reportAsCsv(month.report());
  const rows: any[] = parse(csv, { bom: true, columns: true });
  expect(csv.startsWith("\uFEFFmonth,owner,")).toBe(true);
  expect(rows.map(({ owner }) => owner)).toEqual([`'${names[0]}`, names[1], names[2], "(none)"]);
  expect(rows[0]).toMatchObject({ month: "2026-11", daysSampled: "1", accruedCostUSD: "1", savedMonthlyUSD: "0" });
  expect(rows[3]).toMatchObject({ averageUnpricedGiB: "5", averageMonthlyCostUSD: "", accruedWasteUSD: "" });
});
