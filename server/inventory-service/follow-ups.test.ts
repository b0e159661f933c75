import { expect, test } from "vitest";
import { FollowUps } from "./follow-ups";

test("an early start goes through the candidates once, even where none can be searched", () => {
  let passes = 0;
  const findingsCache = { candidateNamespaces: () => (passes++, new Set(["shop"])) };
  const facts = { gap: () => ({ state: "forbidden" }) };
  const followUps = new FollowUps("lab", {} as any, { facts, findingsCache } as any);
  for (let slice = 0; slice < 100; slice++) followUps.startEarly();
  expect(passes).toBe(1);
});
