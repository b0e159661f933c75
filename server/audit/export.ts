import type { AuditEntry } from "@/server/model/audit";
import { entryOf, type AuditRow } from "./chain";
import { csvHeader, csvRows } from "./csv";

const CSV_COLUMNS: Record<string, (entry: AuditEntry) => unknown> = {
  sequence: (entry) => entry.sequence,
  time: (entry) => new Date(entry.at).toISOString(),
  who: (entry) => entry.who,
  action: (entry) => entry.action,
  outcome: (entry) => entry.outcome,
  summary: (entry) => entry.summary,
  reason: (entry) => entry.reason,
  source: (entry) => entry.target?.source,
  kind: (entry) => entry.target?.kind,
  namespace: (entry) => entry.target?.namespace,
  name: (entry) => entry.target?.name,
  uid: (entry) => entry.target?.uid,
  plan: (entry) => entry.planId,
  run: (entry) => entry.runId,
  step: (entry) => entry.stepId,
  before: (entry) => JSON.stringify(entry.before),
  after: (entry) => JSON.stringify(entry.after),
  previousHash: (entry) => entry.previousHash,
  hash: (entry) => entry.hash,
  policy: (entry) => entry.policy?.name,
  policyHash: (entry) => entry.policy?.hash,
};

export async function* asCsv(batches: AsyncIterable<AuditRow[]>): AsyncGenerator<string> {
  yield csvHeader(Object.keys(CSV_COLUMNS));
  for await (const rows of batches) {
    const records = rows.map(entryOf).map((entry) => Object.values(CSV_COLUMNS).map((cell) => cell(entry)));
    yield csvRows(records);
  }
}

export async function* asJson(batches: AsyncIterable<AuditRow[]>): AsyncGenerator<string> {
  let separator = "\n";
  yield "[";
  for await (const rows of batches) {
    yield separator + rows.map((row) => JSON.stringify(entryOf(row))).join(",\n");
    separator = ",\n";
  }
  yield "\n]\n";
}
