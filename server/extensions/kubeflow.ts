import type { Extension } from "@/server/extension-points/extension";
import { heldByMark } from "@/server/holders/holder-source";
import { Namespaces, type Namespace } from "@/server/model/kubernetes/cluster";
import { ClaimSearches } from "@/server/model/kubernetes/search";

export const kubeflow: Extension = {
  id: "kubeflow",
  holdsClaim(claim, cluster) {
    const find = (): Namespace | undefined => cluster.get(Namespaces, claim.namespace ?? "");
    const [search] = cluster.inventory.optional(() => cluster.list(ClaimSearches, claim.namespace));
    const installed = search?.searched.some(({ group }) => group === "kubeflow.org");
    const namespace = installed ? find() : cluster.inventory.optional(find);
    if (namespace?.labels["app.kubernetes.io/part-of"] !== "kubeflow-profile") return [];
    return [
      heldByMark(
        "kubeflow-profile",
        `Kubeflow profile ${namespace.name}`,
        "Its users keep volumes between notebooks.",
        namespace.name,
      ),
    ];
  },
};
