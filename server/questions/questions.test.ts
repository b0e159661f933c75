import { expect, test, vi } from "vitest";
import { eventually } from "@/lab";
import { AnswerClock, AWAKE } from "@/server/inventory/owner-questions";
import { PurgeOrders } from "@/server/inventory/quarantine";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import { refOf } from "@/server/model/ref";
import { DAY, HOUR } from "@/server/model/words";
import { operations } from "@/server/operations";
import { judge } from "@/server/playbooks/judge";
import { isUnwanted } from "@/server/playbooks/parts/volume-checks";
import { watchCache } from "@/server/runs/execution/cache-watch";
import { changesIn } from "@/server/runs/live-checker";
import { pruneNotes } from "@/server/runtime/prune-notes";
import { TEST_DIALECT } from "@/testing/database";
import { claimId, member, questionBenchesForFile, runningPod } from "@/testing/questions";
import { person } from "@/testing/run-bench";
import { withFields } from "@/testing/world";
import { askOwners } from "./ask";
import { closeQuestions } from "./close";
import { setDeadline } from "./deadline";
import { startDeadline } from "./delivered";
import { readQuestion } from "./question";

const bench = questionBenchesForFile();
const ada = member("ada", "shop-devs");
const KEEP = { choice: "keep", reason: "Tax audit" } as const;
const refused = (code: string, text = "") => ({ code, message: expect.stringContaining(text) });

/** The database's clock cannot be moved, so the deadline is. */
const moveDeadline = ({ runtime }: any, id: string, deadline: number) =>
  runtime.store.write(async (transaction) =>
    setDeadline(runtime, transaction, (await readQuestion(transaction.db, id))!, deadline),
  );

test("each owner gets one message, as the preview showed it, and the rest is skipped with a reason", async (context) => {
  const claims = { "shop/a": "shop", "web/b": "shop", "ml/c": "__proto__", "shop/nobody": null, "shop/busy": "shop" };
  const product = await bench(context, claims);
  product.world.put(runningPod("shop/user", "busy"));
  await product.entry("busy");
  const input = {
    volumeIds: [...Object.keys(claims), "shop/gone"].map(claimId),
    note: "Q1\nclean-up",
    answerWithin: "3d",
  };
  const preview = await product.call("questions.preview", input);
  expect(preview.questions).toMatchObject([
    { owner: "shop", channels: ["webhook"], count: 2, isRecorded: false },
    { owner: "__proto__", channels: [], count: 1, isRecorded: true },
  ]);
  expect([product.chat.posts, await product.all("/questions")]).toEqual([0, []]);

  const { questions, skipped } = await product.call("questions.ask", input);
  expect(skipped.map(({ why }) => why)).toEqual(["It has no owner.", "It is in use.", "There is no such volume now."]);
  await eventually("the delivery", async () => (await product.get(questions[0].id)).deadline, { intervalMs: 10 });
  expect(product.chat.texts).toHaveLength(1);
  for (const text of [preview.questions[0].message, product.chat.texts[0]]) {
    expect(text).toMatch(/PVC web\/b in lab: [\d.]+ GiB, \$[\d.]+ a month, idle /);
    expect(text).toContain("Their note: Q1 clean-up");
    expect(text).toMatch(/You have 3 days from the delivery of this message, so the deadline is .* UTC or later\./);
  }
  expect(product.chat.texts[0].split("\n").at(-1)).toBe(`https://unberth.example.test/questions/${questions[0].id}`);
  expect(await product.get(questions[1].id)).toMatchObject({
    state: "not-sent",
    deadline: null,
    message: expect.stringContaining("Please answer within 3 days."),
  });
  expect(await product.ask(["shop/a", "ml/c"])).toMatchObject({ questions: [], skipped: { length: 2 } });
  const { items } = await product.call("findings.browse", { q: "web/b" });
  expect(items).toMatchObject([{ finding: { question: { state: "waiting", questionId: questions[0].id } } }]);
  await expect(product.ask(Array(2001).fill("shop/a"))).rejects.toMatchObject(refused("bad-input", "at most 2,000"));
});

