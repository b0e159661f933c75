import { z } from "zod";
import type { Registry } from "@/server/extension-points/registry";
import { rulesIn } from "@/server/findings";
import { sha256 } from "@/server/model/hash";
import { isRecord } from "@/server/model/json";
import type { Policy } from "@/server/model/policy";
import { DAY } from "@/server/model/words";
import { duration } from "./fields";

const DEFAULT_MAX_PER_DAY = 20;
const LONGEST_MS = 3650 * DAY;
const LABEL_KEY = /^([a-z0-9][-a-z0-9.]*\/)?[A-Za-z0-9][-\w.]*$/;

const period = duration.refine((ms) => ms <= LONGEST_MS, "must be at most 3650d");

function patternsOf(what: string): z.ZodOptional<z.ZodArray<z.ZodString>> {
  const problem = `must be the name of ${what}, in which * stands for any text, such as "ci-*"`;
  return z
    .array(z.string().regex(/^[-a-z0-9.*]+$/, problem))
    .min(1)
    .optional();
}

/** Zod drops a key such as `__proto__`, and a label that was dropped would widen the policy. */
const labels = z
  .custom<Record<string, string>>()
  .refine(
    (given) => !isRecord(given) || Object.keys(given).every((key) => LABEL_KEY.test(key)),
    "has a key that no label can have",
  )
  .pipe(
    z.record(
      z.string(),
      z
        .string({ error: 'must be text. Put a value such as "true" in quotes' })
        .regex(/^[-\w.*]*$/, "must be the value of a label, in which * stands for any text"),
    ),
  )
  .refine((given) => Object.keys(given).length > 0, "must not be empty");

/** Defaults are filled in only after the hash is taken, so that a later release's cannot change it. */
function textOf(registry: Registry) {
  const rules = rulesIn(registry).volumeRules.flatMap(({ id, forPolicies }) => (forPolicies ? id : []));
  return z.strictObject({
    name: z
      .string()
      .regex(
        /^[A-Za-z0-9][-\w.]{0,62}$/,
        'must be at most 63 letters, digits, dots and hyphens, such as "ci-leftovers"',
      ),
    match: z
      .strictObject({
        sources: z.array(z.string().min(1)).min(1).optional(),
        namespaces: patternsOf("a namespace"),
        storageClasses: patternsOf("a StorageClass"),
        rules: z.array(z.enum(rules)).min(1).optional(),
        labels: labels.optional(),
      })
      .optional(),
    idleFor: period,
    notice: period.optional(),
    action: z.enum(["quarantine", "notify"]),
    purgeAfter: period.refine((ms) => ms > 0, "must be more than 0s, since a policy never deletes directly").optional(),
    maxPerDay: z.int().min(1).optional(),
    mode: z.enum(["preview", "enforce"]).optional(),
  });
}

type Text = z.output<ReturnType<typeof textOf>>;

function checkText({ match = {}, action, purgeAfter, mode }: Text, context: z.RefinementCtx): void {
  const refuse = (key: keyof Text, message: string): void => context.addIssue({ code: "custom", path: [key], message });
  if (action === "notify" && purgeAfter !== undefined)
    refuse("purgeAfter", "needs action: quarantine. A policy that only notifies puts nothing in the recycle bin");
  if (mode === "enforce" && Object.values(match).every((given) => given === undefined))
    refuse("match", 'must say what the policy may touch. To mean every volume, write match: { sources: ["*"] }');
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

function policyOf(text: Text): Policy {
  return {
    name: text.name,
    hash: sha256(JSON.stringify(text, withSortedKeys)),
    match: text.match ?? {},
    idleForMs: text.idleFor,
    noticeMs: text.notice ?? 0,
    action: text.action,
    purgeAfterMs: text.purgeAfter ?? null,
    maxPerDay: text.maxPerDay ?? DEFAULT_MAX_PER_DAY,
    mode: text.mode ?? "preview",
  };
}

function checkNames(texts: Text[], context: z.RefinementCtx): void {
  texts.forEach(({ name }, index) => {
    if (texts.findIndex((other) => other.name === name) < index)
      context.addIssue({ code: "custom", path: [index, "name"], message: `is "${name}", as an earlier policy's is` });
  });
}

export function policiesConfigOf(
  registry: Registry,
): z.ZodType<Policy[], z.input<ReturnType<typeof textOf>>[] | undefined> {
  return z
    .array(textOf(registry).superRefine(checkText))
    .superRefine(checkNames)
    .transform((texts) => texts.map(policyOf))
    .default([]);
}
