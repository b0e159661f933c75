import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createClient } from "@libsql/client";
import { launch, query, slowestRead } from "./launch";
import { milliseconds, say, type Row } from "./measuring";

const ENTRIES = 1_000_000;
const EXPORT = fileURLToPath(new URL("../../testing/cases/core-export-without-pods/cluster.json", import.meta.url));

/** In SQL, since a million appends would take an hour. The hashes are random, which only Verify would notice. */
const FILL = `
  WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${ENTRIES}),
  entries AS (
    SELECT n, 'operator-' || (n % 20) AS who, iif(n % 5 = 0, 'run.start', 'act.delete') AS action,
      iif(n % 997 = 0, 'failed', iif(n % 2 = 0, 'intended', 'succeeded')) AS outcome,
      'team-' || (n / 10 % 100) AS namespace, 'data-' || (n / 10) AS name, 'uid-' || (n / 10) AS uid, 'run-' || (n / 10) AS run
    FROM numbers)
  INSERT INTO AuditEntry (sequence, at, who, action, outcome, source, namespace, targetKey, targetUid, runId, words, previousHash, hash, event)
  SELECT n, ${Date.now() - ENTRIES * 30_000} + n * 30000, who, action, outcome, 'lab', namespace,
    'lab|PersistentVolumeClaim|' || namespace || '|' || name, uid, run, who || ' ' || action || ' delete PVC ' || namespace || '/' || name,
    hex(randomblob(32)), hex(randomblob(32)),
    json_object('who', who, 'action', action, 'outcome', outcome, 'summary', 'Delete PVC ' || namespace || '/' || name, 'runId', run,
      'target', json_object('source', 'lab', 'kind', 'PersistentVolumeClaim', 'namespace', namespace, 'name', name, 'uid', uid))
  FROM entries;
  INSERT INTO AuditLink (sequence, key, words, source, namespace, PVC, shown)
  SELECT sequence, targetKey || link, namespace || '/' || targetUid || link, source, namespace, targetUid, link = ''
  FROM AuditEntry, (SELECT '' AS link UNION ALL SELECT '-pv' UNION ALL SELECT '-disk');
  INSERT OR REPLACE INTO Setting VALUES ('audit.linked-through', '${ENTRIES}')`;

const page = (filter: object) => query("audit.list", { limit: 50, manifests: false, ...filter });
const READS = {
  "the page": "/audit",
  newest: page({}),
  "half way back": page({ cursor: String(ENTRIES / 2) }),
  "by person": page({ who: "operator-7" }),
  "by action": page({ action: "act" }),
  "by outcome": page({ outcome: "failed" }),
  "by object": page({ uid: "uid-123" }),
  "by volume": page({ volume: "lab|PersistentVolumeClaim|team-23|data-123-pv" }),
  "by time": page({ from: Date.now() - 200 * 86_400_000, to: Date.now() - 100 * 86_400_000 }),
  "by text": page({ q: "no such words" }),
};

export async function benchAudit(dataDir: string): Promise<Row[]> {
  say(`Writing ${ENTRIES} audit entries`);
  const start = () => launch(["--from", EXPORT, "--complete", "--as-of", "2026-12-26"], dataDir, 2);
  await (await start()).stop();
  const file = readdirSync(dataDir).find((name) => name.endsWith(".db"))!;
  const database = createClient({ url: pathToFileURL(join(dataDir, file)).href });
  await database.executeMultiple(
    `PRAGMA cache_size = -500000; PRAGMA synchronous = OFF; ${FILL}; PRAGMA wal_checkpoint(TRUNCATE)`,
  );
  database.close();

  const product = await start();
  const { name, p95 } = await slowestRead(product, READS, 20).finally(product.stop);
  const measure = `Slowest audit read at ${ENTRIES.toLocaleString("en-US")} entries, p95`;
  return [{ measure, result: `${milliseconds(p95)} (${name})`, target: "100 ms", met: p95 <= 100 }];
}
