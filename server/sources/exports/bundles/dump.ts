import { isRecord } from "@/server/model/json";
import { Nodes, Warnings } from "@/server/model/kubernetes/cluster";
import {
  DaemonSets,
  Deployments,
  Pods,
  ReplicaSets,
  ReplicationControllers,
} from "@/server/model/kubernetes/workloads";
import { namespaceOf } from "../kubernetes/collect";
import { kubectlExport } from "../kubernetes/format";
import type { Member } from "../read-input";
import { joined, type Reading } from "../reading";
import type { DocumentPart, FileContent, Part } from "../splitter";
import { DAMAGED, type Bundle, type Scope } from "./bundle";

/**
 * The lists of `kubectl cluster-info dump`, in its order: the nodes, and then the rest for each namespace.
 * See pkg/cmd/clusterinfo/clusterinfo_dump.go in kubernetes/kubectl.
 */
const LISTS = [
  { file: "nodes", ...Nodes },
  { file: "events", ...Warnings },
  { file: "replication-controllers", ...ReplicationControllers },
  { file: "services", id: "Service", kind: "Service" },
  { file: "daemonsets", ...DaemonSets },
  { file: "deployments", ...Deployments },
  { file: "replicasets", ...ReplicaSets },
  { file: "pods", ...Pods },
];
const PATH = /^(.*?)\/?([^/]*)\/([a-z-]+)\.(?:json|yaml)$/;

interface DumpedList {
  part: DocumentPart;
  /** Its place in `LISTS`. */
  at: number;
  namespaces: Set<string | undefined>;
}

function dumpedList(part: Part | undefined): DumpedList | undefined {
  if (!part || !("document" in part) || !isRecord(part.document)) return undefined;
  const { kind, items } = part.document;
  const at = LISTS.findIndex((list) => `${list.kind}List` === kind);
  if (at < 0 || !(items === null || Array.isArray(items))) return undefined;
  return { part, at, namespaces: new Set((items ?? []).map((item: unknown) => namespaceOf(item))) };
}

function scopeOf(at: number, namespace: string | undefined): Scope {
  return { kind: LISTS[at]?.id ?? "", namespace: at === 0 ? undefined : namespace };
}

function bundleOf(lists: Scope[], failures: Bundle["failures"] = []): Bundle {
  return { title: "a cluster-info dump", lists, failures, unserved: [] };
}

function fileOf({ name, noise }: FileContent, lists: readonly DumpedList[]): Reading["files"][number] {
  const documents = lists.map(({ part }) => part.document);
  return { format: kubectlExport, file: { name, syntax: "json", documents, text: "", noise, bundled: true } };
}

/** On standard output an empty list does not say whose it is, but the others of its round may. */
function scopesOfRound(round: readonly DumpedList[]): Scope[] {
  const namespaces = new Set(round.flatMap(({ at, namespaces }) => (at === 0 ? [] : [...namespaces])));
  const [namespace] = namespaces.size === 1 ? namespaces : [];
  return round.flatMap(({ at }) => (at === 0 || namespace ? scopeOf(at, namespace) : []));
}

/** The dump in a file that took standard output, and the parts that are left. */
export function dumpInFile(content: FileContent): { dump: Partial<Reading>; rest: Part[] } {
  const lists = content.parts.flatMap((part) => dumpedList(part) ?? []);
  const inOrder = lists.some(({ at }, n) => at <= 1 && lists[n + 1]?.at === at + 1);
  if (lists.length === 0 || !(inOrder || content.parts.some(({ type }) => type === "logs")))
    return { dump: {}, rest: content.parts };
  const rounds: DumpedList[][] = [];
  for (const [n, list] of lists.entries()) {
    if (lists[n - 1]?.at === list.at - 1) rounds.at(-1)?.push(list);
    else rounds.push([list]);
  }
  const taken = new Set<Part>(lists.map(({ part }) => part));
  return {
    dump: { files: [fileOf(content, lists)], bundles: [bundleOf(rounds.flatMap(scopesOfRound))] },
    rest: content.parts.filter((part) => !taken.has(part)),
  };
}

/** A file that has the name of one of the lists. `list` is set if it holds that list and nothing else. */
function candidate(member: Member): { root: string; scope: Scope; list?: DumpedList } | undefined {
  const [, above = "", folder = "", file] = PATH.exec(member.name) ?? [];
  const at = LISTS.findIndex((list) => list.file === file);
  if (at < 0) return undefined;
  const parts = member.state === "read" ? member.content.parts : [];
  const list = parts.length === 1 ? dumpedList(parts[0]) : undefined;
  const scope = scopeOf(at, folder);
  const fits = list?.at === at && [...list.namespaces].every((namespace) => namespace === scope.namespace);
  return { root: at === 0 ? member.name.replace(/\/[^/]*$/, "") : above, scope, list: fits ? list : undefined };
}

/** The dumps that `--output-directory` wrote, and the files that are left. */
export function dumpsInFolder(members: readonly Member[]): { reading: Partial<Reading>; rest: Member[] } {
  const found = members.map((member) => ({ member, ...candidate(member) }));
  const roots = new Set(found.flatMap(({ root, list }) => (list ? root : [])));
  if (roots.size === 0) return { reading: {}, rest: [...members] };
  const [bundle, rest] = [bundleOf([]), [] as Member[]];
  const reading = joined([{ bundles: [bundle] }]);
  for (const { member, root, scope, list } of found) {
    const isBroken = member.state === "damaged" || (member.state === "read" && member.content.parts.length === 0);
    if (scope && list && member.state === "read") {
      bundle.lists.push(scope);
      reading.files.push({ ...fileOf(member.content, [list]), savedAt: member.savedAt });
    } else if (scope && roots.has(root) && isBroken) {
      const reason = member.state === "damaged" ? member.fault.message : `${member.name} is empty.`;
      bundle.failures.push({ ...scope, reason });
      reading.skipped.push({ name: member.name, reason: DAMAGED });
    } else rest.push(member);
  }
  return { reading, rest };
}
