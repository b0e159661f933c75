import type { Freely } from "@/server/findings/why/diagnose";
import { requireSearch, searchEvidence } from "@/server/holders/search/holders";
import { usageOf } from "@/server/holders/usage";
import type { Inventory } from "@/server/inventory/inventory";
import { MOST_NAMED } from "@/server/inventory/links";
import { unreadUseOf } from "@/server/inventory/unread-use";
import type { Evidence } from "@/server/model/finding";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { Claims } from "@/server/model/kubernetes/storage";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { describeHold, type Volume } from "@/server/model/volume";
import { count, listOf } from "@/server/model/words";
import { titleOf, type Standing } from "./standing";

const NO_VERDICT =
  "That does not make it an orphan. Before you delete it, see the dashboard or run unberth scan, which check every holder and how long it has been idle.";

/** A PV whose claim cannot be read looks unclaimed. */
function hasUnreadClaim({ claim, pv }: Volume, inventory: Inventory): boolean {
  const { namespace, name } = pv?.spec.claimRef ?? {};
  return Boolean(pv && !claim && name && inventory.probe(() => inventory.at(pv).get(Claims, name, namespace)).gaps[0]);
}

/** What uses or holds a claim or a PV. It has less to go on than the dashboard, so it never says "orphan". */
export function standingOfVolume(object: KubeObject, volume: Volume, inventory: Inventory, freely: Freely): Standing {
  const title = titleOf(object);
  const cluster = inventory.at(object);
  const usage = inventory.briefly(() => usageOf(volume, inventory));
  if (usage.state === "in-use") {
    const users = volume.users.filter(({ active }) => active).map(({ ref }) => ref);
    const [only] = users;
    const by = only && users.length === 1 ? describeRef(only) : `pods ${listOf(users.map(qualifiedName))}`;
    return { state: "in-use", sight: `${title} is in use by ${by}.`, evidence: [] };
  }
  const doubts = (usage.state === "unwanted" ? [] : usage.gaps).flatMap(({ doubt, reason, state }): Evidence[] =>
    doubt && state !== "forbidden" && state !== "out-of-scope" ? [{ text: reason, missing: true }] : [],
  );
  const holders = usage.state === "held" ? usage.holders : [];
  const rest = holders.length - MOST_NAMED;
  const holds: Evidence[] = [
    ...holders.slice(0, MOST_NAMED).map((holder) => ({ text: describeHold(holder), ref: holder.ref })),
    ...(rest > 0 ? [{ text: `It has ${count(rest, "more holder")}.` }] : []),
  ];
  if (unreadUseOf(volume, usage) || hasUnreadClaim(volume, inventory)) {
    const sight = `${title} may be in use: ${volume.claim ? "its namespace's pods" : "its PVC"} could not be read.`;
    return { state: "unknown", sight, evidence: holds };
  }
  if (holders.length > 0) {
    const sight = `No running pod uses ${title}, but it is held by ${listOf(holders.map((holder) => holder.title))}.`;
    return { state: "held", sight, evidence: holds };
  }
  // Only now is it worth reading the custom resources, any of which may name the claim.
  const { namespace, claim } = volume;
  if (namespace) freely(() => requireSearch(cluster, namespace, true));
  const isSearched = usage.state === "unwanted" || !usage.gaps.some(({ doubt }) => doubt);
  return {
    state: "unused",
    sight: `Nothing that was looked at uses or holds ${title}.`,
    evidence: [...doubts, ...(claim && isSearched ? searchEvidence(cluster, claim) : [])],
    nextStep: NO_VERDICT,
  };
}
