import { setImmediate as nextTurn } from "node:timers/promises";
import { stringify } from "csv-stringify/sync";
import { inBatches } from "@/server/store/connection";
import type { HistoryItem } from "./history-rows";
import type { VolumeNames } from "./seen-volume";

const COLUMNS = [
  "time",
  "notBefore",
  "until",
  "record",
  "type",
  "summary",
  "outcome",
  "who",
  "manager",
  "reason",
  "source",
  "kind",
  "namespace",
  "name",
  "uid",
  "from",
  "to",
  "run",
  "sequence",
  "previousHash",
  "hash",
  "claim",
  "pv",
  "diskId",
] as const;

type Cells = Partial<Record<(typeof COLUMNS)[number], string | number | null>>;

const timeOf = (at: number | null): string | null => (at === null ? null : new Date(at).toISOString());

function cellsOf(item: HistoryItem): Cells {
  const shared = { time: timeOf(item.at), record: item.kind, summary: item.summary };
  if (item.kind === "gap") return { ...shared, type: item.reason, until: timeOf(item.until) };
  if (item.kind === "audit") {
    const { target, action, outcome, who, reason, runId, sequence, previousHash, hash } = item;
    return { ...shared, ...target, type: action, outcome, who, reason, run: runId, sequence, previousHash, hash };
  }
  const { target, type, manager, from, to, run, notBefore } = item;
  return { ...shared, ...target, type, manager, from, to, who: run?.who, run: run?.id, notBefore: timeOf(notBefore) };
}

export async function* historyAsCsv(items: readonly HistoryItem[], volume: VolumeNames | null): AsyncGenerator<string> {
  const names = { claim: volume?.claim, pv: volume?.pv, diskId: volume?.diskId };
  // The byte order mark makes Excel read it as UTF-8.
  yield stringify([COLUMNS], { bom: true });
  for (const batch of inBatches(items)) {
    const records = batch.map((item): Cells => ({ ...cellsOf(item), ...names }));
    // Quoted, since a spreadsheet that splits on semicolons would otherwise find a formula inside a cell.
    yield stringify(records, { columns: [...COLUMNS], escape_formulas: true, quoted_string: true });
    await nextTurn();
  }
}

export async function* historyAsJson(
  items: readonly HistoryItem[],
  volume: VolumeNames | null,
): AsyncGenerator<string> {
  let separator = "\n";
  yield `{"volume":${JSON.stringify(volume)},"items":[`;
  for (const batch of inBatches(items)) {
    yield separator + batch.map((item) => JSON.stringify(item)).join(",\n");
    separator = ",\n";
    await nextTurn();
  }
  yield "\n]}\n";
}
