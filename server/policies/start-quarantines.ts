import { setTimeout as sleep } from "node:timers/promises";
import { OwnerQuestions, questionKeys, standingOf } from "@/server/inventory/owner-questions";
import { claimOf } from "@/server/inventory/volume-names";
import { log } from "@/server/log";
import { Fault, isFault, messageOf } from "@/server/model/fault";
import { sameJson } from "@/server/model/json";
import type { OwnerStanding } from "@/server/model/owner";
import type { Policy } from "@/server/model/policy";
import { refOf } from "@/server/model/ref";
import { SECOND } from "@/server/model/words";
import { quarantineUnderPolicy } from "@/server/runs/policy-runs";
import { RUNNABLE, type RunRow } from "@/server/runs/run-record";
import type { Db } from "@/server/store/connection";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { mayAct } from "./held-back";
import { recordActions, roomToday, type Action } from "./history";
import type { Candidate } from "./matcher";
import type { PolicyServices } from "./services";

const MOST_RUNS_AT_ONCE = 5;
/** Then the rest wait for the next look, which may find a jump or a restore. */
const LONGEST_TURN_MS = 10 * SECOND;
const ASK_AGAIN_MS = 250;

/** What the decision to quarantine a volume rested on. */
interface Seen {
  candidate: Candidate;
  standing: OwnerStanding;
  /** The time of the latest action of any policy that was known then. */
  lastSeenAt: number;
}

/** One that waits for approval takes no place, or a weekend would hold the policy up. */
async function hasFreeSlot(db: Db, { name }: Policy, besides?: RunRow): Promise<boolean> {
  const running = await db.run.findMany({ where: { ...RUNNABLE, playbook: "quarantine" }, select: { id: true } });
  const ids = running.flatMap(({ id }) => (id === besides?.id ? [] : id));
  return (await db.policyAction.count({ where: { policy: name, runId: { in: ids } } })) < MOST_RUNS_AT_ONCE;
}

/** From the database, since another replica may have acted, or a person, after this one looked. */
async function stillStands(
  services: PolicyServices,
  transaction: Transaction,
  policy: Policy,
  seen: Seen,
): Promise<boolean> {
  const [{ db }, { key, entry }] = [transaction, seen.candidate];
  const inventory = services.inventoryService.inventory();
  const notes = await readNotes(db, OwnerQuestions, questionKeys(entry.volume, inventory));
  const tried = { volumeKey: key, action: "quarantine", OR: [{ outcome: null }, { at: { gt: seen.lastSeenAt } }] };
  return (
    (await mayAct(services, db, policy)) &&
    (await roomToday(transaction, policy)) > 0 &&
    (await db.policyAction.count({ where: tried })) === 0 &&
    sameJson(
      standingOf(entry.volume, inventory, (uid) => notes.get(uid)),
      seen.standing,
    )
  );
}

async function start(services: PolicyServices, policy: Policy, seen: Seen): Promise<void> {
  const { runs, store, inventoryService } = services;
  const { candidate } = seen;
  const { volume } = candidate.entry;
  const details = {
    marked: refOf(volume.pv ?? volume.head),
    claimUid: volume.pv?.spec.claimRef?.uid ?? null,
    shownAs: claimOf(volume, inventoryService.inventory()) ?? refOf(volume.head),
    idleSince: candidate.state === "skipped" ? null : candidate.idleSince,
  };
  const overtaken = new Fault("conflict", "The policy may no longer do this.");
  try {
    await quarantineUnderPolicy(runs, policy, refOf(volume.head), async (transaction, run) => {
      if (!(await stillStands(services, transaction, policy, seen))) throw overtaken;
      if (!(await hasFreeSlot(transaction.db, policy, run))) throw overtaken;
      await recordActions(transaction, policy, "quarantine", [{ volume, details, runId: run.id }]);
    });
  } catch (error) {
    if (error === overtaken) return;
    if (!isFault(error)) log.error({ err: error, policy: policy.name }, "A policy could not start a quarantine");
    await store.write(async (transaction) => {
      if (!(await stillStands(services, transaction, policy, seen))) return;
      await transaction.db.policyAction.deleteMany({ where: { volumeKey: candidate.key, action: "refused" } });
      await recordActions(transaction, policy, "refused", [{ volume, details: { why: messageOf(error) } }]);
    });
  }
}

/** In the order given, a few at a time. `actions` are those that the candidates were found due by. */
export async function startQuarantines(
  services: PolicyServices,
  policy: Policy,
  due: readonly Candidate[],
  actions: readonly Action[],
  stopped: AbortSignal,
): Promise<void> {
  const { store, matcher, inventoryService } = services;
  const inventory = inventoryService.inventory();
  const all = due.map((candidate) => ({
    candidate,
    standing: standingOf(candidate.entry.volume, inventory),
    lastSeenAt: actions.at(-1)?.at ?? 0,
  }));
  const end = performance.now() + LONGEST_TURN_MS;
  const isOver = (): boolean => stopped.aborted || performance.now() > end;
  for (const seen of all) {
    while (!isOver() && !(await hasFreeSlot(store.db, policy))) await sleep(ASK_AGAIN_MS);
    if (isOver() || !(await mayAct(services, store.db, policy))) return;
    if (!matcher.trial(policy, seen.candidate).refusal) await start(services, policy, seen);
  }
}
