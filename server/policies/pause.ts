import { PolicyPauses } from "@/server/inventory/policy-pauses";
import { noteOn } from "@/server/model/notes";
import type { Policy, PolicyPause } from "@/server/model/policy";
import type { Ref } from "@/server/model/ref";
import type { Db } from "@/server/store/connection";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { actorOf, linkTo, type PolicyServices } from "./services";

export async function readPause(db: Db, { name }: Pick<Policy, "name">): Promise<PolicyPause | null> {
  return (await readNotes(db, PolicyPauses, [name])).get(name) ?? null;
}

/**
 * One that is paused already keeps its cause, but for a jump, which a resume would otherwise accept unseen. A pause
 * that no person asked for is told to one.
 */
export async function pauseIn(
  { audit, noteStore, outbox, config }: PolicyServices,
  transaction: Transaction,
  policy: Policy,
  { target, ...given }: Omit<PolicyPause, "at"> & { target?: Ref },
): Promise<PolicyPause> {
  const current = await readPause(transaction.db, policy);
  if (current && (given.cause !== "jump" || current.cause === "jump")) return current;
  const [{ name, hash }, { cause, by, place }] = [policy, given];
  const why = current ? `${given.why} It was paused already: ${current.why}` : given.why;
  const pause = { ...given, why, at: transaction.now };
  await noteStore.writeIn(transaction, noteOn(PolicyPauses, name, pause));
  const event = { who: by ?? actorOf(policy), action: "policy.pause", outcome: "succeeded", target } as const;
  const said = { summary: `Paused policy ${name}`, reason: why, policy: { name, hash }, after: { cause } };
  await audit.appendIn(transaction, { ...event, ...said }, place ?? null);
  transaction.announce("policies", "controls");
  if (cause === "person") return pause;
  const text = [
    why,
    "It does nothing, purges included, until an operator resumes it.",
    ...linkTo(policy, config.publicUrl),
  ];
  const message = { owner: null, about: `policy-pause:${name}`, subject: `Unberth has paused policy ${name}` };
  await outbox.enqueue(transaction, { ...message, text: text.join("\n") });
  return pause;
}
