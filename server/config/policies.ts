import { z } from "zod";
import { sha256 } from "@/server/model/hash";
import type { Policy } from "@/server/model/policy";
import { duration } from "./fields";

const patterns = z.array(z.string().min(1)).min(1).optional();

const policyConfig = z
  .strictObject({
    name: z.string().min(1),
    match: z.strictObject({
      sources: patterns,
      namespaces: patterns,
      storageClasses: patterns,
      rules: patterns,
      labels: z.record(z.string(), z.string()).optional(),
    }),
    idleFor: duration,
    notice: duration.default(0),
    action: z.enum(["quarantine", "notify"]),
    purgeAfter: duration.optional(),
    maxPerDay: z.int().positive().default(20),
    mode: z.enum(["preview", "enforce"]).default("preview"),
  })
  .transform((text): Policy => {
    const { idleFor, notice, purgeAfter, ...rest } = text;
    const times = { idleForMs: idleFor, noticeMs: notice, purgeAfterMs: purgeAfter ?? null };
    return { ...rest, ...times, hash: sha256(JSON.stringify(text)) };
  });

export const policiesConfig = z.array(policyConfig).default([]);
