import { log } from "@/server/log";
import type { Policy } from "@/server/model/policy";
import { areInForce } from "@/server/runs/policies-in-force";
import { writeSetting } from "@/server/store/settings";
import { watchForJump } from "./baseline";
import { mayAct } from "./held-back";
import { lookAt, TO_ACT, turnsOf } from "./look";
import { unconfirmed } from "./matcher";
import { followQuarantines } from "./restores";
import { sendMessages } from "./send-messages";
import type { PolicyServices } from "./services";
import { startQuarantines } from "./start-quarantines";

export const LAST_LOOK = "policies.last-look";

async function enforce(services: PolicyServices, policy: Policy, stopped: AbortSignal): Promise<void> {
  const { db } = services.store;
  if (!(await areInForce(db, services.config.policies))) return;
  const look = await lookAt(services, policy, TO_ACT);
  // Counting goes on while it is held back, or a freeze would end in a jump.
  const fresh = await watchForJump(services, policy, look);
  if (!(await mayAct(services, db, policy))) return;

  // A look may fall in the middle of a jump, so what it is the first to count waits for the next.
  const candidates = look.candidates.map((each) => (fresh.has(each.key) ? unconfirmed(each) : each));
  const due = turnsOf(services, policy, { ...look, candidates }, TO_ACT).filter((turn) => turn.due);
  const toQuarantine = due.flatMap(({ next, candidate }) => (next === "quarantine" ? candidate : []));
  await Promise.all([
    startQuarantines(services, policy, toQuarantine, look.actions, stopped),
    sendMessages(services, policy, due, look.actions),
  ]);
}

/** One look for due work. It is safe to run on two replicas at once. */
export async function applyPolicies(services: PolicyServices, stopped = new AbortController().signal): Promise<void> {
  const { config, store, noteStore, readOnly } = services;
  if (readOnly) return;
  await noteStore.refresh();
  await followQuarantines(services);
  await Promise.all(
    config.policies
      .filter(({ mode }) => mode === "enforce")
      .map((policy) =>
        enforce(services, policy, stopped).catch((error: unknown) => {
          if (!stopped.aborted) log.error({ err: error, policy: policy.name }, "A policy could not be applied");
        }),
      ),
  );
  await store.write(({ db, now }) => writeSetting(db, LAST_LOOK, now));
}
