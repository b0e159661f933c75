import type { Policy } from "@/server/model/policy";
import { describeFreeze, readFreeze } from "@/server/runs/freeze";
import { areInForce, isPolicyPaused } from "@/server/runs/policies-in-force";
import type { Db } from "@/server/store/connection";
import type { PolicyServices } from "./services";

/** What stops all of a policy's work just now, other than its own pause. */
export async function heldBack(services: PolicyServices, db: Db): Promise<string | null> {
  if (services.readOnly) return "This server is read-only.";
  const freeze = await readFreeze(db);
  if (freeze.frozen) return describeFreeze(freeze);
  return (await areInForce(db, services.config.policies))
    ? null
    : "Another replica has started with other policies in its config. Restart this one.";
}

/** Asked again in the transaction that acts. */
export async function mayAct(services: PolicyServices, db: Db, policy: Policy): Promise<boolean> {
  return policy.mode === "enforce" && !(await isPolicyPaused(db, policy)) && !(await heldBack(services, db));
}
