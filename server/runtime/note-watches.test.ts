import { expect, test } from "vitest";
import { eventually } from "@/lab/eventually";
import { OpenWatches, Watches } from "@/server/inventory/watch-history";
import { CronJobs, Pods } from "@/server/model/kubernetes/workloads";
import { benchesForFile } from "@/testing/run-bench";

const bench = benchesForFile();
const PLACE = "cluster-1";

test("what could not be read, and a restart, are on record as time that nobody watched", async (context) => {
  const first = await bench(context);
  const { inventoryService } = first.runtime;
  const open = () => inventoryService.inventory().recall(OpenWatches, PLACE);
  const stored = () => inventoryService.inventory().recall(Watches, PLACE)!;
  const forbid = (kind) => inventoryService.facts.setCoverage("lab", kind, { state: "forbidden", reason: "No." });
  const allow = (kind) => inventoryService.facts.setCoverage("lab", kind, { state: "complete" });
  const laterThan = (time: number) => eventually("the clock to move", () => Date.now() > time);
  expect((await eventually("a watch", open)).pauses).toEqual([]);

  forbid(CronJobs);
  const lostAt = await eventually("the loss", () => stored().unread?.[`lab/${CronJobs.id}`]);
  await laterThan(lostAt);
  allow(CronJobs);
  const [from, to] = await eventually("a pause", () => open()?.pauses?.[0]);
  expect(from).toBeLessThanOrEqual(lostAt);

  forbid(Pods);
  await eventually("the watch to end", () => !open());
  await laterThan(to);
  await first.stop();
  const stoppedAt = Date.now();
  const second = await first.another();
  const { pauses } = await eventually("a new watch", () =>
    second.runtime.inventoryService.inventory().recall(OpenWatches, PLACE),
  );
  expect(pauses).toEqual([[from, expect.toSatisfy((end: number) => end >= stoppedAt)]]);
});
