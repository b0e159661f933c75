import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { tokenSignIn } from "@/server/auth/single-user";
import { operations } from "@/server/operations";
import type { Operation } from "@/server/operations/operation";
import { startProduct, type Product } from "@/testing/product";
import { createGateway } from "./gateway";
import { routes } from "./routes";

const ADMIN = "the-admin-token";
const all = Object.entries<Operation>(operations);
let product: Product;
let gateway: ReturnType<typeof createGateway>;
let viewer: string;

const bearer = (token?: string) => new Headers(token ? { authorization: `Bearer ${token}` } : {});
const send = (method: string, path: string, token?: string, body?: string) =>
  gateway.handle(new Request(`http://localhost${path}`, { method, headers: bearer(token), body }));
const urlOf = (path: string) => `/api/v1${path.replaceAll(/:\w+/g, "1")}`;
const codeOf = async (name: string, token?: string, through = gateway) => {
  const result = await through.call(name, {}, bearer(token));
  return result.ok ? "ok" : result.error.code;
};

beforeAll(async () => {
  product = await startProduct(null);
  gateway = createGateway(product.runtime, tokenSignIn(ADMIN, { port: 0, secure: false }));
  ({ token: viewer } = await product.call("tokens.create", { name: "viewer", role: "viewer", expiresIn: "1h" }));
});
afterAll(() => product.stop());

describe("every way in", () => {
  test("is a server action or the gateway, so the operations below are all of them", () => {
    const sources = ["app", "components", "server"]
      .flatMap((folder) =>
        readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => `${folder}/${file}`),
      )
      .filter((file) => /(?<!\.test)\.tsx?$/.test(file));
    // What those in server/actions may do is held by the test there.
    const withActions = sources.filter((file) => /["']use server["']/.test(readFileSync(file, "utf8")));
    expect(new Set(withActions.map((file) => dirname(file)))).toEqual(new Set(["server/actions"]));
    expect(sources.filter((file) => /^app\/(.*\/)?route\.tsx?$/.test(file))).toEqual([]);
  });

  test.each([undefined, "wrong", "unberth_unknown"])("refuses a caller with token %s", async (token) => {
    for (const [name] of all) {
      expect([name, await codeOf(name, token)]).toEqual([name, "unauthenticated"]);
      expect([name, (await send("GET", `/api/query/${name}`, token)).status]).toEqual([name, 401]);
    }
    for (const { method, path } of [
      ...routes,
      { method: "GET", path: "/events" },
      { method: "GET", path: "/openapi.json" },
    ]) {
      expect([path, (await send(method, urlOf(path), token)).status]).toEqual([path, 401]);
    }
  });

  test("lets a viewer read and manage their own tokens, and do nothing else", async () => {
    const writes = all.filter(([name, { effect }]) => effect !== "read" && !name.startsWith("tokens."));
    expect(writes.length).toBeGreaterThan(10);
    for (const [name, { route }] of writes) {
      expect([name, await codeOf(name, viewer)]).toEqual([name, "forbidden"]);
      if (route) expect([name, (await send(route.method, urlOf(route.path), viewer)).status]).toEqual([name, 403]);
    }
    expect((await send("GET", "/api/v1/findings", viewer)).status).toBe(200);
  });

  test("changes nothing on a GET", async () => {
    for (const [name, { effect, route }] of all.filter(([, operation]) => operation.effect !== "read")) {
      expect([name, effect, route?.method === "GET", (await send("GET", `/api/query/${name}`, ADMIN)).status]).toEqual([
        name,
        effect,
        false,
        404,
      ]);
    }
  });

  test("refuses every change when read-only", async () => {
    const readOnly = createGateway(
      { ...product.runtime, readOnly: true },
      tokenSignIn(ADMIN, { port: 0, secure: false }),
    );
    const changes = all.filter(([, { effect }]) => effect === "change").map(([name]) => name);
    expect(changes).toEqual(
      expect.arrayContaining(["plans.apply", "runs.approve", "runs.resume", "runs.confirm", "volumes.keep"]),
    );
    for (const name of changes) expect([name, await codeOf(name, ADMIN, readOnly)]).toEqual([name, "read-only"]);
  });
});

describe("an API token", () => {
  const make = (name: string) =>
    product.call("tokens.create", { name, role: "operator", namespaces: ["shop"], expiresIn: "1h" });

  test("is stored only as a hash, and is in no list or audit entry", async () => {
    const { token } = await make("hashed");
    const stored = JSON.stringify([
      await product.runtime.store.db.apiToken.findMany(),
      await product.all("/audit"),
      await product.all("/tokens"),
    ]);
    expect(stored).toContain("hashed");
    expect(stored).not.toContain(token.slice(8));
  });

  test("stops working when it is revoked or expires", async () => {
    const [revoked, expiring] = [await make("revoked"), await make("expiring")];
    expect(await codeOf("session.get", revoked.token)).toBe("ok");
    await product.call("tokens.revoke", { id: revoked.id });
    expect([await codeOf("session.get", revoked.token), await codeOf("session.get", expiring.token)]).toEqual([
      "unauthenticated",
      "ok",
    ]);
    vi.setSystemTime(expiring.expiresAt);
    expect(await codeOf("session.get", expiring.token)).toBe("unauthenticated");
    vi.useRealTimers();
  });

  test("cannot make another, or read metrics beyond its limit", async () => {
    const { token } = await make("limited");
    expect(
      (
        await send(
          "POST",
          "/api/v1/tokens",
          token,
          '{"name":"x","role":"viewer","namespaces":["shop"],"expiresIn":"1h"}',
        )
      ).status,
    ).toBe(403);
    expect([
      (await send("GET", "/api/v1/metrics", token)).status,
      (await send("GET", "/api/v1/metrics", viewer)).status,
    ]).toEqual([403, 200]);
  });
});

test.each([
  ["POST", "/api/v1/plans", "{", 400, "not JSON"],
  ["POST", "/api/v1/plans", "[]", 400, "JSON object"],
  ["POST", "/api/v1/plans", '{"playbook":"delete-orphan"}', 400, "target"],
  ["GET", "/api/v1/findings?limit=501", undefined, 400, "limit"],
  ["GET", "/api/v1/runs/%zz", undefined, 400, "encoded"],
  ["GET", "/api/v1/nothing", undefined, 404, "no route"],
])("%s %s with %s is answered %d, naming the cause", async (method, path, body, status, cause) => {
  const response = await send(method, path, ADMIN, body);
  expect([response.status, await response.json()]).toEqual([
    status,
    { error: expect.objectContaining({ code: expect.any(String), message: expect.stringContaining(cause) }) },
  ]);
});

test("a body over the limit is refused", async () => {
  expect((await send("POST", "/api/v1/plans", ADMIN, " ".repeat(9 * 2 ** 20))).status).toBe(413);
});

test("health needs no token and gives no details", async () => {
  expect(await (await send("GET", "/api/health")).json()).toEqual({ status: "ok" });
});

test("the OpenAPI document has the contract's routes, and no reference that dangles", async () => {
  const text = await (await send("GET", "/api/v1/openapi.json", viewer)).text();
  const { paths, components } = JSON.parse(text);
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining(
      ["sources", "volumes", "findings", "plans", "plans/{id}/apply", "runs/{id}", "audit"].map(
        (path) => `/api/v1/${path}`,
      ),
    ),
  );
  expect(paths["/api/v1/plans"].post.requestBody.content["application/json"].schema.required).toEqual([
    "playbook",
    "target",
  ]);
  const referenced = [...text.matchAll(/"\$ref":"([^"]*)"/g)].map(([, ref]) =>
    ref.replace("#/components/schemas/", ""),
  );
  expect(referenced.filter((name) => !(name in components.schemas))).toEqual([]);
});

