import { PolicyPauses } from "@/server/inventory/policy-pauses";
import type { Json } from "@/server/model/json";
import { noteOn } from "@/server/model/notes";
import type { Policy } from "@/server/model/policy";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import type { Db } from "@/server/store/connection";
import { readSetting, writeSetting } from "@/server/store/settings";
import { baselineKey } from "./baseline";
import type { PolicyServices } from "./services";

async function readTexts(db: Db): Promise<Policy[]> {
  return (await readSetting<Policy[]>(db, "policies")) ?? [];
}

/** Puts on record each policy that is new, changed or gone since the last start. */
export async function recordTexts(services: PolicyServices): Promise<void> {
  const { store, audit, noteStore, config } = services;
  if (JSON.stringify(await readTexts(store.db)) === JSON.stringify(config.policies)) return;
  await store.write(async (transaction) => {
    const { db } = transaction;
    const recorded = await readTexts(db);
    for (const name of new Set([...recorded, ...config.policies].map((policy) => policy.name))) {
      const [before, after] = [recorded, config.policies].map((all) => all.find((policy) => policy.name === name));
      const hash = (after ?? before)?.hash;
      if (!hash || before?.hash === after?.hash) continue;
      const [verb, done] = after ? (before ? ["change", "changed"] : ["add", "added"]) : ["remove", "removed"];
      const terms = after ? ` It ${after.mode === "enforce" ? "enforces" : "is in preview"}.` : "";
      await audit.appendIn(transaction, {
        who: SYSTEM_PRINCIPAL.name,
        action: `policy.${verb}`,
        outcome: "succeeded",
        summary: `Policy ${name} was ${done} in the config.${terms}`,
        policy: { name, hash },
        before: before as Json | undefined,
        after: after as Json | undefined,
      });
      // When it enforces again, it starts on a backlog.
      if (after?.mode !== "enforce") await db.setting.deleteMany({ where: { key: baselineKey(name) } });
      if (!after) await noteStore.writeIn(transaction, noteOn(PolicyPauses, name, null));
    }
    await writeSetting(db, "policies", config.policies);
    transaction.announce("policies");
  });
}
