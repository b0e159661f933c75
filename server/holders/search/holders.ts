import { sortUnread } from "@/server/inventory/decisions";
import type { Scope } from "@/server/inventory/inventory";
import { isNarrowed } from "@/server/inventory/scope";
import type { Gap } from "@/server/model/fact";
import type { Evidence } from "@/server/model/finding";
import { clusterRef } from "@/server/model/kubernetes/cluster";
import {
  ClaimSearches,
  DEFINITIONS,
  type ClaimReference,
  type ClaimSearch,
  type UnreadKind,
} from "@/server/model/kubernetes/search";
import type { Claim } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import { refKey } from "@/server/model/ref";
import type { Holder } from "@/server/model/volume";
import { count, listOf } from "@/server/model/words";
import { heldBy } from "../holder-source";
import { referencesTo } from "./matching";

function searchOf(cluster: Scope, namespace: string): ClaimSearch | undefined {
  return cluster.list(ClaimSearches, namespace)[0];
}

function gapFor(source: string, unread: readonly UnreadKind[]): Gap {
  const resources = listOf(unread.map(({ resource }) => resource));
  const failure = unread.find(({ forbidden }) => !forbidden);
  const canSettle = unread.every(({ resource }) => resource !== DEFINITIONS);
  return {
    source,
    kind: ClaimSearches.plural,
    state: failure ? "failed" : "forbidden",
    doubt: canSettle ? `${resources} could name it, and could not be read` : "no custom resource could be searched",
    reason: `Not searched: ${resources}. ${failure?.reason ?? "Unberth may not list them."}`,
    fix: failure ? undefined : "The Sources page has the RBAC rules that allow it.",
    remedy: canSettle
      ? { playbook: "settle-kind", target: clusterRef(source), title: "Say that they hold no PVCs…" }
      : undefined,
  };
}

/** Someone with rights in a namespace alone is refused most kinds, and that is no fault. Each is a gap of its own. */
function gapsFor(cluster: Scope, unread: readonly UnreadKind[]): Gap[] {
  const { source } = cluster;
  const unseen = isNarrowed(cluster) ? unread.filter(({ forbidden }) => forbidden) : [];
  const faults = unread.filter((kind) => !unseen.includes(kind));
  return [
    ...unseen.map(({ resource }): Gap => {
      const kind = resource === DEFINITIONS ? "unknown kinds of custom resource" : resource;
      return { source, kind, state: "out-of-scope", reason: "Unberth may not list them." };
    }),
    ...(faults.length > 0 ? [gapFor(source, faults)] : []),
  ];
}

function reasonFor(reference: ClaimReference): string {
  if ("name" in reference) return `It names this PVC at ${reference.path}.`;
  if ("set" in reference) return `Its PVC template at ${reference.path} gives this name to one of its replicas.`;
  return `It names PVCs like ${reference.pattern.join("*")} at ${reference.path}.`;
}

/** A namespace's search. `isCandidate` says that nothing else holds the volume, so that its verdict rests on this. */
export function requireSearch(cluster: Scope, namespace: string, isCandidate: boolean): ClaimSearch | undefined {
  const { inventory, source } = cluster;
  const search = searchOf(cluster, namespace);
  inventory.noteSearch({ source, namespace, isCandidate, isDone: search !== undefined });
  const reason = `Those of namespace ${namespace} have not been searched yet.`;
  if (!search && inventory.source(source)?.live)
    inventory.addGap({ source, kind: ClaimSearches.plural, state: "syncing", reason });
  return search;
}

/** The custom resources that name a claim. */
export function searchHolders({ namespace = "", name }: Claim, cluster: Scope, isCandidate: boolean): Holder[] {
  const { inventory, source } = cluster;
  const search = requireSearch(cluster, namespace, isCandidate);
  if (!search) return [];
  const { open } = sortUnread(search.unread, source, inventory);
  for (const gap of gapsFor(cluster, open)) inventory.addGap(gap);
  // Of several places in one object, the first is shown.
  const references = uniqueBy(referencesTo(search, name).toReversed(), ({ holder }) => refKey(holder));
  return references.toReversed().map((reference) => heldBy(reference.holder, reasonFor(reference)));
}

/** Whether this gap is only a search that has not been made yet. */
export function isSearchToCome({ kind, state }: Gap): boolean {
  return kind === ClaimSearches.plural && state === "syncing";
}

/** What was searched for a claim, and what was not. */
export function searchEvidence(cluster: Scope, { namespace = "", name }: Claim): Evidence[] {
  const { inventory, source } = cluster;
  const search = inventory.optional(() => searchOf(cluster, namespace));
  if (!search) return [];
  const { searched, skipped, unread } = search;
  const live = inventory.source(source)?.live;
  const kinds = listOf([...new Set(searched.map(({ kind }) => kind))], 6);
  const settled = sortUnread(unread, source, inventory).settled.map(({ resource }) => resource);
  const found =
    searched.length > 0
      ? `No custom resource names PVC ${name}. Searched ${count(searched.length, "kind")} in namespace ${namespace} and at cluster scope: ${kinds}.`
      : live
        ? "There was no kind of custom resource to search."
        : "The export has no custom resource to search.";
  const left = [
    ...(skipped > 0 ? [`${count(skipped, "kind")} whose schema has no field for a PVC`] : []),
    ...(settled.length > 0 ? [`${listOf(settled)} (unreadable, and on record as holding no PVCs)`] : []),
    ...(live ? ["aggregated APIs"] : ["kinds that the export left out"]),
    "custom resources of other namespaces",
    "ConfigMaps and Secrets",
  ];
  return [{ text: found }, { text: `Not searched: ${left.join("; ")}.`, missing: true }];
}
