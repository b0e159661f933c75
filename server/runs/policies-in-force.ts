import { PolicyPauses } from "@/server/inventory/policy-pauses";
import { Fault } from "@/server/model/fault";
import { sameJson } from "@/server/model/json";
import type { Policy } from "@/server/model/policy";
import type { Db } from "@/server/store/connection";
import { readNotes } from "@/server/store/note-store";
import { readSetting, writeSetting } from "@/server/store/settings";
import type { Services } from "./services";

const IN_FORCE = "policies.in-force";

/** In the order of the file, since a policy shields its volumes from those below it. */
function hashesOf(policies: readonly Policy[]): string[] {
  return policies.map(({ hash }) => hash);
}

/** The replica that started last has the config that counts. One that is being replaced acts on no other text. */
export async function putInForce(db: Db, policies: readonly Policy[]): Promise<void> {
  if (!(await areInForce(db, policies))) await writeSetting(db, IN_FORCE, hashesOf(policies));
}

export async function areInForce(db: Db, policies: readonly Policy[]): Promise<boolean> {
  return sameJson((await readSetting<string[]>(db, IN_FORCE)) ?? [], hashesOf(policies));
}

export async function isPolicyPaused(db: Db, { name }: Pick<Policy, "name">): Promise<boolean> {
  return (await readNotes(db, PolicyPauses, [name])).has(name);
}

/** For the transaction that creates a run. */
export async function requireMayAct({ policies }: Services, db: Db, policy: Policy): Promise<void> {
  if (policy.mode !== "enforce") throw new Fault("forbidden", `Policy ${policy.name} is in preview.`);
  if (!(await areInForce(db, policies)))
    throw new Fault("blocked", "A replica has started since this one, with other policies.");
  if (await isPolicyPaused(db, policy)) throw new Fault("blocked", `Policy ${policy.name} is paused.`);
}