describe("input that is nested too deeply", () => {
  const nested = (depth: number, [open, close] = ['{"a":', "}"]) => `${open.repeat(depth)}1${close.repeat(depth)}`;
  const plan = (options: string) =>
    `{"playbook":"keep","target":{"source":"lab","kind":"Pod","name":"a"},"options":{"a":${options}}}`;
  const refusal = { code: "bad-input", message: expect.stringContaining("nested") };

  test.each([100, 10_000])("is refused by every route, query and action, at %d levels", async (depth) => {
    for (const input of [plan(nested(depth)), `{"limit":${nested(depth, ["[", "]"])}}`]) {
      const requests = [
        ...routes.flatMap(({ method, path, rawBody }) =>
          method === "GET" || rawBody ? [] : { path, answer: () => send(method, urlOf(path), ADMIN, input) },
        ),
        ...all.flatMap(([path, { effect }]) =>
          effect === "read" ? { path, answer: () => send("GET", `/api/query/${path}?input=${input}`, ADMIN) } : [],
        ),
      ];
      for (const { path, answer } of requests) {
        const response = await answer();
        expect([path, response.status, await response.json()]).toEqual([path, 400, { error: refusal }]);
      }
      const value = JSON.parse(input);
      for (const [name] of all)
        expect([name, await gateway.call(name, value, bearer(ADMIN))]).toEqual([name, { ok: false, error: refusal }]);
    }
  });

  test("is refused in the forms that only an action can carry: a loop, shared parts, and its name", async () => {
    const loop: any = {};
    loop.self = loop;
    const doubling = Array.from({ length: 40 }).reduce((inner) => [inner, inner], 1);
    const codes = [loop, doubling].map((a) => gateway.call("plans.create", { options: { a } }, bearer(ADMIN)));
    expect(await Promise.all(codes)).toMatchObject([{ error: refusal }, { error: refusal }]);
    expect(await codeOf(JSON.parse(nested(50_000, ["[", "]"])), ADMIN)).toBe("bad-input");
  });

  test("is refused in an upload", async () => {
    const spec = `{"csi":{"volumeAttributes":${nested(100_000)}}}`;
    const volume = `{"apiVersion":"v1","kind":"PersistentVolume","metadata":{"name":"a"},"spec":${spec}}`;
    const response = await send("POST", "/api/v1/imports?name=deep", ADMIN, volume);
    expect([response.status, await response.json()]).toEqual([400, { error: refusal }]);
  });

  test("is not what any real plan has", async () => {
    expect(await (await send("POST", "/api/v1/plans", ADMIN, plan(nested(50)))).text()).not.toContain("nested");
  });
});
