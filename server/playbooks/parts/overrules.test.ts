import { expect, test } from "vitest";
import { heldBy, heldByMark } from "@/server/holders/holder-source";
import { isOverruled, overrulesOf } from "./overrules";

const reservation = (key: string, title = `PVC ${key}`) => heldByMark("reserved", title, "It is reserved.", key);

test("an overrule outlasts a change of words, and does not pass to another holder with the same id", () => {
  const overrules = overrulesOf([reservation("a/data")]);
  expect(isOverruled(reservation("a/data", "The reservation for a/data"), overrules)).toBe(true);
  expect(isOverruled(reservation("a/other"), overrules)).toBe(false);
  const claim = { source: "lab", kind: "PersistentVolumeClaim", namespace: "a", name: "data", uid: "1" };
  expect(isOverruled({ ...heldBy(claim, "It asks for it."), id: "reserved" }, overrules)).toBe(false);
});

test("an overrule that an earlier version stored by title still covers that holder alone", () => {
  const overrules = { overruled: ["reserved", "argo-cd-keep"], shown: ["Claim a/data", "Argo CD"] };
  expect(isOverruled(reservation("a/data"), overrules)).toBe(true);
  expect(isOverruled(heldByMark("argo-cd-keep", "Argo CD", "It is to be kept."), overrules)).toBe(true);
  expect(isOverruled(reservation("a/other"), overrules)).toBe(false);
});
