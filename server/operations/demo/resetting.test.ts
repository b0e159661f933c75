import { expect, test, vi } from "vitest";
import { isResetting, whileResetting } from "./resetting";

function demo() {
  const source = { state: "ready" };
  const runtime: any = { changes: { announce: vi.fn() }, inventoryService: { statuses: () => [source] } };
  return { source, runtime };
}

test("a reset lasts until the sources that it stopped are read again", async () => {
  const { source, runtime } = demo();
  await whileResetting(runtime, async () => void (source.state = "failed"));
  expect(isResetting(runtime)).toBe(true);
  source.state = "ready";
  await expect.poll(() => isResetting(runtime)).toBe(false);
  expect(runtime.changes.announce).toHaveBeenCalledTimes(2);
});

test("a reset that fails no longer stands in for the sources' own failures", async () => {
  const { runtime } = demo();
  await expect(whileResetting(runtime, () => Promise.reject(new Error("no lab")))).rejects.toThrow("no lab");
  expect(isResetting(runtime)).toBe(false);
});
