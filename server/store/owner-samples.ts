import type { Amount } from "@/server/model/amount";
import { addMonths, monthOf } from "@/server/model/month";
import { withSample, type MonthOfSamples, type SampleLine, type Samples } from "@/server/model/owner-sample";
import type { Db } from "./connection";

/** Beside the present one. */
const MONTHS_KEPT = 24;

// A row may have a line for each of 10,000 namespaces, and the names of the fields would be most of it.
type PackedAmount = [count: number, bytes: number, monthlyCost: number | null, unpricedBytes: number];
type Name = string | null;
type PackedLine = [namespace: Name, cluster: Name, owner: Name, volumes: PackedAmount, waste: PackedAmount];

function packAmount({ count, bytes, monthlyCost, unpricedBytes }: Amount): PackedAmount {
  return [count, bytes, monthlyCost, unpricedBytes];
}

function unpackAmount([count, bytes, monthlyCost, unpricedBytes]: PackedAmount): Amount {
  return { count, bytes, monthlyCost, unpricedBytes };
}

function packLine({ namespace, cluster, owner, volumes, waste }: SampleLine): PackedLine {
  return [namespace, cluster, owner, packAmount(volumes), packAmount(waste)];
}

function unpackLine([namespace, cluster, owner, volumes, waste]: PackedLine): SampleLine {
  return { namespace, cluster, owner, volumes: unpackAmount(volumes), waste: unpackAmount(waste) };
}

function pack(samples: Samples): string {
  return JSON.stringify({ ...samples, lines: samples.lines.map(packLine) });
}

function unpack(text: string): Samples {
  const packed = JSON.parse(text) as Omit<Samples, "lines"> & { lines: PackedLine[] };
  return { ...packed, lines: packed.lines.map(unpackLine) };
}

/** By source. */
export async function readSamples(db: Db, month: string): Promise<Map<string, MonthOfSamples>> {
  const rows = await db.ownerSample.findMany({ where: { month } });
  return new Map(rows.map((row) => [row.source, { earlier: unpack(row.earlier), latest: unpack(row.latest) }]));
}

export function sampledMonths(db: Db): Promise<{ month: string; source: string }[]> {
  return db.ownerSample.findMany({ select: { month: true, source: true } });
}

/** Adds one day's samples, by source, to their month. */
export async function recordSamples(db: Db, month: string, samples: ReadonlyMap<string, Samples>): Promise<void> {
  const stored = await readSamples(db, month);
  for (const [source, sample] of samples) {
    const { earlier, latest } = withSample(stored.get(source), sample);
    const data = { earlier: pack(earlier), latest: pack(latest) };
    await db.ownerSample.upsert({
      where: { month_source: { month, source } },
      create: { month, source, ...data },
      update: data,
      select: { month: true },
    });
  }
}

export async function dropOldSamples(db: Db, now: number): Promise<void> {
  await db.ownerSample.deleteMany({ where: { month: { lt: addMonths(monthOf(now), -MONTHS_KEPT) } } });
}