test("the deadline starts at the first delivery, and silence is recorded once, in the volume's history", async (context) => {
  const product = await bench(context, { "shop/a": "shop" });
  const { runtime, chat } = product;
  chat.status = 404;
  const [{ id }] = (await product.ask(["shop/a"])).questions;
  await eventually("a failure", async () => (await product.get(id)).state === "undelivered", { intervalMs: 10 });
  expect(await product.get(id)).toMatchObject({
    deadline: null,
    deliveries: [{ lastError: expect.stringContaining("404") }],
  });
  expect(await product.standing("a")).toBe("undelivered");

  chat.status = 200;
  await product.call("messages.retry", { about: `question:${id}` });
  const deadline = await eventually("the delivery", async () => (await product.get(id)).deadline, { intervalMs: 10 });
  await runtime.store.write((transaction) => startDeadline(runtime, transaction, `question:${id}`));
  await closeQuestions(runtime);
  expect(await product.get(id)).toMatchObject({ state: "waiting", deadline, deliveredAt: deadline - 7 * DAY });

  await moveDeadline(product, id, Date.now() - 1000);
  await Promise.all([closeQuestions(runtime), closeQuestions(runtime)]);
  expect([(await product.get(id)).state, await product.standing("a")]).toEqual(["silent", "silent"]);
  const ofDisk = await product.trail({ q: "vol-a" });
  expect(ofDisk.map(({ action }) => action)).toEqual(["question.ask", "question.deliver", "question.silence"]);
  expect(await product.request("GET", "/audit/verify")).toMatchObject({ intact: true });
});

test("after an outage, an owner gets back the time that they had left, up to a day", async (context) => {
  const product = await bench(context, { "shop/a": "shop", "shop/b": "shop", "shop/c": "shop" });
  const ids: string[] = [];
  for (const key of ["shop/a", "shop/b", "shop/c"]) ids.push((await product.askAndDeliver([key])).id);
  const downSince = Date.now() - 3 * DAY;
  for (const [i, left] of [2 * HOUR, 2 * DAY, 6 * DAY].entries()) await moveDeadline(product, ids[i], downSince + left);
  await product.runtime.noteStore.write(noteOn(AnswerClock, AWAKE, downSince));
  expect(await product.standing("a")).toBe("waiting");
  await closeQuestions(product.runtime);
  const hoursLeft = async (id: string) => Math.round(((await product.get(id)).deadline! - Date.now()) / HOUR);
  expect(await Promise.all(ids.map(hoursLeft))).toEqual([2, 24, 72]);
  expect(await product.trail({ action: "question.extend" })).toHaveLength(2);
});

