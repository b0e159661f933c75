import { expect, test } from "vitest";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { DAY, HOUR } from "@/server/model/words";
import { inspectIn } from "@/testing/inspection";
import { pass, refTo } from "@/testing/visit";
import { bound, NOW, withFields, worldOf } from "@/testing/world";
import { podOn } from "@/testing/world-parts";

const [pvc, pv] = bound("a/data");
const DATABASE = {
  at: NOW - HOUR,
  changedAt: NOW - 100 * DAY,
  largest: [{ name: "secret-folder", type: "folder", bytes: 8192, files: 2 }],
  guesses: [{ label: "PostgreSQL data", folder: "secret-folder", names: ["secret-file"] }],
  changes: { since: 0, files: 1, bytes: 1, folders: 0, names: ["secret-change"] },
};

test.each(["delete-orphan", "quarantine"])("%s says what is on the volume, and names no file", (playbook) => {
  const world = worldOf([pvc, pv]);
  expect(world.plan(playbook, pvc).contents).toMatchObject({ seen: null, canLook: true });
  inspectIn(world, "data", DATABASE);
  const plan = world.plan(playbook, pvc);
  const seen = { at: NOW - HOUR, usedBytes: 8192, complete: true, guesses: [{ label: "PostgreSQL data" }] };
  expect(plan.contents).toMatchObject({ seen, usedSince: false });
  expect(JSON.stringify(plan)).not.toContain("secret");
});

test.each([
  ["helpers are off", [pvc, pv], { settings: { helpers: { ...DEFAULT_SETTINGS.helpers, enabled: false } } }],
  ["it is an export", [pvc, pv], { live: false }],
  ["it is a block device", [withFields(pvc, { spec: { volumeMode: "Block" } }), pv], {}],
])("no look is offered if %s", (_, objects, options) => {
  expect(worldOf(objects, options).plan("delete-orphan", pvc).contents).toBeUndefined();
});

test("a batch lists those that were looked inside, and flags a look that is partial or outdated", () => {
  const volumes = ["data", "logs", "used", "other"].map((name) => bound(`a/${name}`));
  const world = worldOf(volumes);
  inspectIn(world, "data", DATABASE);
  inspectIn(world, "logs", { unseen: { outOfTime: true, unreadable: 0, mounts: 0 } });
  inspectIn(world, "used", { at: NOW - HOUR });
  const user = podOn("a/web", "n1", ["used"]);
  world.put(user);
  world.findings();
  world.remove(user);
  pass(world, 2 * DAY);

  const items = volumes.map(([claim]) => ({ playbook: "quarantine", target: refTo(claim) }));
  const [, { title, rows }] = world.plan("batch", pvc, { items }).tables;
  expect(title).toBe("What is on 3 of them. Nobody has looked inside the rest");
  expect(rows.map(({ cells, tone }) => [...cells, tone].join(" | "))).toEqual([
    "PVC a/data | It seems to hold PostgreSQL data. 8 KiB in 2 files and 0 folders. | 102 days ago | 2 days ago | ",
    "PVC a/logs | At least 8 KiB in 2 files and 0 folders. It saw only part: it ran out of time. |  | 2 days ago | warning",
    "PVC a/used | 8 KiB in 2 files and 0 folders. |  | 2 days ago, and it has been used since | warning",
  ]);
});
