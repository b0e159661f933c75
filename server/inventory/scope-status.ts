import { shortfallOf, type Kind } from "@/server/model/fact";
import { Namespaces, Nodes } from "@/server/model/kubernetes/cluster";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import { Attachments, Claims, PersistentVolumes, StorageClasses } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import { describeNamespaces } from "@/server/model/namespace-scope";
import type { ScopeStatus, SourceInfo, SourceStatus } from "@/server/model/source";
import { capitalize, listOf, sentences } from "@/server/model/words";
import type { Inventory } from "./inventory";
import { isNarrowed } from "./scope";
import type { KindState } from "./source-status";

/** The cluster-scoped kinds that a person would miss. */
const MISSED = new Map<Kind, string>([
  [PersistentVolumes, "PVs"],
  [Nodes, "nodes"],
  [StorageClasses, "StorageClasses"],
  [Attachments, "VolumeAttachments"],
]);

function stateOfKind(holdings: readonly KindState[], { id }: Kind): KindState | undefined {
  return holdings.find(({ kind }) => kind.id === id);
}

function isMissing(namespace: string, { live }: SourceInfo, holdings: readonly KindState[]): boolean {
  const all = stateOfKind(holdings, Namespaces);
  if (!all || all.table.get(undefined, namespace)) return false;
  if (live) return shortfallOf(all.coverage, namespace) === null;
  return !holdings.some(
    ({ kind, table }) =>
      kind.namespaced && kind.id !== ClaimSearches.id && table.all().some((fact) => fact.namespace === namespace),
  );
}

/** With either kind there is something to judge, and the lack of the other is told as for any kind. */
function isRefused(namespace: string, holdings: readonly KindState[]): boolean {
  return [Claims, Pods].every((kind) => {
    const coverage = stateOfKind(holdings, kind)?.coverage;
    const short = coverage && shortfallOf(coverage, namespace);
    return short?.state === "forbidden" && short.verb !== "watch";
  });
}

function summaryOf(read: readonly string[], { fellBack }: SourceInfo, holdings: readonly KindState[]): string {
  if (read.length === 0) return "";
  const unseen = [...MISSED].flatMap(([kind, name]) =>
    stateOfKind(holdings, kind)?.coverage.state === "out-of-scope" ? name : [],
  );
  const why = fellBack ? ", since these credentials may not list the whole cluster" : "";
  return sentences(
    `Only ${describeNamespaces(read)} ${read.length === 1 ? "is" : "are"} read${why}.`,
    unseen.length > 0 ? `${capitalize(listOf(unseen))} are out of sight.` : undefined,
    fellBack ? "Name your namespaces with -n to read others." : undefined,
  );
}

function refusalOf(refused: readonly string[], { fellBack }: SourceInfo): string {
  const where = describeNamespaces(refused);
  return fellBack
    ? `These credentials may not list PVCs in the whole cluster, or in ${where}. Name a namespace that you have rights in with -n.`
    : `These credentials may not list PVCs in ${where}. Check the name, or ask for the role "view" there.`;
}

function absenceOf(missing: readonly string[], { live }: SourceInfo): string {
  const which = describeNamespaces(missing);
  if (!live) return `The export has nothing in ${which}. Check the name.`;
  return `${capitalize(which)} ${missing.length === 1 ? "does" : "do"} not exist. Check the name.`;
}

export function scopeStatusOf(info: SourceInfo, holdings: readonly KindState[]): ScopeStatus | undefined {
  const { namespaces } = info;
  if (!namespaces) return undefined;
  const missing = namespaces.filter((namespace) => isMissing(namespace, info, holdings));
  const there = namespaces.filter((namespace) => !missing.includes(namespace));
  const refused = there.filter((namespace) => info.live && isRefused(namespace, holdings));
  const read = there.filter((namespace) => !refused.includes(namespace));
  const problems = [
    ...(refused.length > 0 ? [refusalOf(refused, info)] : []),
    ...(missing.length > 0 ? [absenceOf(missing, info)] : []),
  ];
  return { read, refused, missing, summary: summaryOf(read, info, holdings), problems };
}

/** A cloud that is connected and lists few disks, or none, must not look empty. */
export function withDisksLeftOut(status: SourceStatus, inventory: Inventory): SourceStatus {
  const [{ scope }, where] = [status, { source: status.id }];
  if (!scope || inventory.peers(where, "cloud").length === 0 || !inventory.peers(where, "kubernetes").every(isNarrowed))
    return status;
  const summary = sentences(
    scope.summary,
    "Cloud disks are left out unless they can be traced to a namespace that is read.",
  );
  return { ...status, scope: { ...scope, summary } };
}
