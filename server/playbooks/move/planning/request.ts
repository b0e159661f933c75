import { volumeOfClaim } from "@/server/inventory/chains/kubernetes";
import { classNameOf } from "@/server/inventory/expandability";
import { requestedBytes } from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { whyNotMovable } from "@/server/inventory/movability";
import { presentSize } from "@/server/inventory/size-limits";
import { AttributesClasses } from "@/server/model/kubernetes/classes";
import { Claims, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import { formatQuantity, parseQuantity } from "@/server/model/quantity";
import { describeRef } from "@/server/model/ref";
import { MIB } from "@/server/model/words";
import { tokenOf } from "../../parts/token";
import { whyNoTrueCopy } from "../movable";
import type { MoveRequest } from "../move";
import type { MoveOptions } from "../options";
import { dataSizeOf } from "./data-size";
import { supplyOf } from "./supply";

export const isBlocker = (value: object): value is Blocker => "message" in value;

/** The target and the further claims, each once, or what is wrong with a name. */
export function claimsNamed(target: Claim, names: readonly string[], inventory: Inventory): (Claim | Blocker)[] {
  const further = names.map((key): Claim | Blocker => {
    const at = key.indexOf("/");
    const [namespace, name] = at < 0 ? [target.namespace, key] : [key.slice(0, at), key.slice(at + 1)];
    const claim = namespace && name ? inventory.at(target).get(Claims, name, namespace) : undefined;
    return claim ?? { message: `There is no PVC ${namespace}/${name} in ${target.source}.` };
  });
  return [...new Set([target, ...further])];
}

export function whyNotASize(size: string | undefined): Blocker | null {
  const bytes = size === undefined ? MIB : parseQuantity(size);
  if (bytes === null) return { message: `"${size}" is not a size. Write it like 20Gi.` };
  if (bytes < MIB)
    return { message: `${size} is smaller than any volume can be. Check its unit, and write it like 20Gi.` };
  return Number.isSafeInteger(bytes) ? null : { message: `${size} is larger than any volume can be. Check its unit.` };
}

export function presentClassOf(claim: Claim, pv: PersistentVolume | undefined): string {
  return pv?.spec.storageClassName ?? classNameOf(claim) ?? "";
}

export function requestFor(
  claim: Claim,
  options: MoveOptions,
  planId: string,
  inventory: Inventory,
): MoveRequest | Blocker {
  const cluster = inventory.at(claim);
  const [obstacle, pv] = [whyNotMovable(claim, inventory), boundPv(cluster, claim)];
  if (obstacle || !pv) return obstacle ?? { message: `The PV of ${describeRef(claim)} is gone.` };
  const doubt = whyNoTrueCopy(claim, pv, inventory);
  if (doubt) return doubt;
  const token = tokenOf(`${planId} ${claim.uid}`);
  const volume = volumeOfClaim(claim, inventory);
  const supply = supplyOf(options.storageClass ?? presentClassOf(claim, pv), cluster);
  const asked = parseQuantity(options.size);
  return {
    claim,
    pv,
    volume,
    token,
    temporary: { source: claim.source, kind: Claims.kind, namespace: claim.namespace, name: `unberth-move-${token}` },
    supply,
    bytes: asked ?? ((supply.type === "static" && requestedBytes(claim)) || presentSize(claim)),
    ampleBytes: asked ?? presentSize(claim),
    data: dataSizeOf(volume, inventory),
  };
}

/** The one in force goes along, if the new volume's driver knows it. One that was only asked for does not. */
export function attributesClassFor(
  { claim, pv, supply }: MoveRequest,
  spare: PersistentVolume | undefined,
  inventory: Inventory,
): string | undefined {
  if (spare) return spare.spec.volumeAttributesClassName;
  const name = pv.spec.volumeAttributesClassName;
  const found = name ? inventory.at(claim).get(AttributesClasses, name) : undefined;
  return found?.deletedAt === null && found.driverName === supply.storageClass?.provisioner ? name : undefined;
}

export function specFor(
  request: MoveRequest,
  spare: PersistentVolume | undefined,
  inventory: Inventory,
): Claim["spec"] {
  const volumeAttributesClassName = attributesClassFor(request, spare, inventory);
  return {
    accessModes: request.claim.spec.accessModes,
    volumeMode: "Filesystem",
    storageClassName: request.supply.name,
    ...(volumeAttributesClassName && { volumeAttributesClassName }),
    resources: { requests: { storage: formatQuantity(request.bytes) } },
  };
}
