import { expect, test } from "vitest";
import { parse } from "yaml";
import { fieldName, plainProblem, problemsIn } from "@/server/model/bad-input";
import { DAY, HOUR } from "@/server/model/words";
import { registry } from "@/server/registry";
import { configSchemaOf } from "./schema";

function load(policies: string) {
  const parsed = configSchemaOf(registry).safeParse(parse(`policies:\n${policies}`), { error: plainProblem });
  if (parsed.success) return parsed.data.policies;
  const problems = problemsIn(parsed.error, "is not a setting");
  throw new Error(problems.map(({ path, problem }) => `${fieldName(path)} ${problem}`).join("\n"));
}

const one = (fields: string) => `- { name: a, idleFor: 6h, ${fields} }\n`;

test("a policy loads with every key, and with only those that it needs", () => {
  const [full, least] = load(`
  - name: ci-leftovers
    match: { namespaces: ["ci-*"] }   # also sources, labels, storageClasses, rules
    idleFor: 6h
    notice: 0s
    action: quarantine
    purgeAfter: 2d
    maxPerDay: 100
    mode: enforce
  - { name: least, idleFor: 1d, action: notify }`);
  expect(full).toEqual({
    name: "ci-leftovers",
    hash: expect.stringMatching(/^[0-9a-f]{64}$/),
    match: { namespaces: ["ci-*"] },
    idleForMs: 6 * HOUR,
    noticeMs: 0,
    action: "quarantine",
    purgeAfterMs: 2 * DAY,
    maxPerDay: 100,
    mode: "enforce",
  });
  expect(least).toMatchObject({ match: {}, noticeMs: 0, purgeAfterMs: null, maxPerDay: 20, mode: "preview" });
});

test("the hash is of what is written, whatever its order or comments", () => {
  const hashOf = (text: string) => load(text)[0].hash;
  const hash = hashOf(one("action: notify, match: { labels: { a: x, b: y } }"));
  // Stored orders and audit entries name it, so no release may change it.
  expect(hash).toBe("b0c5f52df669d3fb24ae3d7c04fc5ba23706f4311c3b8f6f0ce24cdcc33ced65");
  expect(hashOf("- { match: { labels: { b: y, a: x } }, action: notify, idleFor: 6h, name: a } # ours\n")).toBe(hash);
  expect(hashOf(one("action: notify, match: { labels: { a: x, b: z } }"))).not.toBe(hash);
});

test.each([
  [one("action: notify") + one("action: notify"), `policies[1].name is "a", as an earlier policy's is`],
  [one("action: notify, match: { rules: [unused-pvc] }"), "policies[0].match.rules[0] must be leaked-disk, "],
  [one("action: notify, match: { rules: [claimless-pv] }"), "released-pv"],
  [one("action: notify, purgeAfter: 1d"), "purgeAfter needs action: quarantine"],
  [one("action: quarantine, purgeAfter: 0s"), "purgeAfter must be more than 0s"],
  [one("action: quarantine, mode: enforce"), 'match: { sources: ["*"] }'],
  [one("action: quarantine, mode: enforce, match: {}"), "match must say what the policy may touch"],
  [one("action: quarantine, mode: enforce, match: { labels: {} }"), "labels must not be empty"],
  [one("action: quarantine, match: { labels: { a: b, __proto__: c } }"), "has a key that no label can have"],
  [one("action: quarantine, match: { labels: { ci: true } }"), 'Put a value such as "true" in quotes'],
  [one("action: quarantine, match: { namespaces: [] }"), "namespaces must not be empty"],
  [one("action: quarantine, match: { namespaces: ['!prod'] }"), "namespaces[0] must be the name of a namespace"],
  [one("action: quarantine, match: { namespace: [ci] }"), "match.namespace is not a setting"],
  [one("action: delete"), "action must be quarantine or notify"],
  [one("action: notify, maxPerDay: 0"), "maxPerDay must be at least 1"],
  ["- { name: a/b, idleFor: 1d, action: notify }", "name must be at most 63"],
])("%j is refused", (text, message) => {
  expect(() => load(text)).toThrow(message);
});
