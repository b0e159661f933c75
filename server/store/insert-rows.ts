import { sqltag, type RawValue } from "@prisma/client/runtime/client";
import { inBatches, type Db, type Prisma } from "./connection";

const VALUES_A_STATEMENT = 4000;

type RowOf<Model extends Prisma.ModelName> = Prisma.TypeMap["model"][Model]["payload"]["scalars"];

const quoted = (names: readonly string[]): string => names.map((name) => `"${name}"`).join(", ");

/**
 * Prisma's `createMany` plans every row anew, which holds the event loop for about a millisecond each. This is the
 * same on both databases. Rows have the same fields; with `key`, one replaces the row that has its key.
 */
export async function insertRows<Model extends Prisma.ModelName>(
  db: Db,
  model: Model,
  rows: readonly Partial<RowOf<Model>>[],
  key?: readonly (keyof RowOf<Model> & string)[],
): Promise<void> {
  const columns = Object.keys(rows[0] ?? {}) as (keyof RowOf<Model> & string)[];
  const updates = columns.map((name) => `"${name}" = excluded."${name}"`).join(", ");
  const start = `INSERT INTO "${model}" (${quoted(columns)}) VALUES (`;
  const end = key ? `) ON CONFLICT (${quoted(key)}) DO UPDATE SET ${updates}` : ")";
  for (const batch of inBatches(rows, Math.floor(VALUES_A_STATEMENT / Math.max(columns.length, 1)))) {
    // The text before each value. Nesting a template for each row would copy them all several times.
    const [texts, values]: [string[], RawValue[]] = [[], []];
    for (const row of batch)
      for (const name of columns) {
        texts.push(values.length === 0 ? start : name === columns[0] ? "), (" : ", ");
        values.push(row[name] as RawValue);
      }
    texts.push(end);
    await db.$executeRaw(sqltag(texts, ...values));
  }
}
