import { isInUse } from "@/server/holders/usage";
import { volumeOf } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { quarantineOf } from "@/server/inventory/quarantine";
import { volumesNamedBy } from "@/server/inventory/volume-names";
import { log } from "@/server/log";
import { messageOf } from "@/server/model/fault";
import type { PlaybookId } from "@/server/model/playbook-id";
import { describeRef, refKey, type Ref } from "@/server/model/ref";
import { DAY } from "@/server/model/words";
import { actionOf, readActions, type Action, type Outcome } from "./history";
import { pauseIn } from "./pause";
import type { PolicyServices } from "./services";

const RESTORE_COPY: PlaybookId = "restore-copy";

/** Goes by the objects, so that a restore with kubectl counts as one in Unberth does. */
export function fateOf({ details: { marked, claimUid = null } }: Action, inventory: Inventory): Outcome {
  const fact = marked && inventory.resolve(marked);
  if (!fact) return "gone";
  // A disk heads no volume once a PV names it.
  const volume = volumeOf(fact, inventory);
  if (!volume || isInUse(volume)) return "restored";
  const isUntouched = quarantineOf(volume) && (volume.pv?.spec.claimRef?.uid ?? null) === claimUid;
  if (isUntouched) return "quarantined";
  return !volume.claim && (volume.pv?.deletedAt ?? null) !== null ? "gone" : "restored";
}

/** A watch or a poll may not have shown the quarantine yet, so only the live system can tell of a restore. */
async function provenFate({ inventoryService }: PolicyServices, action: Action): Promise<Outcome> {
  const inventory = inventoryService.inventory(action.source);
  if (!inventory.source(action.source)?.live) return "quarantined";
  const cached = inventory.probe(() => fateOf(action, inventory));
  if (cached.value === "quarantined") return cached.value;
  if (cached.value === "gone") return cached.gaps.length === 0 ? "gone" : "quarantined";
  try {
    return await inventoryService
      .look((live) => fateOf(action, live), undefined, action.source)
      .then(({ value, gaps }) => (gaps.length === 0 ? value : "quarantined"));
  } catch (error) {
    log.warn({ reason: messageOf(error) }, "Could not check whether a quarantined volume was restored");
    return "quarantined";
  }
}

/** The purged volumes that someone has lately brought back from a safety copy. */
async function restoredFromCopies({ store: { db }, inventoryService }: PolicyServices): Promise<Action[]> {
  const where = { playbook: RESTORE_COPY, status: "succeeded", startedAt: { gt: Date.now() - DAY } };
  const copies = (await db.run.findMany({ where, select: { target: true } })).map(
    (run) => JSON.parse(run.target) as Ref,
  );
  if (copies.length === 0) return [];
  // A cloud's copy names its PV and disk. A VolumeSnapshot names only a claim, so it goes by the run that took it.
  const links = new Set(volumesNamedBy(copies, inventoryService.inventory()).flatMap((each) => each.links.map(refKey)));
  const created = { action: "act.create", targetKey: { in: copies.map(refKey) } };
  const takenBy = new Set(
    (await db.auditEntry.findMany({ where: created, select: { runId: true } })).map(({ runId }) => runId),
  );
  const purged = (await db.policyAction.findMany({ where: { outcome: "gone" } })).map(actionOf);
  return purged.filter(({ runId, details: { marked } }) => takenBy.has(runId) || (marked && links.has(refKey(marked))));
}

function recordRestore(
  services: PolicyServices,
  { id, policy: name, source, namespace, details }: Action,
): Promise<void> {
  const policy = services.config.policies.find((each) => each.name === name && each.mode === "enforce");
  return services.store.write(async (transaction) => {
    const where = { id, OR: [{ outcome: null }, { outcome: { not: "restored" } }] };
    const data = { outcome: "restored", outcomeAt: transaction.now };
    const { count } = await transaction.db.policyAction.updateMany({ where, data });
    transaction.announce("policies");
    const target = details.shownAs;
    if (count === 0 || !policy || !target) return;
    const why = `Someone restored ${describeRef(target)}, which this policy had quarantined. Check that it takes nothing else that is still wanted.`;
    await pauseIn(services, transaction, policy, { cause: "restored", why, target, place: { source, namespace } });
  });
}

/** Records what has become of the volumes that policies quarantined. A restore pauses the policy. */
export async function followQuarantines(services: PolicyServices): Promise<void> {
  const { store } = services;
  const unrecorded = await store.db.policyAction.findMany({
    where: { action: "quarantine", outcome: null },
    select: { id: true },
  });
  const isUnrecorded = new Set(unrecorded.map(({ id }) => id));
  for (const action of await readActions(store.db, Date.now())) {
    const outcome = action.outcome === "quarantined" ? await provenFate(services, action) : action.outcome;
    if (outcome === null || (outcome === action.outcome && !isUnrecorded.has(action.id))) continue;
    if (outcome === "restored") await recordRestore(services, action);
    else
      await store.write(({ db, now }) =>
        db.policyAction.updateMany({
          where: { id: action.id, OR: [{ outcome: null }, { outcome: "quarantined" }] },
          data: { outcome, outcomeAt: outcome === "gone" ? now : action.outcomeAt },
        }),
      );
  }
  for (const action of await restoredFromCopies(services)) await recordRestore(services, action);
}
