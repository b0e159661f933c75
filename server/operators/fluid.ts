import { claimsReferringTo, isFluidVolume, isMadeByFluid, runtimesOf } from "@/server/inventory/datasets";
import type { Scope } from "@/server/inventory/inventory";
import {
  DATASET_ADDRESSES,
  Datasets,
  OPERATION_ADDRESSES,
  operationKinds,
  runtimeKinds,
} from "@/server/model/kubernetes/fluid";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Holder } from "@/server/model/volume";
import { heldBy, type Operator } from "./operator";
import { namingClaims, textsAt } from "./references";

function claimsAddressed(object: KubeObject, paths: string[]): string[] {
  return textsAt(object, paths).flatMap((address) => /^pvc:\/\/([^/]+)/.exec(address)?.[1] ?? []);
}

const datasetsReading = namingClaims(Datasets, (dataset) => claimsAddressed(dataset, DATASET_ADDRESSES));
const operationsUsing = operationKinds.map((kind) =>
  namingClaims(kind, (each) => claimsAddressed(each, OPERATION_ADDRESSES)),
);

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
  return dataset ? [heldBy(dataset, "Its users mount the claim of its name.")] : [];
}

export const fluid: Operator = {
  id: "fluid",
  kinds: [Datasets, ...runtimeKinds, ...operationKinds],
  holdsClaim: (claim, cluster) => [
    ...(isMadeByFluid(claim) ? makers(claim, cluster) : namesakes(claim, cluster)),
    ...(isMadeByFluid(claim) ? claimsReferringTo(cluster, claim) : []).map((other) =>
      heldBy(other, "Fluid made it on the same cache.", { overrulable: false }),
    ),
    ...datasetsReading(claim, cluster).map((dataset) => heldBy(dataset, "It reads its data from this claim.")),
    ...operationsUsing
      .flatMap((find) => find(claim, cluster))
      .map((each) => heldBy(each, "It copies data to or from this claim.")),
  ],
  holdsVolume({ pv }, inventory) {
    const { namespace, name } = pv?.spec.claimRef ?? {};
    return pv && name && isFluidVolume(pv) ? makers({ namespace, name }, inventory.at(pv)) : [];
  },
};
