import { expect, test } from "vitest";
import { configSchemaOf } from "@/server/config/schema";
import { registry } from "@/server/registry";
import { describePolicy } from "./wording";

test.for([
  [
    {
      match: { namespaces: ["ci-*", "pr-*"] },
      idleFor: "36h",
      notice: "90m",
      action: "quarantine",
      purgeAfter: "2d",
      maxPerDay: 1000,
      mode: "enforce",
    },
    "When an orphan in namespace `ci-*` or `pr-*` has been idle for 36 hours, this policy tells the owner, waits 90 minutes, quarantines it and purges it 2 days later. At most 1,000 a day.",
  ],
  [
    {
      match: { sources: ["prod"], storageClasses: ["ssd"], labels: { a: "1", b: "*" } },
      idleFor: "1w",
      action: "notify",
    },
    "When an orphan in source `prod` of StorageClass `ssd` labelled `a=1` and `b=*` has been idle for 7 days, this policy would tell the owner. At most 20 a day.",
  ],
  [
    { idleFor: "0s", action: "quarantine" },
    "When an orphan is known to be idle, this policy would quarantine it. At most 20 a day.",
  ],
] as const)("%j reads as a sentence", ([text, sentence]) => {
  const [policy] = configSchemaOf(registry).parse({ policies: [{ name: "p", ...text }] }).policies;
  expect(
    describePolicy(policy)
      .map((part) => (typeof part === "string" ? part : `\`${part.code}\``))
      .join(""),
  ).toBe(sentence);
});
