import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { describe, expect, test, type TestContext } from "vitest";
import { findTool } from "@/e2e/support/tools";
import { startProductProcess } from "@/e2e/support/product-process";
import { startChild } from "@/lab/control-plane/child";
import { eventually } from "@/lab/eventually";
import { configSchemaOf } from "@/server/config/schema";
import { HOUR } from "@/server/model/words";
import { registry } from "@/server/registry";
import { createRuntime } from "@/server/runtime/create-runtime";
import type { Runtime } from "@/server/runtime/runtime";
import { writeSetting } from "@/server/store/settings";
import { databasesForFile } from "@/testing/database";
import type { ProductOptions } from "@/testing/product";
import { loopbackCertificate, startWebhookReceiver } from "@/testing/receivers";

const databases = databasesForFile("postgresql");

/** A new database, and the way to start a replica on it. */
async function deployment({ onTestFinished }: TestContext, shared: ProductOptions = {}) {
  const database = await databases.next();
  async function replica(options: ProductOptions = {}) {
    const config = configSchemaOf(registry).parse(shared.config ?? {});
    const runtime = await createRuntime({ ...database, ...shared, ...options, config });
    onTestFinished(() => runtime.close());
    return runtime;
  }
  const waiting = async (queue: string): Promise<string[]> => {
    const sql = `SELECT singleton_key FROM unberth_queue.job WHERE name = '${queue}' AND state = 'created'`;
    return (await databases.sql(database, sql))!.rows.map((row) => row.singleton_key);
  };
  return { replica, waiting, databaseUrl: database.databaseUrl! };
}

const say = ({ store, outbox }: Runtime, owner: string, about: string) =>
  store.write((write) =>
    outbox.enqueue(write, { owner, about, subject: `Größe 🚀\r\nBcc: x@example.com`, text: about }),
  );

const untilAll = ({ outbox }: Runtime, about: string[], state: string) =>
  eventually(`every message to be ${state}`, async () => {
    const deliveries = [...(await outbox.deliveries(about)).values()].flat();
    return deliveries.length === about.length && deliveries.every((each) => each.state === state) && deliveries;
  });

