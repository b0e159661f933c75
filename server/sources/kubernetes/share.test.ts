import fc from "fast-check";
import { expect, test } from "vitest";
import { shareParts } from "./share";

test("equal parts are held once", () => {
  const [first, second] = ["a", "b"].map((name) => ({
    name,
    spec: { name, modes: ["RWO"] },
    status: { phase: "Bound" },
  }));
  shareParts(second, first);
  expect([second.status === first.status, second.spec.modes === first.spec.modes, second.spec.name]).toEqual([
    true,
    true,
    "b",
  ]);
});

test("neither value comes to say anything else", () => {
  const key = fc.constantFrom("a", "0", "length", "__proto__");
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<unknown>(null, "", "a", 1, false),
      fc.array(tie("json"), { maxLength: 2 }),
      fc.array(fc.tuple(key, tie("json")), { maxLength: 2 }).map(Object.fromEntries),
    ),
  }));
  fc.assert(
    fc.property(json, json, (...values) => {
      const [value, other] = JSON.parse(JSON.stringify(values));
      expect([shareParts(value, other), other]).toEqual(values);
    }),
    { numRuns: 2000 },
  );
});
