import { expect, test } from "vitest";
import { MINUTE } from "@/server/model/words";
import { waitFor } from "./job-turns";

const NOW = 1_000_000;

test.for([
  ["is due at once if it has never run", null, {}, 0],
  ["is due again within its period", {}, {}, 48_000],
  ["is due at once on a replica that has just started", {}, { early: true }, 0],
  ["is left alone while it runs, however long", { at: 0, leaseUntil: NOW + 1 }, { early: true }, null],
  ["is due at once when its replica has died", { leaseUntil: NOW }, {}, 0],
  ["is due at once if the clock was put back", { at: NOW + 1 }, {}, 0],
  ["is taken by a standby only once a turn was missed", {}, { standby: true, early: true }, 106_000],
  ["keeps its period among standbys", { byStandby: true }, { standby: true }, 48_000],
  ["is not put off by a standby's turn", { byStandby: true }, {}, 0],
] as const)("a job %s", ([, last, claim, waitMs]) => {
  const turn = last && { id: "turn", at: NOW - 10_000, byStandby: false, leaseUntil: null, ...last };
  expect(waitFor(turn, { name: "job", everyMs: MINUTE, standby: false, early: false, ...claim }, NOW)).toBe(waitMs);
});
