import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { tokenSignIn } from "@/server/auth/single-user";
import { createGateway } from "@/server/http/gateway";
import { operations } from "@/server/operations";
import type { Operation } from "@/server/operations/operation";
import { caller } from "@/testing/next-headers";
import { startProduct, type Product } from "@/testing/product";
import { provideGateway, type Gateway } from "./gateway";
import { createToken } from "./tokens";
import { keepVolume } from "./volumes";

const actions: { subject: string; name: string; action: (...input: unknown[]) => Promise<unknown> }[] = [];
for (const file of readdirSync("server/actions").filter((name) => !name.endsWith(".test.ts"))) {
  if (!/["']use server["']/.test(readFileSync(`server/actions/${file}`, "utf8"))) continue;
  const subject = file.replace(/\.ts$/, "");
  for (const [name, action] of Object.entries<any>(await import(`${import.meta.dirname}/${file}`)))
    actions.push({ subject, name, action });
}

let product: Product;
beforeAll(async () => void (product = await startProduct(null)));
afterAll(() => product.stop());

/** All that an action asks of the server. */
async function callsOf(action: (...input: unknown[]) => Promise<unknown>, ...input: unknown[]) {
  const answer = { ok: true, value: {} } as const;
  const call = vi.fn<Gateway["call"]>(async () => answer);
  provideGateway({ call, handle: () => expect.unreachable() });
  expect(await action(...input)).toBe(answer);
  return call.mock.calls;
}

test("each write has one action, in its subject's file", async () => {
  // An upload is streamed to its route, since it may be far larger than an action's body.
  const writes = Object.entries<Operation>(operations)
    .filter(([, { effect, route }]) => effect !== "read" && !route?.rawBody)
    .map(([name]) => `${name.split(".")[0]}: ${name}`);
  const called: string[] = [];
  for (const { subject, action } of actions)
    for (const [name] of await callsOf(action, {})) called.push(`${subject}: ${name}`);
  expect(called.sort()).toEqual(writes.sort());
});

test.for(actions)("$name hands its input on as it is, and takes no operation's name", async ({ action }) => {
  const [[own]] = await callsOf(action, {});
  for (const input of ["session.get", { name: "session.get", operation: "session.get" }])
    expect(await callsOf(action, input, {})).toEqual([[own, input, caller]]);
});

test("a page calls each action, as Next.js drops one that none does", () => {
  const pages = readdirSync("components", { recursive: true, encoding: "utf8" })
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .map((file) => readFileSync(`components/${file}`, "utf8"));
  const imported = pages.flatMap((page) =>
    [...page.matchAll(/import \{([^}]*)\} from "@\/server\/actions\/(?!gateway")/g)].flatMap(([, names]) =>
      names.match(/\w+/g),
    ),
  );
  expect(new Set(imported)).toEqual(new Set(actions.map(({ name }) => name)));
});

test("an action signs its caller in, checks role and input, and leaves a refusal in the audit trail", async () => {
  provideGateway(createGateway(product.runtime, tokenSignIn("admin", { port: 0, secure: false })));
  const wanted = { name: "looker", role: "viewer", expiresIn: "1h" } as const;
  expect(await createToken(wanted)).toMatchObject({ ok: false, error: { code: "unauthenticated" } });

  caller.set("authorization", "Bearer admin");
  expect(await createToken({ ...wanted, expiresIn: "soon" })).toMatchObject({
    error: { code: "bad-input", fields: { expiresIn: expect.any(String) } },
  });
  const made: any = await createToken(wanted);

  caller.set("authorization", `Bearer ${made.value.token}`);
  expect(JSON.stringify(await product.all("/audit"))).not.toContain("operator role");
  expect(await keepVolume({} as never)).toMatchObject({ ok: false, error: { code: "forbidden" } });
  expect(JSON.stringify(await product.all("/audit"))).toContain("operator role");
});
