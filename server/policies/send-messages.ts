import type { AssessedVolume } from "@/server/findings/evaluate";
import { claimOf } from "@/server/inventory/volume-names";
import { addUnder } from "@/server/model/lists";
import type { Policy } from "@/server/model/policy";
import { askOwners } from "@/server/questions/ask";
import type { Transaction } from "@/server/store/store";
import { mayAct } from "./held-back";
import { actionOf, recordActions, roomToday, type Action } from "./history";
import { idleVolumesMessage } from "./idle-volumes-message";
import type { Candidate } from "./matcher";
import type { Turn } from "./next-step";
import { actorOf, type PolicyServices } from "./services";

type Send = (
  services: PolicyServices,
  transaction: Transaction,
  policy: Policy,
  recipient: string | null,
  turns: Turn[],
) => Promise<void>;

/** The findings cache goes by the grace period, and may not know yet what the policy does of the idle time. */
function asJudged(candidate: Candidate): AssessedVolume {
  const { entry } = candidate;
  if (candidate.state === "skipped" || entry.usage.state !== "unwanted") return entry;
  return {
    ...entry,
    usage: { ...entry.usage, idle: { ...entry.usage.idle, since: candidate.idleSince, known: true } },
  };
}

const ask: Send = async (services, transaction, policy, recipient, turns) => {
  const { noticeMs, purgeAfterMs, action } = policy;
  const volumes = turns.map(({ candidate }) => asJudged(candidate));
  const again = new Set(turns.flatMap((turn) => (turn.again ? turn.candidate.entry.volume.id : [])));
  const asking = { volumes, again, askedBy: actorOf(policy), answerWithinMs: noticeMs, policy };
  const { questions } = await askOwners(services, transaction, asking);
  const questionOf = new Map(questions.flatMap(({ id, volumeIds }) => volumeIds.map((volumeId) => [volumeId, id])));
  const asked = volumes.flatMap(({ volume }) => {
    const questionId = questionOf.get(volume.id);
    return questionId ? { volume, details: { recipient, questionId, noticeMs, purgeAfterMs } } : [];
  });
  if (asked.length > 0) await recordActions(transaction, policy, action === "notify" ? action : "ask", asked);
};

const tell: Send = async ({ outbox, audit, config, inventoryService }, transaction, policy, recipient, turns) => {
  const candidates = turns.map(({ candidate }) => candidate);
  const inventory = inventoryService.inventory();
  const listed = candidates.map((each) => ({
    ...each,
    ref: claimOf(each.entry.volume, inventory) ?? each.entry.volume.head,
  }));
  const message = idleVolumesMessage(policy, listed, transaction.now, config.publicUrl);
  await outbox.enqueue(transaction, { owner: recipient, about: `policy-notice:${policy.name}`, ...message });
  const told = candidates.map(({ entry: { volume } }) => ({ volume, details: { recipient } }));
  await recordActions(transaction, policy, "notify", told);
  await audit.appendIn(transaction, {
    who: actorOf(policy),
    action: "policy.notify",
    outcome: "succeeded",
    summary: `Queued a message to ${recipient ?? "the people who run Unberth"}: ${message.subject}`,
    policy: { name: policy.name, hash: policy.hash },
    after: { volumes: told.map(({ volume }) => volume.id) },
  });
};

/** One message for each recipient. `actions` are those that the turns were worked out from. */
export async function sendMessages(
  services: PolicyServices,
  policy: Policy,
  turns: readonly Turn[],
  actions: readonly Action[],
): Promise<void> {
  const lastSeenAt = actions.at(-1)?.at ?? 0;
  const byRecipient = new Map<string | null, Turn[]>();
  for (const turn of turns) if (turn.recipient !== undefined) addUnder(byRecipient, turn.recipient, turn);
  for (const [recipient, theirs] of byRecipient)
    await services.store.write(async (transaction) => {
      if (!(await mayAct(services, transaction.db, policy))) return;
      // Another replica may have sent this very message since the look.
      const where = { policy: policy.name, action: { in: ["ask", "notify"] }, at: { gt: lastSeenAt } };
      const later = await transaction.db.policyAction.findMany({ where });
      if (later.some((row) => actionOf(row).details.recipient === recipient)) return;
      const room = policy.action === "notify" ? await roomToday(transaction, policy) : Infinity;
      const send = policy.noticeMs > 0 && recipient !== null ? ask : tell;
      if (room > 0) await send(services, transaction, policy, recipient, theirs.slice(0, room));
    });
}