describe.concurrent("on PostgreSQL", () => {
  test("two replicas send each message once, and pg-boss keeps a retry for the one that is left", async (context) => {
    const hook = await startWebhookReceiver();
    context.onTestFinished(hook.stop);
    const config = { owners: { label: "team", contacts: { shop: { webhookUrlFile: hook.urlFile } } } };
    const { replica, waiting } = await deployment(context, { config });
    const about = Array.from({ length: 30 }, (_, i) => `m${i}`);
    // Stored by a server that sends nothing, so that both replicas find them all at start.
    const reader = await replica({ readOnly: true });
    for (const each of about) await say(reader, "shop", each);
    expect(hook.posts).toBe(0);
    const [one, two] = await Promise.all([replica(), replica()]);
    await untilAll(one, about, "delivered");
    expect(hook.texts.map((text) => text.split("\n").at(-1)).toSorted()).toEqual(about.toSorted());

    hook.status = 503;
    await say(one, "shop", "late");
    await eventually("the retry to be queued", async () => hook.posts > 30 && (await waiting("outbox")).length > 0);
    await one.close();
    hook.status = 200;
    await untilAll(two, ["late"], "delivered");
    expect(hook.texts).toHaveLength(31);
  });

  test("a job runs at once, then once a period, never beside itself, and outlives a replica", async (context) => {
    const turns: Runtime[] = [];
    let [rare, inside, most] = [0, 0, 0];
    const { replica, waiting } = await deployment(context);
    const slow = async (runtime: Runtime) => {
      most = Math.max(most, ++inside);
      // Longer than its period.
      await runtime.store.db.$executeRawUnsafe("SELECT pg_sleep(0.2)").finally(() => inside--);
      turns.push(runtime);
    };
    const jobs = [
      { name: "rare", everyMs: HOUR, run: async () => rare++ },
      { name: "slow", everyMs: 50, run: slow },
      { name: "failing", everyMs: HOUR, run: () => Promise.reject(new Error("As expected")) },
    ];
    const replicas = await Promise.all([replica({ jobs }), replica({ jobs })]);
    await eventually("several turns", () => turns.length > 5);
    await eventually("pg-boss to hold the next turns", async () => {
      const queued = await waiting("schedule");
      return ["rare", "failing", "purge-bin"].every((name) => queued.includes(name));
    });
    const gone = turns.at(-1)!;
    await gone.close();
    const left = replicas.find((each) => each !== gone)!;
    await eventually("the other to go on", () => turns.slice(-3).every((each) => each === left));
    expect({ rare, most }).toEqual({ rare: 1, most: 1 });
  });

  test("a replica that is syncing or read-only leaves the turn to one that can act", async (context) => {
    const turns: Runtime[] = [];
    const jobs = [{ name: "job", everyMs: HOUR, run: async (runtime: Runtime) => turns.push(runtime) }];
    const { replica } = await deployment(context, { jobs });
    const info = { id: "slow", type: "kubernetes", system: "kubernetes", realm: "live", live: true } as const;
    await replica({ sources: [{ id: "slow", start: (sink) => sink.describe(info), stop: async () => {} }] });
    const reader = await replica({ readOnly: true });
    await eventually("the reader to stand in", () => turns.length > 0);
    const able = await replica();
    await eventually("the turn of the one that can act", () => turns.length > 1);
    expect(turns.map((each) => [reader, able].indexOf(each))).toEqual([0, 1]);
  });

  test("the turn of a replica that was killed is taken over when its lease ends, and not before", async (context) => {
    const { replica } = await deployment(context);
    const { store } = await replica({ readOnly: true });
    const leaseUntil = await store.write(async ({ db, now }) => {
      await writeSetting(db, "turn.job", { id: "killed", at: now, byStandby: false, leaseUntil: now + 5000 });
      return now + 5000;
    });
    let ranAt = 0;
    await replica({ jobs: [{ name: "job", everyMs: HOUR, run: async () => (ranAt = Date.now()) }] });
    expect(await eventually("the job", () => ranAt)).toBeGreaterThanOrEqual(leaseUntil);
  });

  test("the built product logs in to Mailpit over STARTTLS, and a rejected recipient has failed", async (context) => {
    const dir = databases.newFolder();
    const { caFile, keyFile } = await loopbackCertificate(dir);
    const [users, passwordFile] = [join(dir, "users"), join(dir, "password")];
    writeFileSync(users, "unberth:hunter2\n");
    writeFileSync(passwordFile, "hunter2\n");
    const [port, apiPort] = [await getPort({ host: "127.0.0.1" }), await getPort({ host: "127.0.0.1" })];
    const flags = `--disable-version-check --smtp-disable-rdns --smtp-require-starttls --smtp-strict-rfc-headers
      --smtp=127.0.0.1:${port} --listen=127.0.0.1:${apiPort} --smtp-allowed-recipients=^shop@`.split(/\s+/);
    const files = [
      "--database",
      join(dir, "mail.db"),
      "--smtp-auth-file",
      users,
      "--smtp-tls-cert",
      caFile,
      "--smtp-tls-key",
      keyFile,
    ];
    const mailpit = startChild(await findTool("mailpit", "mailpit"), [...flags, ...files], dir);
    context.onTestFinished(() => mailpit.stop());
    const ask = async (path: string) => (await fetch(`http://127.0.0.1:${apiPort}/api/v1${path}`)).json();
    await eventually("Mailpit", () => ask("/messages"));

    const config = {
      smtp: { host: "127.0.0.1", port, caFile, username: "unberth", passwordFile, from: "unberth@example.com" },
      owners: { label: "team", contacts: { shop: { email: "shop@example.com" }, gone: { email: "gone@example.com" } } },
    };
    const { replica, databaseUrl } = await deployment(context, { config });
    const reader = await replica({ readOnly: true });
    await say(reader, "shop", "データ");
    await say(reader, "gone", "rejected");
    const args = ["--from", join(process.cwd(), "public/sample/cluster.json")];
    const product = await startProductProcess(null, { config, args, env: { DATABASE_URL: databaseUrl } });
    context.onTestFinished(() => product.stop());

    await untilAll(reader, ["データ"], "delivered");
    expect(await untilAll(reader, ["rejected"], "failed")).toMatchObject([
      { attempts: 1, lastError: expect.stringContaining("550") },
    ]);
    const { id } = await reader.store.db.outboxMessage.findFirstOrThrow({ where: { owner: "shop" } });
    expect((await ask("/messages")).messages).toMatchObject([
      {
        MessageID: `${id}@example.com`,
        Subject: "Größe 🚀 Bcc: x@example.com",
        To: [{ Address: "shop@example.com" }],
        Snippet: "データ",
        Username: "unberth",
      },
    ]);
    expect(product.output()).not.toContain("hunter2");
  });
});

test("the bundle loads nodemailer and pg-boss only on demand", () => {
  const chunks = readdirSync("dist/server").map((name) => ({
    name,
    code: readFileSync(`dist/server/${name}`, "utf8"),
  }));
  for (const library of ["nodemailer", "pg-boss"]) {
    const holders = chunks.filter(({ code }) => code.includes(`// node_modules/${library}/`));
    expect(holders).not.toEqual([]);
    const importsOne = (code: string) =>
      holders.some(({ name }) => [`from "./${name}"`, `import "./${name}"`].some((line) => code.includes(line)));
    expect(
      chunks
        .filter(
          ({ name, code }) =>
            importsOne(code) || holders.some((each) => each.name === name && /^(main|chunk)/.test(name)),
        )
        .map(({ name }) => name),
    ).toEqual([]);
  }
});
