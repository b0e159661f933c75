import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { buildProgram } from "@/server/cli/program";
import { configSchemaOf } from "@/server/config/schema";
import { movedTo } from "@/server/http/moved";
import { openApiDocument } from "@/server/http/openapi";
import { playbookSetsIn } from "@/server/playbooks";
import { playbooksIn } from "@/server/playbooks/make-plan";
import { registry } from "@/server/registry";
import { narrowings } from "./narrowing";

const releases = readdirSync(import.meta.dirname, { withFileTypes: true }).filter((entry) => entry.isDirectory());
const schemaOf = (type?: z.ZodType) => type && z.toJSONSchema(type, { io: "input", unrepresentable: "any" });

/** A route's parameters and JSON body, as one object's schema. */
function inputOf({ parameters, requestBody }: any) {
  const body = requestBody?.content["application/json"]?.schema ?? {};
  return {
    properties: { ...Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])), ...body.properties },
    required: [...parameters.flatMap(({ name, required }) => (required ? name : [])), ...(body.required ?? [])],
  };
}

const answerOf = (route: any) => route.responses[200].content?.["application/json"].schema;

/** Every field that an answer is documented to have, as a path. */
const fieldsOf = (schema: any, at = ""): string[] => [
  ...Object.entries(schema?.properties ?? {}).flatMap(([key, each]) => [at + key, ...fieldsOf(each, `${at}${key}.`)]),
  ...(schema?.items ? fieldsOf(schema.items, at) : []),
];

describe.each(releases.map(({ name }) => name))("what %s offered still works", (release) => {
  const read = (name: string) => readFileSync(join(import.meta.dirname, release, name), "utf8");

  test("commands and flags", () => {
    const program = buildProgram();
    const helps = read("help.txt").split(/^(?=Usage: )/m);
    expect(helps.length).toBeGreaterThan(1);
    for (const help of helps) {
      const [, name] = /^Usage: unberth ([\w-]+)?/.exec(help)!;
      const command = name ? program.commands.find((each) => each.name() === name) : program;
      // What a value is called may change; whether there is one may not.
      const flagsIn = (text = "") => [...text.matchAll(/^ {2}((?:-\w, )?--[\w-]+(?: <)?)/gm)].map(([, flag]) => flag);
      expect(flagsIn(help).length).toBeGreaterThan(1);
      expect(flagsIn(command?.helpInformation()), name).toEqual(expect.arrayContaining(flagsIn(help)));
    }
  });

  const routes = Object.entries<any>(JSON.parse(read("openapi.json")).paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, was]) => ({ method, path, was })),
  );
  const { paths } = openApiDocument() as any;

  test.each(routes)("$method $path", ({ method, path, was }) => {
    const now = paths[path]?.[method];
    expect(now.operationId).toBe(was.operationId);
    // It names the role that is needed. Letting others in as well breaks nobody.
    expect(now.description.replace(/, or .*/, ".")).toBe(was.description);
    expect(narrowings(inputOf(was), inputOf(now), "input")).toEqual([]);
    expect(fieldsOf(answerOf(now))).toEqual(expect.arrayContaining(fieldsOf(answerOf(was))));
  });

  test("page addresses", () => {
    const pages = read("pages.txt").trim().split("\n");
    const pathNow = (page: string) => (movedTo(new URL(page, "http://unberth.test")) ?? page).split("?")[0];
    expect(pages.filter((page) => !existsSync(join("app", pathNow(page), "page.tsx")))).toEqual([]);
  });

  const inputs = JSON.parse(read("inputs.json"));
  const sets = playbookSetsIn(registry);

  test("config keys", () =>
    expect(narrowings(inputs.config, schemaOf(configSchemaOf(registry)), "config")).toEqual([]));

  test.each(Object.entries(inputs.playbooks))("the playbook %s and its options", (id, was) => {
    const now = playbooksIn(registry).find((playbook) => playbook.id === id);
    expect(narrowings(was, schemaOf(now?.options), id)).toEqual([]);
  });

  test.each(["checks", "selections"])("the %s that its stored plans name, with their arguments", (what) => {
    const known = new Map<string, z.ZodType>(
      sets.flatMap((set) => set[what] ?? []).map(({ type, args }) => [type, args]),
    );
    expect([...known.keys()]).toEqual(expect.arrayContaining(Object.keys(inputs[what])));
    for (const [type, examples] of Object.entries<object[]>(inputs[what]))
      for (const args of examples) expect(known.get(type)!.safeParse(args).error, type).toBeUndefined();
  });
});

test.each([
  [z.object({ a: z.string() }), z.object({ b: z.string().optional() }), ["x.a is gone"]],
  [z.object({ a: z.string().optional() }), z.object({ a: z.string() }), ["x.a is now required"]],
  [z.array(z.enum(["a", "b"])), z.array(z.enum(["a"])), ["x[] takes fewer values"]],
  [z.number().max(9), z.number().max(8), ["x has another maximum"]],
  [z.string().or(z.number()), z.string(), ["x has another type"]],
  [z.object({ a: z.enum(["a"]) }), z.object({ a: z.string().nullable(), b: z.number().optional() }), []],
])("a narrower schema is noticed, and a wider one is not (%#)", (was, now, expected) => {
  expect(narrowings(schemaOf(was), schemaOf(now), "x")).toEqual(expected);
});
