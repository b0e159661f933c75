import { sumOfKnown } from "./lists";

/** Some storage, and what it costs. */
export interface Amount {
  count: number;
  bytes: number;
  /** Of the part that has a price. Null when no part has. */
  monthlyCost: number | null;
  /** The part that has no price, and so is missing from `monthlyCost`. */
  unpricedBytes: number;
}

export const NO_AMOUNT: Amount = { count: 0, bytes: 0, monthlyCost: null, unpricedBytes: 0 };

export function amountOf({ bytes, monthlyCost }: { bytes: number | null; monthlyCost: number | null }): Amount {
  return { count: 1, bytes: bytes ?? 0, monthlyCost, unpricedBytes: monthlyCost === null ? (bytes ?? 0) : 0 };
}

export function plus(a: Amount, b: Amount): Amount {
  return {
    count: a.count + b.count,
    bytes: a.bytes + b.bytes,
    monthlyCost: sumOfKnown([a.monthlyCost, b.monthlyCost]),
    unpricedBytes: a.unpricedBytes + b.unpricedBytes,
  };
}

export function dividedBy({ count, bytes, monthlyCost, unpricedBytes }: Amount, divisor: number): Amount {
  return {
    count: count / divisor,
    bytes: bytes / divisor,
    monthlyCost: monthlyCost === null ? null : monthlyCost / divisor,
    unpricedBytes: unpricedBytes / divisor,
  };
}
