import fc from "fast-check";
import { expect, test } from "vitest";
import { withChanges } from "./sorted";

const byKey = (a, b) => (a.key < b.key ? -1 : 1);

test("changing a sorted list gives what sorting anew would", () => {
  const fate = fc.constantFrom("stays", "leaves", "comes", "is replaced");
  fc.assert(
    fc.property(fc.uniqueArray(fc.record({ key: fc.nat(40), fate }), { selector: ({ key }) => key }), (items) => {
      const before = items.filter(({ fate }) => fate !== "comes").sort(byKey);
      const removed = items.filter(({ fate }) => fate === "leaves" || fate === "is replaced");
      const added = items.flatMap(({ key, fate }) => (fate === "comes" || fate === "is replaced" ? { key } : []));
      const expected = [...items.filter(({ fate }) => fate === "stays"), ...added].sort(byKey);
      expect(withChanges(before, { removed, added }, byKey)).toEqual(expected);
    }),
  );
});