test("only the owner's group answers, even in a freeze, and can change its answer", async (context) => {
  const product = await bench(context, { "shop/a": "shop", "shop/b": "shop" });
  const { id, items } = await product.askAndDeliver(["shop/a", "shop/b"]);
  const answer = (who: any, input: object) => product.as(who).call("questions.answer", { id, ...input } as any);
  const token = { ...person("ada (token ci)"), id: ada.id, via: "token" };
  for (const outsider of [person("op"), person("root", { role: "admin" }), token])
    await expect(answer(outsider, { choice: "release" })).rejects.toMatchObject(refused("forbidden", "Only a member"));
  await expect(answer(member("bo", "ml-devs"), KEEP)).rejects.toMatchObject(refused("not-found"));
  await expect(answer(ada, { choice: "keep" })).rejects.toMatchObject(refused("bad-input", "needs a reason"));
  await expect(answer(ada, { ...KEEP, until: "2020-01-01" })).rejects.toMatchObject(refused("bad-input", "future"));
  await expect(answer(ada, { ...KEEP, volumes: ["other"] })).rejects.toMatchObject(refused("not-found"));

  await product.call("freeze.set", { frozen: true, reason: "Year end" });
  const { volume } = await product.entry("a");
  const check = isUnwanted({ target: refOf(volume.head) });
  const live = async () =>
    (await product.runtime.inventoryService.look((inventory) => judge([check], inventory))).value;
  expect(await live()).toMatchObject({ state: "met" });
  const ofWaitingRun = watchCache(product.runtime.inventoryService, (inventory) => changesIn([check], inventory));
  expect(ofWaitingRun.hasNews()).toBe(false);
  expect(await answer(ada, { ...KEEP, until: "2999-01-01", volumes: [items[0].key] })).toMatchObject({
    state: "waiting",
    kept: 1,
  });
  expect(await live()).toMatchObject({ state: "failed", note: expect.stringContaining("Tax audit") });
  expect(ofWaitingRun.hasNews()).toBe(true);
  expect((await product.call("volumes.list", { idle: true })).items).toMatchObject([
    {
      name: "a",
      verdict: "held",
      ownerKeep: expect.stringMatching(/^ada answered Keep on .*, until 2999-01-01 00:00 UTC: “Tax audit/),
    },
  ]);

  expect(await answer(ada, { choice: "release" })).toMatchObject({
    state: "answered",
    released: 2,
    closedAt: expect.any(Number),
  });
  expect([await product.standing("a"), (await product.entry("a")).verdict]).toEqual(["released", "orphan"]);
  expect((await product.ask(["shop/a"])).skipped[0].why).toBe("Its owner has released it already.");
  expect(await product.trail({ who: "ada" })).toMatchObject([
    { action: "question.keep", reason: "Tax audit", target: { name: "a" } },
    { action: "question.release" },
    { action: "question.release" },
  ]);
});

test("with no sign-in the operator records the answer, and the record says so", async (context) => {
  const product = await bench(context, { "shop/a": "shop" }, { signIn: undefined, publicUrl: undefined });
  const { id } = await product.askAndDeliver(["shop/a"]);
  expect(product.chat.texts[0]).toContain(`They record your answer at\n/questions/${id} in Unberth`);
  const viewer = product.as(person("looker", { role: "viewer" }));
  await expect(viewer.call("questions.answer", { id, ...KEEP })).rejects.toMatchObject(refused("forbidden"));
  const { items } = await product.call("questions.answer", { id, choice: "release" });
  expect(items[0].answer).toMatchObject({ by: "planner", recordedByOperator: true });
  expect((await product.trail()).at(-1).summary).toContain("planner recorded the answer Release");
});

test("a late Keep stops a pending purge, and a deleted volume takes no answer", async (context) => {
  const product = await bench(context, { "shop/a": "shop", "shop/b": "shop" });
  const { world, objects, runtime } = product;
  const { id, items } = await product.askAndDeliver(["shop/a", "shop/b"]);
  await moveDeadline(product, id, Date.now() - 1000);
  await closeQuestions(runtime);
  const [[claim, pv], [disk]] = [objects.get("shop/a")!, (await product.entry("b")).volume.disks];
  const annotations = { [QUARANTINE_ANNOTATION]: "2999-01-01T00:00:00Z" };
  for (const object of [claim, ...objects.get("shop/b")!]) world.remove(object);
  world.put(withFields(pv, { metadata: { annotations }, status: { phase: "Released" } }));
  const target = refOf((await product.entry("pv-a")).volume.head);
  await runtime.noteStore.write(noteOn<any>(PurgeOrders, target.uid!, { target, until: Date.parse("2999-01-01") }));
  expect((await product.get(id)).items[1].gone, "while its disk is there").toBe(false);
  world.store.remove("cloud", world.inventory().kindOf(disk)!, undefined, disk.name);

  const answer = (more = {}) => product.as(ada).call("questions.answer", { id, ...KEEP, ...more });
  await expect(answer({ volumes: [items[1].key] })).rejects.toMatchObject(refused("conflict", "deleted"));
  expect((await answer()).items).toMatchObject([
    { inBin: true, answer: { choice: "keep" }, volumeId: null },
    { gone: true, answer: null },
  ]);
  expect(runtime.inventoryService.inventory().recall(PurgeOrders, target.uid!)?.stopped).toContain("Tax audit");
  expect(await product.all("/audit", { action: "purge.stop" })).toHaveLength(1);
});

