import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "@/server/model/words";
import { whatIsDue } from "./due";

const NOW = 1000 * DAY;
const POLICY = {
  name: "ci",
  idleForMs: 6 * HOUR,
  noticeMs: 3 * DAY,
  action: "quarantine",
  maxPerDay: 2,
  purgeAfterMs: DAY,
};

const volume = (key: string, dueIn = -HOUR, state = dueIn > 0 ? "coming" : "match") => ({
  key,
  state,
  entry: { owner: { name: "web" } },
  dueAt: NOW + dueIn,
  idleSince: NOW + dueIn - 6 * HOUR,
});
const did = (action: string, ago: number, fields: object = {}) => ({
  policy: "ci",
  action,
  at: NOW - ago,
  volumeKey: "a",
  outcome: null,
  details: {},
  ...fields,
});
const asked = (state: string, deadlineIn: number | null) => ({
  state,
  asked: { questionId: "q", askedAt: NOW - 9 * DAY, deadline: deadlineIn === null ? null : NOW + deadlineIn },
});
const ownNotice = (noticeMs = 3 * DAY, purgeAfterMs: number | null = DAY) =>
  did("ask", 9 * DAY, { details: { recipient: "web", questionId: "q", noticeMs, purgeAfterMs } });
const told = (recipient: string | null) => did("notify", 2 * DAY, { details: { recipient } });

/** "key next when", with `when` in minutes. */
function turns(candidates: any[], { policy = {}, actions = [], standing = { state: "not-asked" }, refused = [] }: any) {
  return whatIsDue({ ...POLICY, ...policy }, candidates, {
    now: NOW,
    actions,
    canReach: () => true,
    about: () => ({ standing, wantedUntil: 0 }),
    refusalOf: ({ key }) => (refused.includes(key) ? "No." : null),
  }).map(({ candidate, next, at, due }) => `${candidate.key} ${next} ${due ? "now" : at && (at - NOW) / MINUTE}`);
}

const restored = did("quarantine", 9 * DAY, { runId: "r", outcome: "restored", outcomeAt: NOW - 8 * DAY });
const noNotice = { noticeMs: 0 };
const notifies = { action: "notify" };
const silent = asked("silent", -1);

test.each([
  ["a release", { standing: asked("released", DAY) }, "quarantine now"],
  ["silence to its notice", { standing: asked("silent", -1), actions: [ownNotice()] }, "quarantine now"],
  ["a notice made longer", { standing: asked("silent", -HOUR), actions: [ownNotice(2 * DAY)] }, "quarantine 1380"],
  ["a notice that promised no purge", { standing: silent, actions: [ownNotice(3 * DAY, null)] }, "notify now"],
  ["one that promised a later purge", { standing: silent, actions: [ownNotice(3 * DAY, 2 * DAY)] }, "notify now"],
  ["one that named a sooner purge", { standing: silent, actions: [ownNotice(3 * DAY, HOUR)] }, "quarantine now"],
  ["a report to its owner", { policy: notifies, actions: [told("web")] }, "skip null"],
  ["a report to its former owner", { policy: notifies, actions: [told("data")] }, "notify now"],
  ["a report from before it had an owner", { policy: notifies, actions: [told(null)] }, "notify now"],
  ["a release, which a new question would void", { policy: notifies, standing: asked("released", DAY) }, "skip null"],
  ["its open notice", { standing: asked("waiting", HOUR), actions: [ownNotice()] }, "quarantine 60"],
  ["a deadline in an outage", { standing: asked("waiting", -HOUR), actions: [ownNotice()] }, "quarantine null"],
  ["no delivery", { standing: asked("undelivered", null), actions: [ownNotice()] }, "quarantine null"],
  ["silence to a person", { standing: asked("silent", -DAY) }, "notify now"],
  ["a person's open question", { standing: asked("waiting", HOUR) }, "notify 60"],
  ["the same, with no notice", { standing: asked("waiting", HOUR), policy: noNotice }, "quarantine 60"],
  ["a release that has lapsed", { standing: asked("lapsed", -DAY), actions: [ownNotice()] }, "notify now"],
  ["a release from before a restore", { standing: asked("released", -DAY), actions: [restored] }, "notify now"],
  ["a keep", { standing: asked("kept", DAY), policy: noNotice }, "skip null"],
  ["a refusal a minute ago", { actions: [did("refused", MINUTE)], policy: noNotice }, "skip 4"],
])("after %s", (_name, situation, expected) => {
  expect(turns([volume("a")], situation)).toEqual([`a ${expected}`]);
});

test("the cap is a rolling day, and what no plan can take uses none of it", () => {
  const actions = [25, 23].map((hours) => did("quarantine", hours * HOUR, { volumeKey: "earlier" }));
  const candidates = ["a", "b", "c", "d"].map((key, i) => volume(key, (i - 9) * HOUR));
  expect(turns(candidates, { policy: noNotice, actions, refused: ["a"] })).toEqual([
    "b quarantine now",
    "c quarantine 60",
    "d quarantine 1440",
    "a skip null",
  ]);
});

test("a message waits for what is about to join it, and the next one for hours", () => {
  const trickle = [volume("a", -MINUTE), volume("b", 5 * MINUTE), volume("c", 20 * MINUTE), volume("d", 2 * HOUR)];
  expect(turns(trickle, {})).toEqual(["a notify 5", "b notify 5", "c notify 365", "d notify 365"]);
  expect(turns([volume("a", -MINUTE), volume("b", -1, "unconfirmed")], {})).toEqual(["a notify 0", "b notify 0"]);
  // Or a steady trickle would hold it back for good.
  expect(turns([volume("a"), volume("b", -1, "unconfirmed")], {})).toEqual(["a notify now", "b notify 0"]);
});
