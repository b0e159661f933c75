import { expect, test } from "vitest";
import { bound, worldOf } from "@/testing/world";

const item = (playbook: string, name: string, options = {}) => ({
  playbook,
  target: { source: "lab", kind: "PersistentVolumeClaim", namespace: "shop", name },
  options,
});
const names = Array.from({ length: 12 }, (_, i) => `data-${i}`);
const asked = (items: ReturnType<typeof item>[]) =>
  worldOf(names.map((name) => bound(`shop/${name}`))).plan("batch", items[0].target, { items }).confirmations;
const quarantines = names.slice(1).map((name) => item("quarantine", name));

test("the typed confirmation of 11 quarantines and one delete counts and names the one", () => {
  expect(asked([...quarantines, item("delete-orphan", "data-0")])).toEqual([
    {
      id: "name",
      prompt: "This deletes 1 of the 12 items: PVC shop/data-0. The other 11 keep their data.",
      expected: "delete 1",
    },
  ]);
});

test("a quarantine that orders its purge counts as a delete", () => {
  const items = [item("quarantine", "data-0", { purge: true }), item("delete-orphan", "data-1"), quarantines[2]];
  expect(asked(items)).toMatchObject([
    { prompt: expect.stringMatching(/2 of the 3 items.*The other one keeps its data/), expected: "delete 2" },
  ]);
});

test("quarantines alone ask for nothing, and deletes alone for all", () => {
  expect(asked(quarantines)).toEqual([]);
  expect(asked(names.map((name) => item("delete-orphan", name)))).toMatchObject([
    { prompt: "This deletes 12 items, as listed.", expected: "delete 12" },
  ]);
});
