import { isInUse } from "@/server/holders/usage";
import { volumeOf } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { quarantineOf } from "@/server/inventory/quarantine";
import { log } from "@/server/log";
import { messageOf } from "@/server/model/fault";
import type { PlaybookId } from "@/server/model/playbook-id";
import { describeRef, refKey } from "@/server/model/ref";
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
async function restoredFromCopies({ store, runs }: PolicyServices): Promise<Action[]> {
  const where = { playbook: RESTORE_COPY, status: "succeeded", startedAt: { gt: Date.now() - DAY } };
  const links = new Set<string>();
  for (const { planId } of await store.db.run.findMany({ where, select: { planId: true } })) {
    const stored = await runs.services.plans.get(planId).catch(() => null);
    for (const link of stored?.plan.volumes?.flatMap((volume) => volume.links) ?? []) links.add(refKey(link));
  }
  if (links.size === 0) return [];
  const purged = (
    await store.db.policyAction.findMany({ where: { outcome: { in: ["gone", "restored"] } }, orderBy: { at: "asc" } })
  ).map(actionOf);
  // A VolumeSnapshot names only the claim, and an earlier claim may have had that name too.
  const named = purged.flatMap((action) =>
    [action.details.marked, action.details.shownAs].flatMap((ref) =>
      ref && links.has(refKey(ref)) ? [[refKey(ref), action] as const] : [],
    ),
  );
  return [...new Map(named).values()].filter(({ outcome }) => outcome === "gone");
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
