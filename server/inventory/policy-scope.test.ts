import { expect, test } from "vitest";
import { QUARANTINE_ANNOTATION, SAVED_CLAIM_ANNOTATION } from "@/server/model/marks";
import type { PolicyMatch } from "@/server/model/policy";
import { pv } from "@/lab/manifests";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { fitsGlob, matchesScope } from "./policy-scope";

test.each([
  ["ci-1", "ci-*", true],
  ["ci-", "ci-*", true],
  ["my-ci-1", "ci-*", false],
  ["ci", "ci", true],
  ["ci-1", "ci", false],
  ["a", "a*a", false],
  ["a-x-b-y-c", "a*b*c", true],
  ["a-c-b", "a*b*c*", false],
  ["arn:aws:eks:eu-west-1:1:cluster/ci", "arn:*ci", true],
  ["cixa", "ci.a", false],
])("%s fits %s: %s", (text, pattern, fits) => {
  expect(fitsGlob(text, pattern)).toBe(fits);
});

test("a volume matches by its claim, present or past, and never by what it lacks", () => {
  const [claim, itsPv] = bound("ci-1/bound");
  const saved = (name: string) => ({
    [SAVED_CLAIM_ANNOTATION]: JSON.stringify({
      namespace: "ci-1",
      name,
      labels: { run: "7" },
      annotations: {},
      spec: {},
    }),
  });
  const marked = { [QUARANTINE_ANNOTATION]: "2030-01-01T00:00:00Z" };
  const manifests = [
    withFields(claim, { metadata: { labels: { run: "7" } } }),
    withFields(itsPv, { spec: { storageClassName: "scratch" } }),
    withFields(released("ci-1/left"), { metadata: { labels: { run: "7" }, annotations: saved("left") } }),
    withFields(released("ci-1/binned"), { metadata: { annotations: { ...marked, ...saved("binned") } } }),
    bound("prod/db"),
    withFields(pv("spare"), { status: { phase: "Available" } }),
  ];
  const matching = (match: PolicyMatch, live = true) => {
    const world = worldOf(manifests, { live });
    return ["bound", "pv-left", "pv-binned", "db", "spare"].filter((name) =>
      matchesScope({ match }, world.volume(name).volume, world.inventory()),
    );
  };
  expect(matching({ namespaces: ["ci-*"] })).toEqual(["bound", "pv-left", "pv-binned"]);
  expect(matching({ namespaces: ["*"] })).not.toContain("spare");
  expect(matching({ sources: ["*"] })).toHaveLength(5);
  expect(matching({ sources: ["other"] })).toEqual([]);
  expect(matching({ sources: ["*"] }, false)).toEqual([]);
  expect(matching({ labels: { run: "*" } })).toEqual(["bound", "pv-binned"]);
  expect(matching({ labels: { run: "7", constructor: "*" } })).toEqual([]);
  expect(matching({ storageClasses: ["scr*"], namespaces: ["ci-1", "prod"] })).toEqual(["bound"]);
});