test("a read-only server takes answers and asks nobody, and a question ends once its volumes are gone", async (context) => {
  const first = await bench(context, { "ml/a": "ml", "ml/b": "ml" });
  const [{ id }] = (await first.ask(["ml/a", "ml/b"])).questions;
  await first.stop();
  const product = await first.another({ readOnly: true });
  await expect(product.ask(["ml/a"])).rejects.toMatchObject(refused("read-only"));
  const volumes = [(await product.get(id)).items[0].key];
  await product.as(member("bo", "ml-devs")).call("questions.answer", { id, ...KEEP, volumes });
  expect(await product.standing("a")).toBe("kept");

  const { world, objects, runtime } = product;
  const [disk] = (await product.entry("b")).volume.disks;
  for (const object of objects.get("ml/b")!) world.remove(object);
  world.store.remove("cloud", world.inventory().kindOf(disk)!, undefined, disk.name);
  await pruneNotes(runtime);
  await runtime.noteStore.close();
  await closeQuestions(runtime);
  expect([(await product.get(id)).state, await product.standing("a")]).toEqual(["ended", "kept"]);
});

test("a withdrawal leaves a Keep standing, and only an answer to the later question ends it", async (context) => {
  const product = await bench(context, { "shop/a": "shop", "shop/b": "shop" });
  const first = await product.askAndDeliver(["shop/a", "shop/b"]);
  const answer = (id: string, input: object) => product.as(ada).call("questions.answer", { id, ...input } as any);
  const withdraw = (id: string) => product.call("questions.withdraw", { id, reason: "A mistake" });
  const standings = async () => [await product.standing("a"), await product.standing("b")];
  await answer(first.id, { ...KEEP, volumes: [first.items[0].key] });
  expect(await withdraw(first.id)).toMatchObject({ state: "withdrawn", withdrawnBy: "planner" });
  expect(await standings()).toEqual(["kept", "not-asked"]);
  await expect(withdraw(first.id)).rejects.toMatchObject(refused("conflict"));

  await withdraw((await product.askAndDeliver(["shop/a"])).id);
  const third = await product.askAndDeliver(["shop/a"]);
  expect(product.chat.texts.at(-1)).toContain("Your earlier Keep applies");
  await moveDeadline(product, third.id, Date.now() - 1000);
  await closeQuestions(product.runtime);
  expect(await standings()).toEqual(["kept", "not-asked"]);
  await expect(answer(first.id, { choice: "release" })).rejects.toMatchObject(refused("conflict", "later question"));
  expect((await product.as(ada).call("questions.get", { id: first.id })).items[0].laterQuestionId).toBe(third.id);
  await answer(third.id, { choice: "release" });
  expect(await standings()).toEqual(["released", "not-asked"]);
});

