import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, type TestContext } from "vitest";
import { eventually } from "@/lab/eventually";
import { DAY, HOUR } from "@/server/model/words";
import { databasesForFile } from "@/testing/database";
import { startProduct, type Product, type ProductOptions } from "@/testing/product";
import { startMailReceiver, startWebhookReceiver } from "@/testing/receivers";
import { backoffAfter } from "./message";

const databases = databasesForFile();

async function setUp({ onTestFinished }: TestContext) {
  const [shop, data, mail] = await Promise.all([startWebhookReceiver(), startWebhookReceiver(), startMailReceiver()]);
  for (const receiver of [shop, data, mail]) onTestFinished(receiver.stop);
  const database = await databases.next();
  const contacts = {
    shop: { webhookUrlFile: shop.urlFile },
    data: { webhookUrlFile: data.urlFile, email: "data@example.com" },
  };
  const config = { owners: { label: "team", contacts }, smtp: { ...mail.smtp, operators: "ops@example.com" } };
  const start = async (options: ProductOptions = {}) => {
    const product = await startProduct(null, { ...database, config, ...options });
    onTestFinished(product.stop);
    return product;
  };
  return { shop, data, mail, config, start };
}

const say = ({ runtime }: Product, owner: string | null, about: string) =>
  runtime.store.write((write) =>
    runtime.outbox.enqueue(write, { owner, about, subject: "Still needed?", text: about }),
  );
const deliveries = async ({ runtime }: Product, about: string) =>
  (await runtime.outbox.deliveries([about])).get(about) ?? [];
const until = (product: Product, about: string, ...states: string[]) =>
  eventually(
    `${about} to be ${states.join()}`,
    async () => (await deliveries(product, about)).map(({ state }) => state).join() === states.join(),
  );
const untilItFailsOnce = (product: Product, about: string) =>
  eventually("a failed try", async () => (await deliveries(product, about))[0].lastError);
const change = ({ runtime }: Product, about: string, data: object) =>
  runtime.store.write(({ db }) => db.outboxMessage.updateMany({ where: { about }, data }));

test("waits double up to an hour, and add up to a day", () => {
  const waits = Array.from({ length: 99 }, (_, i) => backoffAfter(i + 1)).filter((wait) => wait !== null);
  expect([waits.slice(0, 3), Math.max(...waits)]).toEqual([[5000, 10_000, 20_000], HOUR]);
  expect(Math.floor(waits.reduce((sum, wait) => sum + wait) / HOUR)).toBe(24);
});

