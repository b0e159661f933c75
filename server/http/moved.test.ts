import { expect, test } from "vitest";
import { movedTo } from "./moved";

test.each([
  ["/idle", "/volumes?idle=true"],
  ["/idle?owner=a%26b&sort=-cost&page=2", "/volumes?idle=true&owner=a%26b&sort=-cost&page=2"],
  ["/idle?idle=false", "/volumes?idle=true"],
  ["/maintenance?q=gp&show=policies", "/storage-classes?q=gp"],
  ["/maintenance?show=datasets", "/datasets"],
  ["/maintenance?show=nodes&q=n1", null],
  ["/maintenance", null],
  ["/bin?show=policies", null],
])("%s leads to %s", (address, expected) => {
  expect(movedTo(new URL(address, "http://unberth.test"))).toBe(expected);
});
