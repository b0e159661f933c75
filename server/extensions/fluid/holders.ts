import { heldBy, type HolderSource } from "@/server/holders/holder-source";
import type { Scope } from "@/server/inventory/inventory";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Holder } from "@/server/model/volume";
import { claimsReferringTo, isFluidVolume, isMadeByFluid, runtimesOf } from "./datasets";
import { Datasets, runtimeKinds } from "./kinds";

/** Neither the claim nor the PV has an owner reference, and a live runtime makes either again. */
function makers(claim: { namespace?: string; name: string }, cluster: Scope): Holder[] {
  const dataset = cluster.get(Datasets, claim.name, claim.namespace);
  return (dataset ? [dataset] : runtimesOf(cluster, claim)).map((maker) =>
    heldBy(maker, "Fluid made this volume for it, and would make it again.", { overrulable: false }),
  );
}

/** Fluid makes no claim where one has its Dataset's name already, so that one is what the Dataset's users mount. */
function namesakes({ namespace, name }: KubeObject, cluster: Scope): Holder[] {
  const dataset = cluster.get(Datasets, name, namespace);
  return dataset ? [heldBy(dataset, "Its users mount the PVC of its name.")] : [];
}

export const fluidHolders: HolderSource = {
  id: "fluid",
  kinds: [Datasets, ...runtimeKinds],
  holdsClaim(claim, cluster) {
    if (!isMadeByFluid(claim)) return namesakes(claim, cluster);
    const sharing = claimsReferringTo(cluster, claim).map((other) =>
      heldBy(other, "Fluid made it on the same cache.", { overrulable: false }),
    );
    return [...makers(claim, cluster), ...sharing];
  },
  holdsVolume({ pv }, inventory) {
    const { namespace, name } = pv?.spec.claimRef ?? {};
    return pv && name && isFluidVolume(pv) ? makers({ namespace, name }, inventory.at(pv)) : [];
  },
};