describe.concurrent("the outbox", () => {
  test("sends on each channel after the commit, and a recipient that hangs holds up nobody else", async (context) => {
    const { shop, data, mail, config, start } = await setUp(context);
    const product = await start({ config: { ...config, webhook: { urlFile: data.urlFile, events: [] } } });
    const { store, outbox } = product.runtime;
    expect(["shop", "data", "constructor", "", null].map((owner) => outbox.channelsTo(owner).join())).toEqual([
      "webhook",
      "webhook,email",
      "",
      "",
      "webhook,email",
    ]);
    const undone = store.write(async (write) => {
      await outbox.enqueue(write, { owner: "data", about: "undone", subject: "No", text: "No" });
      throw new Error("Rolled back");
    });
    await expect(undone).rejects.toThrow("Rolled back");

    let answer!: (value: null) => void;
    shop.hold = new Promise((resolve) => (answer = resolve));
    for (const about of ["slow", "withdrawn"]) await say(product, "shop", about);
    await say(product, "data", "a");
    await say(product, null, "b");
    for (const about of ["a", "b"]) await until(product, about, "delivered", "delivered");
    expect(data.texts.toSorted()).toEqual(["Still needed?\n\na", "Still needed?\n\nb"]);
    expect(mail.mails.flatMap(({ recipients }) => recipients).toSorted()).toEqual([
      "data@example.com",
      "ops@example.com",
    ]);

    await expect(product.call("messages.retry", { about: "slow" })).rejects.toThrow("on its way");
    await store.write((write) => outbox.withdraw(write, "withdrawn"));
    answer(null);
    await say(product, "shop", "last");
    await until(product, "last", "delivered");
    await until(product, "withdrawn", "withdrawn");
    expect(shop.texts.map((text) => text.split("\n").at(-1))).toEqual(["slow", "last"]);

    await change(product, "a", { createdAt: Date.now() - 91 * DAY });
    await store.write((write) => outbox.prune(write));
    expect([...(await outbox.deliveries(["a", "b"])).keys()]).toEqual(["b"]);
  });

  test("goes on after a restart, to today's address, but not on a read-only server", async (context) => {
    const { shop, data, start } = await setUp(context);
    shop.status = 503;
    const first = await start();
    await say(first, "shop", "a");
    expect(await untilItFailsOnce(first, "a")).toBe("The webhook answered 503 (ok).");
    // As if it had been killed in the middle of its next try.
    await change(first, "a", { nextTryAt: 1, sendingUntil: 2 });
    await first.stop();

    const config = { owners: { label: "team", contacts: { shop: { webhookUrlFile: data.urlFile } } } };
    const reader = await start({ config, readOnly: true });
    await say(reader, "shop", "b");
    await expect(reader.call("messages.retry", { about: "a" })).rejects.toThrow("read-only");
    await reader.stop();
    expect(data.posts).toBe(0);

    const second = await start({ config });
    for (const about of ["a", "b"]) await until(second, about, "delivered");
    expect([shop.texts.length, data.texts.length]).toEqual([0, 2]);
  });

  test("gives up on a refusal or when its tries are spent, says so, and can be told to try again", async (context) => {
    const { shop, data, mail, start } = await setUp(context);
    Object.assign(data, { status: 410, body: "channel_is_archived" });
    Object.assign(shop, { status: 500, body: "Cannot POST /secret-path" });
    mail.refusals.set("data@example.com", 550);
    const first = await start();
    await say(first, "data", "a");
    await say(first, "shop", "b");
    await until(first, "a", "failed", "failed");
    await untilItFailsOnce(first, "b");
    await change(first, "b", { attempts: 33, nextTryAt: 1 });
    await first.stop();
    const product = await start();
    await until(product, "b", "failed");
    expect((await product.all("/audit", { action: "message.send" })).map(({ summary }) => summary).toSorted()).toEqual([
      expect.stringMatching(/to owner data by e-mail after 1 try\. .*550 No such mailbox here$/),
      'Gave up sending "Still needed?" to owner data by webhook after 1 try. The webhook answered 410 (channel_is_archived).',
      'Gave up sending "Still needed?" to owner shop by webhook after 34 tries. The webhook answered 500.',
    ]);

    mail.refusals.clear();
    expect(await product.call("messages.retry", { about: "a" })).toEqual({ retried: 2 });
    await until(product, "a", "failed", "delivered");
    data.status = 200;
    expect(await product.call("messages.retry", { about: "a" })).toEqual({ retried: 1 });
    await until(product, "a", "delivered", "delivered");
    expect([mail.mails.length, data.texts.length]).toEqual([1, 1]);

    const item = { volumeKey: "k", source: "lab", namespace: "shop", shown: "{}" };
    const question = {
      id: "q",
      owner: "shop",
      askedAt: 1,
      askedBy: "ann",
      answerWithin: 1,
      afterwards: "",
      items: { create: item },
    };
    await product.runtime.store.write(({ db }) => db.question.create({ data: question }));
    const operatorOf = (namespace: string) =>
      product.as({
        id: "ann",
        name: "ann",
        via: "oidc",
        groups: [],
        grants: [{ role: "operator", namespaces: [namespace] }],
      });
    await expect(operatorOf("shop").call("messages.retry", { about: "b" })).rejects.toThrow("every volume");
    await change(product, "b", { about: "question:q" });
    await expect(operatorOf("data").call("messages.retry", { about: "question:q" })).rejects.toThrow("every volume");
    expect(await operatorOf("shop").call("messages.retry", { about: "question:q" })).toEqual({ retried: 1 });
  });
});

test("a config that could send nothing stops the start, and names the key", async () => {
  const file = join(databases.newFolder(), "secret");
  writeFileSync(file, "hunter2");
  const smtp = { host: "127.0.0.1", from: "unberth@example.com" };
  const contact = (shop: object) => ({ owners: { label: "team", contacts: { shop } } });
  for (const [config, problem] of [
    [contact({ email: "shop@example.com" }), "owners.contacts.shop.email needs a mail server"],
    [contact({ webhookUrlFile: `${file}.gone` }), "owners.contacts.shop.webhookUrlFile could not be read"],
    [contact({ webhookUrlFile: file }), /^owners.contacts.shop.webhookUrlFile must hold one http or https URL[^2]*$/],
    [{ smtp: { ...smtp, caFile: file } }, "smtp.caFile must hold a certificate"],
    [{ smtp: { ...smtp, username: "u", passwordFile: `${file}.gone` } }, "smtp.passwordFile could not be read"],
  ] as const)
    await expect(startProduct(null, { dataDir: databases.newFolder(), config })).rejects.toThrow(problem);
});
