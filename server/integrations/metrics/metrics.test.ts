import { readFileSync } from "node:fs";
import { Gauge, Registry } from "prom-client";
import { expect, onTestFinished, test } from "vitest";
import { PolicyPauses } from "@/server/inventory/policy-pauses";
import { noteOn } from "@/server/model/notes";
import { DAY, GIB } from "@/server/model/words";
import { startProduct } from "@/testing/product";
import { renderMetrics } from ".";
import { addOwners, MOST_OWNERS } from "./owners";

const volumeOf = (name: string | undefined, bytes: number): any => ({
  volume: { head: { source: "lab" }, bytes },
  verdict: "in-use",
  monthlyCost: null,
  owner: name === undefined ? null : { name },
});

async function linesFor(volumes: any[], named: string[] = []) {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name, help, labelNames, registers: [registry] });
  addOwners(gauge, { volumes, orphans: [], saved: [], named });
  return (await registry.metrics()).split("\n");
}

test("past the limit the smallest owners share a label, but never one that the config names", async () => {
  const volumes = Array.from({ length: 1000 }, (_, i) => volumeOf(`team-${i}`, i + 1));
  const lines = (await linesFor(volumes, ["team-0"])).filter((line) => line.startsWith("owner_bytes"));
  expect(lines).toHaveLength(MOST_OWNERS + 1);
  expect(lines.reduce((sum, line) => sum + Number(line.split(" ")[1]), 0)).toBe(500_500);
  expect(["team-0", "team-1", "team-999", "(other)"].map((name) => lines.join().includes(`"${name}"`))).toEqual([
    true,
    false,
    true,
    true,
  ]);
});

test("any name is one line, no owner has a label, and no price is no series", async () => {
  const lines = await linesFor([volumeOf('a"\\\nb', 1), volumeOf("x".repeat(5000), 1), volumeOf(undefined, GIB)]);
  expect(lines).toEqual(
    expect.arrayContaining([
      String.raw`owner_volumes{source="lab",owner="a\"\\\nb",verdict="in-use"} 1`,
      `owner_volumes{source="lab",owner="${"x".repeat(100)}",verdict="in-use"} 1`,
      `owner_unpriced_bytes{source="lab",owner="(none)"} ${GIB}`,
    ]),
  );
  expect(lines.filter((line) => line.startsWith("owner_monthly_cost"))).toEqual([]);
});

test("pauses, open questions and undelivered messages are counted, and every metric is in the manual", async () => {
  const policy = { name: "ci", match: { namespaces: ["ci-*"] }, idleFor: "6h", action: "quarantine" as const };
  const product = await startProduct(null, { readOnly: true, config: { policies: [policy] } });
  onTestFinished(() => product.stop());
  const { store, noteStore } = product.runtime;
  const now = Date.now();
  for (const name of ["ci", "removed"])
    await noteStore.write(noteOn(PolicyPauses, name, { at: now, cause: "jump", why: "" }));
  const messages = [
    { nextTryAt: now + DAY, lastError: "503" },
    { lastError: "404" },
    { lastError: "404", createdAt: now - 8 * DAY },
    { lastError: "404", withdrawnAt: now },
    { deliveredAt: now },
  ];
  const message = { owner: "a", channel: "email", about: "", subject: "", text: "", createdAt: now };
  const question = { owner: "a", askedAt: now - 2 * DAY, askedBy: "", afterwards: "", answerWithin: DAY };
  const questions = [{}, { closedAt: now }, { deliveredAt: now }, { deliveredAt: now }];
  // In one transaction, since a job would close these questions, which have no items.
  const text = await store.write(async ({ db }) => {
    await db.outboxMessage.createMany({ data: messages.map((each, i) => ({ id: `${i}`, ...message, ...each })) });
    await db.question.createMany({ data: questions.map((each, i) => ({ id: `${i}`, ...question, ...each })) });
    const services: any = { ...product.runtime.runs.services, store: { db } };
    return renderMetrics(services, product.runtime.config.policies);
  });
  expect(text.match(/^unberth_(policy|questions_open|messages).* [1-9]\d*$/gm)).toEqual([
    'unberth_policy_paused{policy="ci",cause="jump"} 1',
    'unberth_questions_open{state="undelivered"} 1',
    'unberth_questions_open{state="waiting"} 2',
    'unberth_messages_undelivered{channel="email",state="retrying"} 1',
    'unberth_messages_undelivered{channel="email",state="failed"} 1',
  ]);
  expect(Number(/oldest_age_seconds\{state="undelivered"\} (.*)/.exec(text)![1])).toBeGreaterThanOrEqual(172_800);

  const manual = readFileSync("docs/metrics.md", "utf8");
  const names = Array.from(text.matchAll(/^# TYPE unberth_(\w+)/gm), ([, name]) => name);
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
