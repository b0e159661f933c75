import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { tokenSignIn } from "@/server/auth/single-user";
import { operations } from "@/server/operations";
import type { Operation } from "@/server/operations/operation";
import { Changes } from "@/server/runtime/changes";
import { startProduct, type Product } from "@/testing/product";
import { eventStream } from "./events";
import { createGateway, type HttpGateway } from "./gateway";
import { PATIENCE_MS, visitOf } from "./visit";

const ADMIN = "the-admin-token";
const bearer = (token: string) => new Headers({ authorization: `Bearer ${token}` });
let product: Product;
let gateway: HttpGateway;

beforeAll(async () => {
  product = await startProduct(null);
  gateway = createGateway(product.runtime, tokenSignIn(ADMIN, { port: 0, secure: false }));
});
afterAll(() => product.stop());
afterEach(() => vi.useRealTimers());

const read = async (id: string, name: string) => JSON.parse((await gateway.visit(id)!.read(name, {}))!);

test("pages that are drawn at once each get what the API gives their own caller", async () => {
  const { token } = await product.call("tokens.create", { name: "viewer", role: "viewer", expiresIn: "1h" });
  await Promise.all([token, ADMIN].map((each) => gateway.beginVisit(each, bearer(each))));
  for (const name of ["session.get", "runs.get"])
    for (const each of [token, ADMIN])
      expect(await read(each, name)).toEqual(await gateway.call(name, {}, bearer(each)));
  expect(await read(token, "session.get")).not.toEqual(await read(ADMIN, "session.get"));
});

test("a stranger's page can read nothing, and nor can one that has been sent", async () => {
  expect(await gateway.beginVisit("stranger", bearer("wrong"))).toMatchObject({ visitor: "stranger" });
  (await gateway.beginVisit("sent", bearer(ADMIN))).end();
  expect([gateway.visit("stranger"), gateway.visit("sent")]).toEqual([undefined, undefined]);
});

test("drawing a page never writes", async () => {
  await gateway.beginVisit("page", bearer(ADMIN));
  const writes = Object.entries<Operation>(operations).filter(([, { effect }]) => effect !== "read");
  expect(writes.length).toBeGreaterThan(10);
  for (const [name] of writes) expect((await read("page", name)).error.message).toContain("changes things");
});

test("a page goes without slow reads, and waits long for only the first", async () => {
  vi.useFakeTimers();
  const visit = visitOf("", async (name) => (name === "runs.get" ? new Promise(() => {}) : 1));
  const answers: unknown[] = [];
  void (async () => {
    for (const name of ["runs.get", "runs.get", "session.get"]) answers.push(await visit.read(name, {}));
  })();
  await vi.advanceTimersByTimeAsync(PATIENCE_MS + 100);
  expect(answers).toEqual([null, null, '{"ok":true,"value":1}']);
});

/** The topics that a stream begins with. */
async function missedSince(changes: Changes, version: string | null) {
  const reader = eventStream(changes, version, async () => true).body!.getReader();
  await reader.read();
  const next = reader.read();
  await reader.cancel();
  const data = /^data: (.*)\nid: .+/.exec(new TextDecoder().decode((await next).value))?.[1];
  return JSON.parse(data ?? "[]");
}

test("the event stream begins with what changed since the page was drawn", async () => {
  const changes = new Changes();
  changes.announce("audit");
  await new Promise(setImmediate);
  const { version } = changes;
  expect(await missedSince(changes, version)).toEqual([]);
  changes.announce("runs");
  expect(await missedSince(changes, version)).toEqual(["runs"]);
  expect(await missedSince(changes, null)).toEqual([]);
  for (const foreign of [new Changes().version, "nonsense", `${version}x`])
    expect(await missedSince(changes, foreign)).toEqual(expect.arrayContaining(["volumes", "audit", "runs"]));
});
