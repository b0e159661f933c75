import { expect, test } from "vitest";
import { noteOn } from "@/server/model/notes";
import { DAY, HOUR, MINUTE, SECOND } from "@/server/model/words";
import { watching } from "@/testing/watching";
import { bound, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";
import { podOn } from "@/testing/world-parts";
import { LastSeenNotes } from "./last-seen";
import { continued, Watches } from "./watch-history";

type World = ReturnType<typeof worldOf>;

/** How long the one orphan is known to have been idle. */
function knownFor(world: World) {
  const [{ verdict, idle }] = world.findings();
  expect(verdict).toBe("orphan");
  return idle!.known ? world.now - idle!.since! : null;
}

const undated = withFields(released("a/data"), { status: { lastPhaseTransitionTime: undefined } });

test.each([
  ["claim", bound("a/data")],
  ["Released PV", undated],
])("a %s from before the install is known to be idle once it has been watched for the grace period", (_, objects) => {
  const world = worldOf([objects]);
  const server = watching(world);
  server.watchFor(23 * HOUR);
  expect(world.findings()[0].idle).toMatchObject({ known: false, knownAt: NOW + DAY });
  expect(world.findings()[0].evidence.map(({ text }) => text)).toContainEqual(expect.stringMatching(/know in 1 hour/));
  world.now += HOUR;
  expect(knownFor(world)).toBe(DAY);
  expect(world.findings()[0].summary).toMatch(/idle for at least 1 day/);
});

test("with no watch, as in a scan, and in an export of a watched cluster, it stays unknown", () => {
  const settings = { graceMs: 0 };
  const exported = worldOf(bound("a/data"), { settings, live: false });
  watching(exported).watchFor(DAY);
  expect([knownFor(worldOf(bound("a/data"), { settings })), knownFor(exported)]).toEqual([null, null]);
});

test("the time before we saw the volume does not count", () => {
  const world = worldOf([]);
  const server = watching(world);
  server.watchFor(3 * DAY);
  for (const object of bound("a/data")) world.put(object);
  expect(knownFor(world)).toBeNull();
  server.watchFor(DAY);
  expect(knownFor(world)).toBe(DAY);
});

test("a short pause does not count, and a long one starts the count again", () => {
  const world = worldOf(bound("a/data"));
  const server = watching(world);
  server.watchFor(23.5 * HOUR);
  server.offFor(30 * MINUTE);
  expect(knownFor(world)).toBeNull();
  server.watchFor(30 * MINUTE);
  expect(knownFor(world)).toBe(DAY);
  server.offFor(30 * MINUTE);
  expect(knownFor(world)).toBe(DAY);
  server.offFor(2 * HOUR);
  expect(knownFor(world)).toBeNull();
});

test("what is a short pause depends on the period", () => {
  const world = worldOf(bound("a/data"), { settings: { graceMs: 5 * MINUTE } });
  const server = watching(world);
  server.watchFor(DAY);
  server.offFor(10 * SECOND);
  expect(knownFor(world)).toBe(DAY);
  server.offFor(MINUTE);
  expect(knownFor(world)).toBeNull();
});

test("a time when a kind of holder could not be read is a pause", () => {
  const world = worldOf(bound("a/data"));
  const server = watching(world);
  server.blindFor(3 * DAY, "cronjobs");
  expect(knownFor(world)).toBeNull();
  server.watchFor(DAY);
  expect(knownFor(world)).toBe(DAY);
});

test("an old sighting does not vouch for a time that nobody watched", () => {
  const user = podOn("a/nightly", "n1", ["data"]);
  const world = worldOf([bound("a/data"), user]);
  const server = watching(world);
  world.remove(user);
  server.watchFor(0);
  server.watchFor(25 * HOUR);
  expect([knownFor(world), world.findings()[0].idle?.atLeast]).toEqual([25 * HOUR, undefined]);
  server.offFor(7 * DAY);
  expect(knownFor(world)).toBeNull();
  server.watchFor(DAY);
  expect(knownFor(world)).toBe(DAY);
});

test("a sighting of the first release, which no watch covers, is no known idle time", () => {
  const [claim, pv] = bound("a/data");
  const world = worldOf([claim, pv]);
  const left = NOW - 30 * DAY;
  const seen = { place: "cluster-uid", state: "unwanted", usedUntil: left, wantedUntil: left, lastWorkload: null };
  world.store.remember(noteOn(LastSeenNotes, uidOf(pv), seen as any));
  expect(knownFor(world)).toBeNull();
  watching(world).watchFor(DAY);
  expect(knownFor(world)).toBe(DAY);
});

test.each([
  [DAY, 30 * DAY],
  [HOUR, null],
])("a watch of the first release may hide an hour's pause: with a period of %d ms it gives %s", (graceMs, known) => {
  const [claim, pv] = bound("a/data");
  const world = worldOf([claim, pv], { settings: { graceMs } });
  const left = NOW - 30 * DAY;
  const seen = { place: "cluster-uid", state: "unwanted", usedUntil: left, wantedUntil: left, lastWorkload: null };
  world.store.remember(noteOn(LastSeenNotes, uidOf(pv), seen as any));
  world.store.remember(noteOn(Watches, "cluster-uid", { since: left - DAY, until: NOW }));
  watching(world);
  expect(knownFor(world)).toBe(known);
});

test("a replica that was reading all along fills the pause that a new one took for everyone's", () => {
  const [old, fresh] = [0, 50].map((since) => ({ since, unread: {} }));
  const joined = continued(continued(undefined, old, 10), fresh, 50);
  expect(joined.pauses).toEqual([[10, 50]]);
  expect(continued(continued(joined, old, 60), fresh, 61)).toMatchObject({ since: 0, until: 61, pauses: [] });
});

test("a replica that cannot read a kind hides no time when nobody could", () => {
  const blind = { since: 0, unread: { cronjobs: 5 } };
  const seeing = { since: 40, unread: {} };
  let watch = continued(undefined, blind, 30);
  for (const reading of [seeing, blind, blind, seeing]) watch = continued(watch, reading, 50);
  expect(watch.pauses).toEqual([[5, 40]]);
});

test("watching writes no note for a volume after its first", () => {
  const world = worldOf(bound("a/data"));
  watching(world);
  world.now += 2 * DAY;
  expect(world.findingsCache.advance(world.now).notes).toEqual([]);
});
