import { PolicyPauses } from "@/server/inventory/policy-pauses";
import { noteOn } from "@/server/model/notes";
import type { Policy } from "@/server/model/policy";
import { acceptMatches } from "./baseline";
import { lookAt, TO_ACT } from "./look";
import { readPause } from "./pause";
import { followQuarantines } from "./restores";
import type { PolicyServices } from "./services";

/** Accepts all that has happened so far, so that the same jump or restore does not pause it again. */
export async function resume(services: PolicyServices, policy: Policy, who: string, reason: string): Promise<void> {
  const { store, noteStore, audit, outbox } = services;
  if (!(await readPause(store.db, policy))) return;
  await followQuarantines(services);
  const look = await lookAt(services, policy, { ...TO_ACT, patienceMs: 0 });
  await store.write(async (transaction) => {
    const pause = await readPause(transaction.db, policy);
    if (!pause) return;
    const { name, hash, mode } = policy;
    if (mode === "enforce") await acceptMatches(services, transaction, policy, look);
    await noteStore.writeIn(transaction, noteOn(PolicyPauses, name, null));
    await outbox.withdraw(transaction, `policy-pause:${name}`);
    const matches = look.candidates.filter(({ state }) => state === "match" || state === "unconfirmed").length;
    const event = { who, action: "policy.resume", outcome: "succeeded", summary: `Resumed policy ${name}` } as const;
    const after = { pausedFor: pause.cause, matches };
    await audit.appendIn(transaction, { ...event, reason, policy: { name, hash }, after });
    transaction.announce("policies", "controls");
  });
}
