import { describe, expect, test } from "vitest";
import traces from "@/lab/resizer/traces.json";
import { classFields, everyState, type ClassFields } from "@/testing/class-states";
import { diagnose } from "./diagnosis";
import { legalMoves } from "./moves";
import { SITUATIONS } from "./situation";
import { classStateOf, hasLeftovers } from "./state";
import { strictAllows } from "./strict";

const stateOf = (fields: ClassFields) => classStateOf(classFields(fields));
const infeasible = { target: "b", state: "Infeasible", answer: "InvalidArgument" } as const;
const final = { target: "b", state: "InProgress", answer: "Internal" } as const;
const uncertain = { target: "b", state: "InProgress", answer: "Unavailable" } as const;
const running = { target: "b", state: "InProgress", answer: "running" } as const;
const pending = { ...infeasible, state: "Pending" } as const;
const GIVES_UP = /does nothing more/;

type Expected = [stage: string, next: RegExp];

/** The row's number, a state in it, then what holds on 2.x and, where it differs, on 1.x. */
const ROWS: [number, ClassFields, Expected, Expected?][] = [
  [1, { spec: "a", current: "a" }, ["settled", /^Nothing/]],
  [1, { spec: "" }, ["settled", /^Nothing/]],
  [2, { spec: "b", current: "a" }, ["requested", /no resizer handles/], ["requested", /missed the request/]],
  [3, { spec: "gone", current: "a", state: "Pending" }, ["failed", /even once it exists/]],
  [3, { spec: "gone", current: "a", ...pending }, ["failed", /even once it exists/]],
  [4, { spec: "b", current: "a", ...running }, ["applying", /waits for the driver/]],
  [4, { spec: "b", current: "a", ...final }, ["failed", /tries b again/]],
  [4, { spec: "b", ...uncertain }, ["pinned", /still be going on/], ["failed", /tries b again/]],
  [5, { spec: "b", current: "a", ...infeasible }, ["failed", /every few minutes/]],
  [6, { spec: "a", current: "a", ...infeasible }, ["rolling-back", /restore a, then clears/], ["leftovers", GIVES_UP]],
  [6, { spec: "a", current: "a", ...final }, ["rolling-back", /restore a, then clears/], ["leftovers", GIVES_UP]],
  [7, { spec: "a", current: "a", ...uncertain }, ["pinned", /keeps asking for b/], ["leftovers", GIVES_UP]],
  [
    7,
    { spec: "a", current: "a", ...running },
    ["pinned", /b may be applied first/],
    ["pinned", /finishes the open call/],
  ],
  [8, { spec: "a", current: "a", ...pending }, ["rolling-back", /restore a/], ["leftovers", GIVES_UP]],
  [9, { spec: "a", current: "a", ...running, target: "a" }, ["rolling-back", /records a/], ["rolling-back", GIVES_UP]],
  [9, { spec: "a", current: "a", ...final, target: "a" }, ["failed", /tries a again/], ["leftovers", GIVES_UP]],
  [10, { spec: "c", current: "a", ...infeasible }, ["requested", /asks the driver for c and forgets b/]],
  [10, { spec: "c", ...final }, ["requested", /forgets b/]],
  [10, { spec: "c", current: "a", ...pending }, ["requested", /needs a restart/]],
  [11, { spec: "c", current: "a", ...uncertain }, ["pinned", /keeps asking for b/], ["requested", /straight to c/]],
  [12, { ...infeasible }, ["leftovers", /stays for good/]],
  [12, { state: "Pending" }, ["leftovers", /stays for good/]],
  [13, { ...final }, ["pinned", /Only a request for another one stops it/], ["leftovers", GIVES_UP]],
  [14, { current: "b" }, ["settled", /cannot go back to none/]],
  [
    15,
    { spec: "b", current: "a", ...uncertain, target: "a" },
    ["rolling-back", /finishes restoring a/],
    ["requested", /straight to b/],
  ],
  [
    15,
    { spec: "b", current: "a", ...final, target: "a" },
    ["requested", /drops the rollback/],
    ["requested", /straight to b/],
  ],
];

describe.each(["v2", "v1"] as const)("the state table on resizer %s", (generation) => {
  test.each(ROWS)("row %i: %j", (row, fields, onV2, onV1) => {
    const [stage, next] = generation === "v1" ? (onV1 ?? onV2) : onV2;
    const diagnosis = diagnose(stateOf({ ...fields, generation }), fields.spec === "gone");
    expect([diagnosis.situation, diagnosis.stage]).toEqual([SITUATIONS[row - 1], stage]);
    expect((diagnosis.next.find((each) => each.generation === generation) ?? diagnosis.next[0]).text).toMatch(next);
  });
});

test("reads the generation and the driver's error from every recorded state", () => {
  for (const [version, stories] of Object.entries(traces.resizers))
    for (const { pvc, driverCalls } of Object.values<any[]>(stories).flat()) {
      const { generation, conditions, error, calling, target } = classStateOf(pvc);
      expect(generation).toBe(conditions.length === 0 ? "unknown" : version.slice(0, 2));
      const last = driverCalls.findLast((call) => call.rpc === "modify" && call.class === target);
      if (last) expect(calling).toBe(last.result === "running");
      if (last && !calling) expect(error).toMatchObject({ code: last.result, message: `${target} failed` });
    }
});

