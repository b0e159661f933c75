import { expect, test } from "vitest";
import { formatInZone, zoneFrom } from "./time-format";

test.each([
  ["2026-09-30T23:30:05Z", "UTC", "30 Sep 2026, 23:30:05 UTC"],
  ["2026-09-30T23:30:05Z", "Asia/Kathmandu", "1 Oct 2026, 05:15:05 UTC+5:45"],
  ["2026-01-01T01:00:00Z", "America/St_Johns", "31 Dec 2025, 21:30:00 UTC-3:30"],
  ["2026-03-29T00:59:59Z", "Europe/London", "29 Mar 2026, 00:59:59 UTC"],
  ["2026-03-29T01:00:00Z", "Europe/London", "29 Mar 2026, 02:00:00 UTC+1"],
])("%s in %s is %s", (at, zone, text) => {
  expect(formatInZone(Date.parse(at), zone, "exact")).toBe(text);
});

test("a cookie that names no zone gives UTC", () => {
  expect([undefined, "", "Mars/Olympus", "Asia/Tokyo"].map((name) => zoneFrom(name))).toEqual([
    "UTC",
    "UTC",
    "UTC",
    "Asia/Tokyo",
  ]);
});
