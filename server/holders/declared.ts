import type { Kind } from "@/server/model/fact";
import { groupOf, kubeKind, type KubeObject } from "@/server/model/kubernetes/object";
import type { DeclaredHolder } from "@/server/model/settings";
import { heldBy, type HolderSource } from "./holder-source";
import { namingClaimsAt, type ClaimFinder } from "./references";

export function declaredKind({ apiVersion, kind, plural, path, clusterScoped }: DeclaredHolder): Kind<KubeObject> {
  // Its shape is not known, so any path will do.
  return kubeKind<KubeObject & Record<string, unknown>>({
    kind,
    group: groupOf(apiVersion),
    plural,
    versions: [apiVersion.slice(apiVersion.indexOf("/") + 1)],
    namespaced: !clusterScoped,
    declared: true,
    keep: path.startsWith("metadata.") ? [] : [path],
  });
}

const finders = new WeakMap<DeclaredHolder, ClaimFinder<KubeObject>>();

function finderFor(holder: DeclaredHolder): ClaimFinder<KubeObject> {
  const finder = finders.get(holder) ?? namingClaimsAt(declaredKind(holder), [holder.path]);
  finders.set(holder, finder);
  return finder;
}

/** The holders that the config declares. */
export const declared: HolderSource = {
  id: "declared",
  holdsClaim: (claim, cluster) =>
    cluster.inventory.settings.holders.flatMap((holder) =>
      finderFor(holder)(claim, cluster).map((object) => heldBy(object, `It names this PVC at ${holder.path}.`)),
    ),
};
