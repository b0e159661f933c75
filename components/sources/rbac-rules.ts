import { partsOfResource } from "@/server/model/kubernetes/search";
import { addUnder } from "@/server/model/lists";

/** The rules of a ClusterRole that lets these resources be searched. Their names come from the API server. */
export function rbacRulesFor(resources: readonly string[]): string {
  const byGroup = new Map<string, string[]>();
  for (const { group, plural } of resources.toSorted().map(partsOfResource)) addUnder(byGroup, group, plural);
  return [...byGroup]
    .map(([group, plurals]) => `- apiGroups: [${group}]\n  resources: [${plurals.join(", ")}]\n  verbs: [get, list]`)
    .join("\n");
}
