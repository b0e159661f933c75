import { expect, test } from "vitest";
import { ticksUpTo } from "./trend-shape";

test.each([
  [0, [0, 0.5, 1]],
  [4, [0, 1, 2, 3, 4]],
  [730, [0, 200, 400, 600, 800]],
  [2100, [0, 1000, 2000, 3000]],
])("the axis for %d is round, and reaches it", (most, ticks) => {
  expect(ticksUpTo(most)).toEqual(ticks);
});