test("limits hold for asking, lists, sums, the note and the trail, and a team with no role gets nothing else", async (context) => {
  const product = await bench(context, { "shop/a": "shop", "secret/b": "shop", "secret/c": "ml" });
  const limited = product.as(person("lim", { namespaces: ["shop"] }));
  const mixed = product.as({
    ...person("mix"),
    grants: [{ role: "viewer" }, { role: "operator", namespaces: ["shop"] }],
  });
  const volumeIds = ["shop/a", "secret/b", "secret/c"].map(claimId);
  await expect(mixed.call("questions.ask", { volumeIds })).rejects.toMatchObject(refused("forbidden", "secret"));
  expect(await limited.call("questions.preview", { volumeIds })).toMatchObject({
    questions: [{ count: 1 }],
    skipped: [{ name: null }, { name: null }],
  });

  const [shop, ml] = (await product.call("questions.ask", { volumeIds, note: "Mind secret/b" })).questions;
  const seen = [
    await limited.all("/questions"),
    await limited.call("questions.get", { id: shop.id }),
    await limited.all("/audit"),
  ];
  expect(seen.slice(0, 2)).toMatchObject([[{ id: shop.id, count: 1 }], { count: 1, message: null, deliveries: null }]);
  expect(seen[2]).not.toEqual([]);
  expect(JSON.stringify(seen)).not.toContain("secret");
  expect(await product.trail({ action: "question.note" })).toMatchObject([{ reason: "Mind secret/b" }]);
  await expect(limited.call("questions.get", { id: ml.id })).rejects.toMatchObject(refused("not-found"));
  await expect(limited.call("questions.withdraw", { id: shop.id, reason: "No" })).rejects.toMatchObject(
    refused("forbidden"),
  );

  const owner = product.as(ada);
  expect(await owner.all("/questions")).toMatchObject([{ id: shop.id, count: 2, mine: true }]);
  expect(await owner.all("/questions", { owner: "ml" })).toEqual([]);
  const allowed: string[] = [];
  const recording = vi.spyOn(product.runtime.audit, "append").mockResolvedValue(undefined as never);
  for (const name of Object.keys(operations)) {
    const error = await owner.call(name as any, {}).then(
      () => null,
      (thrown) => thrown,
    );
    if (error?.code !== "forbidden") allowed.push(name);
  }
  recording.mockRestore();
  expect(allowed.sort()).toEqual(["questions.answer", "questions.get", "questions.list", "session.get"]);
});

test("a policy's message says what it will do, and it asks once and never about what is kept", async (context) => {
  const product = await bench(context, { "shop/a": "shop", "shop/b": "shop" });
  const { runtime, chat } = product;
  async function askAs(name: string, terms: object, answerWithinMs: number) {
    const asking = { volumes: [await product.entry(name)], askedBy: "policy ci", answerWithinMs };
    const policy: any = { name: "ci", hash: "abc", purgeAfterMs: null, ...terms };
    const result = await runtime.store.write((transaction) => askOwners(runtime, transaction, { ...asking, policy }));
    for (const { id } of result.questions)
      await eventually("the delivery", async () => (await product.get(id)).deadline, { intervalMs: 10 });
    return result;
  }
  const { questions } = await askAs("a", { action: "quarantine", purgeAfterMs: 2 * DAY }, HOUR);
  expect(chat.texts[0]).toMatch(/policy ci moves it to the recycle bin.*restore it for 2 days\. Then it is deleted/);
  await product.as(ada).call("questions.answer", { id: questions[0].id, ...KEEP });
  expect((await askAs("a", { action: "quarantine", hash: "new" }, HOUR)).skipped[0].why).toBe("Its owner keeps it.");

  await askAs("b", { action: "notify" }, 0);
  expect(chat.texts[1]).toContain("Nothing happens by itself");
  expect(chat.texts[1]).not.toContain("deadline");
  await closeQuestions(runtime);
  expect((await askAs("b", { action: "notify" }, 0)).questions).toEqual([]);
  expect(await product.trail({ action: "question.silence" })).toEqual([]);
});

test.runIf(TEST_DIALECT === "postgresql")(
  "two replicas ask once, and a live check sees the other's Keep unannounced",
  async (context) => {
    const one = await bench(context, { "shop/a": "shop" });
    const two = await one.another();
    const questions = (await Promise.all([one.ask(["shop/a"]), two.ask(["shop/a"])])).flatMap((each) => each.questions);
    expect(questions).toHaveLength(1);
    await eventually("the delivery", async () => (await two.standing("a")) === "waiting", { intervalMs: 10 });
    const check = isUnwanted({ target: refOf((await two.entry("a")).volume.head) });
    for (const { runtime } of [one, two]) vi.spyOn(runtime.store, "announce").mockReturnValue();
    await one.as(ada).call("questions.answer", { id: questions[0].id, ...KEEP });
    const { value } = await two.runtime.inventoryService.look((inventory) => judge([check], inventory));
    expect(value).toMatchObject({ state: "failed", note: expect.stringContaining("Tax audit") });
    expect(one.chat.texts).toHaveLength(1);
  },
);
