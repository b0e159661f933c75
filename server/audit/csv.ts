import { stringify } from "csv-stringify/sync";

/** The byte order mark makes Excel read the file as UTF-8. */
export function csvHeader(names: readonly string[]): string {
  return stringify([names], { bom: true });
}

/** Text is quoted, since a spreadsheet that splits on semicolons would otherwise find a formula inside a cell. */
export function csvRows(records: unknown[][]): string {
  return stringify(records, { escape_formulas: true, quoted_string: true });
}
