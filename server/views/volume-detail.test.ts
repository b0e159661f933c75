import { expect, test } from "vitest";
import { SCRATCH_LABEL } from "@/server/model/marks";
import { readerOf } from "@/testing/views";
import { ago, bound, uidOf, withFields, worldOf } from "@/testing/world";
import { podOn } from "@/testing/world-parts";

test("a scheduler's event is counted and dated by its series", async () => {
  const pod = podOn("a/app", undefined, ["data"]);
  const event = (reason: string, fields: object) => ({
    apiVersion: "v1",
    kind: "Event",
    metadata: { namespace: "a", name: reason },
    involvedObject: { uid: uidOf(pod) },
    type: "Warning",
    reason,
    ...fields,
  });
  const world = worldOf([
    bound("a/data"),
    pod,
    event("FailedMount", { count: 3, lastTimestamp: ago(10) }),
    event("FailedScheduling", {
      lastTimestamp: null,
      eventTime: ago(50),
      series: { count: 14, lastObservedTime: ago(1) },
    }),
    event("Once", { lastTimestamp: null, eventTime: ago(20) }),
  ]);
  const { events } = await readerOf(world)("volumes.get", { id: world.volume("data").volume.id });
  expect(events.map(({ reason, count, at }) => [reason, count, new Date(at).toISOString()])).toEqual([
    ["FailedScheduling", 14, ago(1)],
    ["FailedMount", 3, ago(10)],
    ["Once", 1, ago(20)],
  ]);
});

test("a pod that is being deleted is a fault in the chain, unless it is a helper", async () => {
  const ending = (name: string, labels: object) =>
    withFields(podOn(`a/${name}`, "n1", ["data"]), { metadata: { labels, deletionTimestamp: ago(0) } });
  const world = worldOf([bound("a/data"), ending("app", {}), ending("helper", { [SCRATCH_LABEL]: "run" })]);
  const { chain } = await readerOf(world)("volumes.get", { id: world.volume("data").volume.id });
  expect(Object.fromEntries(chain[0].items.map(({ name, state, faulty }) => [name, [state, faulty]]))).toEqual({
    app: ["Terminating", true],
    helper: ["Ending", false],
  });
});
