import type { Policy } from "@/server/model/policy";
import { describeFreeze, readFreeze } from "@/server/runs/freeze";
import { isInForce, isPolicyPaused } from "@/server/runs/policies-in-force";
import type { Db } from "@/server/store/connection";
import type { PolicyServices } from "./services";

/** What stops all of a policy's work just now, other than its own pause. */
export async function heldBack({ readOnly }: PolicyServices, db: Db, policy: Policy): Promise<string | null> {
  if (readOnly) return "This server is read-only.";
  const freeze = await readFreeze(db);
  if (freeze.frozen) return describeFreeze(freeze);
  return (await isInForce(db, policy))
    ? null
    : "Another replica has started with a config in which this policy is changed or gone. Restart this one.";
}

/** Asked again in the transaction that acts. */
export async function mayAct(services: PolicyServices, db: Db, policy: Policy): Promise<boolean> {
  return policy.mode === "enforce" && !(await isPolicyPaused(db, policy)) && !(await heldBack(services, db, policy));
}
