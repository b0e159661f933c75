import { expect, test } from "vitest";
import { causesOf } from "./causes";

const named = { source: "lab", kind: "PersistentVolumeClaim", namespace: "shop", name: "data" };
const [first, second] = ["first", "second"].map((uid) => ({ ...named, uid }));
const event = (id: string, type: string, target: object, at: number) => ({ id, type, target, at });
const act = (sequence: number, action: string, target: object, at: number) => ({
  sequence,
  action,
  target,
  at,
  runId: action,
  outcome: "intended",
});
const lives = [first, second].flatMap((claim, i) =>
  ["created", "bound"].map((type) => event(`${claim.uid} ${type}`, type, claim, 1000 + 2000 * i)),
);

test.each([
  ["someone else deleted", [event("gone", "deleted", first, 2000)], []],
  ["we deleted, and have yet to see go", [], [act(1, "act.delete", first, 2000)]],
])("making a claim is not the cause of its namesake, which %s a moment before", (_, events, acts) => {
  const volume: any = { links: [first, second] };
  const entries: any = [...acts, act(2, "act.create", named, 2900)];
  expect([...causesOf(volume, [...lives, ...events] as any, entries).keys()]).toEqual([
    "second created",
    "second bound",
  ]);
});