test("gives both forecasts where the generation is unknown and matters", () => {
  expect(
    diagnose(stateOf({ spec: "a", current: "a", state: "Pending" })).next.map(({ generation }) => generation),
  ).toEqual(["v2", "v1"]);
});

test("names a state that the API may add, and takes the empty one of 1.11 as settled", () => {
  expect(diagnose(stateOf({ spec: "b", current: "a", target: "b", state: "Paused" })).summary).toContain('"Paused"');
  const status = {
    currentVolumeAttributesClassName: "b",
    modifyVolumeStatus: { targetVolumeAttributesClassName: "b", status: "" },
  };
  expect(diagnose(classStateOf({ spec: { volumeAttributesClassName: "b" }, status })).stage).toBe("settled");
});

describe("the whole state space", () => {
  const states = everyState().map((fields) => ({ fields, state: stateOf(fields) }));

  test("has a diagnosis for every state, and reaches every row", () => {
    const seen = new Set<string>();
    for (const { fields, state } of states)
      for (const missing of [false, true]) {
        const { situation, summary, next } = diagnose(state, missing);
        seen.add(situation);
        expect(next.length).toBeGreaterThan(0);
        for (const text of [summary, ...next.map((each) => each.text)]) {
          expect(text, JSON.stringify(fields)).toMatch(/^\w.*\.$/);
          expect(text, JSON.stringify(fields)).not.toMatch(/undefined|null/);
        }
      }
    expect([...seen].sort()).toEqual(SITUATIONS.filter((each) => each !== "unrecognised").sort());
  });

  test("has no move in strict mode that adds a third class", () => {
    let tried = 0;
    for (const { fields, state } of states) {
      const { spec = null, current = null, target = null } = fields;
      // The one target that does not count: a 1.x resizer has given it up for good, and its call changed nothing.
      const abandoned =
        state.generation !== "v2" &&
        [null, current].includes(spec) &&
        ["Infeasible", "Pending"].includes(fields.state ?? "");
      const inPlay = (requested) => new Set([requested, current, abandoned ? null : target].filter(Boolean)).size;
      const pasts = [
        { previous: "earlier", landedUnwanted: false },
        { previous: "b", landedUnwanted: current !== null && spec === "b" },
      ];
      const moves = pasts.flatMap((past) => legalMoves(state, { strict: true, canUnset: true, ...past }));
      const offered = moves.flatMap((move) => {
        // Following requests nothing.
        if (move.type === "follow") return [];
        if (move.type === "change") return [move.via ?? "fresh"];
        // A copy has the parameters of the current class, and counts as that.
        return move.type === "clear" ? [] : [move.type === "copy" ? move.of : move.to];
      });
      for (const to of offered) expect(strictAllows(state, to), `${to} from ${JSON.stringify(fields)}`).toBe(true);
      for (const to of [
        ...offered,
        ...[null, "a", "b", "c", "fresh"].filter((each) => each !== spec && strictAllows(state, each)),
      ]) {
        expect(inPlay(to), `${to} from ${JSON.stringify(fields)}`).toBeLessThanOrEqual(2);
        tried++;
      }
    }
    expect(tried).toBeGreaterThan(states.length);
  });

  test("offers to clear a status only where no resizer would write it again", () => {
    for (const { fields, state } of states.filter(
      (each) => hasLeftovers(each.state) && each.state.generation === "v2" && each.fields.state,
    )) {
      expect([fields.spec, fields.state === "InProgress"], JSON.stringify(state)).toEqual([null, false]);
    }
  });
});

test.each<[string, ClassFields, boolean]>([
  ["a settled PVC", { spec: "a", current: "a" }, true],
  ["a change that the resizer has not begun", { spec: "b", current: "a" }, false],
  ["an infeasible change", { spec: "b", current: "a", ...infeasible }, false],
  ["a rollback that 2.x has yet to make", { spec: "a", current: "a", ...infeasible }, false],
  ["a rollback on 1.x after Infeasible", { spec: "a", current: "a", ...infeasible, generation: "v1" }, true],
  ["a rollback on 1.x after Pending", { spec: "a", current: "a", ...pending, generation: "v1" }, true],
  ["a rollback on 1.x after a final error", { spec: "a", current: "a", ...final, generation: "v1" }, false],
  ["no current class and an infeasible one", { spec: "b", ...infeasible }, true],
  ["no current class and a typo", { spec: "bb", state: "Pending" }, true],
  ["no current class and a typo after a final error", { spec: "bb", ...final, state: "Pending" }, false],
  ["no current class and a final error", { spec: "b", ...final }, false],
])("strict mode and a further class for %s", (_name, fields, allowed) => {
  expect(strictAllows(stateOf(fields), "c")).toBe(allowed);
});
