import type { VolumeEntry } from "@/server/findings/cache";
import { volumeOfRef } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { lastSeenKey } from "@/server/inventory/last-seen";
import { PurgeOrders, quarantineOf } from "@/server/inventory/quarantine";
import { claimOf } from "@/server/inventory/volume-names";
import type { Policy } from "@/server/model/policy";
import { hasRoleEverywhere, type Principal } from "@/server/model/principal";
import { refOf } from "@/server/model/ref";
import { describeHold } from "@/server/model/volume";
import { sentences } from "@/server/model/words";
import { clusterOfVolume, knownCluster } from "@/server/views/cluster-of";
import type { Narrowing } from "@/server/views/narrowing";
import { Viewer } from "@/server/views/viewer";
import type { ScheduledTurn } from "./due";
import type { Action } from "./history";
import { lookAt, TO_SHOW, turnsOf } from "./look";
import type { PolicyList, PolicyRow } from "./policy-view";
import type { PolicyServices } from "./services";

/** A row's words are worked out only for the page that shows it. */
export interface Listed {
  entry: VolumeEntry;
  next: PolicyRow["next"];
  due: boolean;
  isMatch: boolean;
  row(): PolicyRow;
}

interface Reader {
  viewer: Viewer;
  inventory: Inventory;
  /** What a planner or a run said may name any namespace. */
  seesDetails: boolean;
}

function describe(
  entry: VolumeEntry,
  { inventory, viewer }: Reader,
): Pick<PolicyRow, "volumeId" | "ref" | "cluster" | "owner" | "bytes" | "monthlyCost"> {
  const { volume, owner, monthlyCost } = entry;
  const ref = claimOf(volume, inventory) ?? refOf(volume.head);
  const cluster = knownCluster(clusterOfVolume(volume, viewer.inventoryService), viewer);
  return { volumeId: volume.id, ref, cluster, owner: owner?.name ?? null, bytes: volume.bytes, monthlyCost };
}

/** From the viewer's own copy, which leaves out what they may not see. */
function causeIn({ volume, usage, findings }: VolumeEntry): string | undefined {
  if (quarantineOf(volume)) return undefined;
  const holder = usage.state === "held" ? usage.holders[0] : undefined;
  return findings.find(({ verdict }) => verdict !== "orphan")?.summary ?? (holder && describeHold(holder));
}

function listedTurn(services: PolicyServices, policy: Policy, turn: ScheduledTurn, reader: Reader): Listed[] {
  const { candidate, next, at, due, questionId, runId } = turn;
  const { volume } = candidate.entry;
  if (!reader.viewer.sees({ source: volume.head.source, namespace: volume.namespace })) return [];
  const row = (): PolicyRow => {
    const seen = reader.viewer.volume(volume.id);
    const cause = seen && next === "skip" ? causeIn(seen) : undefined;
    const why = sentences(turn.why ?? undefined, cause ?? ((reader.seesDetails && turn.detail) || undefined)) || null;
    const { usage } = candidate.entry;
    const knownSince = usage.state !== "in-use" && usage.idle.known ? usage.idle.since : null;
    const idleSince = candidate.state === "skipped" ? knownSince : candidate.idleSince;
    const purges = next === "quarantine" && policy.purgeAfterMs !== null;
    const safetyCopy = purges ? services.matcher.knownTrial(policy, candidate)?.safetyCopy : undefined;
    return { ...describe(seen ?? candidate.entry, reader), idleSince, next, at, why, safetyCopy, questionId, runId };
  };
  const isMatch = candidate.state === "match" || candidate.state === "unconfirmed";
  return [{ entry: candidate.entry, next, due, isMatch, row }];
}

function listedInBin(policy: Policy, { details, runId }: Action, reader: Reader): (Listed & { until: number })[] {
  const { inventory, viewer, seesDetails } = reader;
  const id = details.marked && volumeOfRef(details.marked, inventory)?.id;
  const entry = id ? viewer.volume(id) : undefined;
  const quarantine = entry && quarantineOf(entry.volume);
  if (!entry || !quarantine) return [];
  const recalled = inventory.recall(PurgeOrders, quarantine.marked.uid);
  const order = recalled?.until === quarantine.until ? recalled : undefined;
  const pending = order?.policy?.name === policy.name && !order.stopped ? order : undefined;
  const detail = (seesDetails && (order?.stopped ?? order?.waiting?.detail)) || undefined;
  const why = pending
    ? pending.waiting?.why
    : order?.stopped
      ? "Its purge was called off, and is left to a person."
      : order
        ? "A person has ordered its purge."
        : "It stays until a person restores or deletes it.";
  const next = pending ? "purge" : "skip";
  const row = (): PolicyRow => ({
    ...describe(entry, reader),
    idleSince: details.idleSince ?? null,
    next,
    at: pending?.until ?? null,
    why: sentences(why, detail) || null,
    safetyCopy: pending?.safetyCopy,
    runId: pending?.runId ?? runId ?? undefined,
  });
  const until = pending?.until ?? Number.MAX_SAFE_INTEGER;
  return [{ entry, next, due: until <= inventory.now && !pending?.runId, isMatch: false, row, until }];
}

/** A policy's volumes as one principal may see them, soonest first, and the actions that they were worked out from. */
export async function listsOf(
  services: PolicyServices,
  policy: Policy,
  principal: Principal,
): Promise<Record<PolicyList, Listed[]> & { actions: readonly Action[] }> {
  const { inventoryService } = services;
  const look = await lookAt(services, policy, TO_SHOW);
  const reader = {
    viewer: new Viewer(inventoryService, principal),
    inventory: inventoryService.inventory(),
    seesDetails: hasRoleEverywhere(principal, "viewer"),
  };
  const quarantined = look.actions
    .flatMap((each) =>
      each.policy === policy.name && each.outcome === "quarantined" ? listedInBin(policy, each, reader) : [],
    )
    .sort((a, b) => a.until - b.until);
  const inBin = new Set(quarantined.map(({ entry }) => lastSeenKey(entry.volume)));
  const others = turnsOf(services, policy, look, TO_SHOW).flatMap((turn) =>
    inBin.has(turn.candidate.key) ? [] : listedTurn(services, policy, turn, reader),
  );
  const [planned, skipped] = [
    others.filter(({ next }) => next !== "skip"),
    others.filter(({ next }) => next === "skip"),
  ];
  return { planned, skipped, quarantined, actions: look.actions };
}

export function listedUnder(only: Narrowing | undefined, list: Listed[]): Listed[] {
  return only ? list.filter(({ entry }) => only.hasVolume(entry.volume)) : list;
}
