import type { Inventory } from "@/server/inventory/inventory";
import type { AttributesClass } from "@/server/model/kubernetes/classes";
import type { Claim, PersistentVolume } from "@/server/model/kubernetes/storage";
import { listOf } from "@/server/model/words";
import { claimsNamingClass, pvsNamingClass } from "./lookup";
import { classStateOf, hasLeftovers } from "./state";

/** Something that names a class, and so keeps it from being deleted. */
export type ClassHolder = { how: string } & (
  { type: "claim" | "stale-target"; object: Claim } | { type: "pv"; object: PersistentVolume }
);

function claimHolder(claim: Claim, name: string): ClassHolder {
  const state = classStateOf(claim);
  const roles = {
    "current VolumeAttributesClass": state.current,
    target: state.target,
    "requested VolumeAttributesClass": state.requested,
  };
  const held = Object.entries(roles).flatMap(([role, value]) => (value === name ? role : []));
  return hasLeftovers(state) && held.join() === "target"
    ? { type: "stale-target", object: claim, how: "names it as a stale target" }
    : { type: "claim", object: claim, how: `names it as its ${listOf(held)}` };
}

/** Those that are easy to miss come first. A PV is left out when its claim is listed, since it follows that claim. */
export function holdersOf(attributes: AttributesClass, inventory: Inventory): ClassHolder[] {
  const cluster = inventory.at(attributes);
  const claims = claimsNamingClass(cluster, attributes.name);
  const followed = new Set(claims.map(({ spec }) => spec.volumeName));
  const pvs = pvsNamingClass(cluster, attributes.name)
    .filter(({ name }) => !followed.has(name))
    .map((pv): ClassHolder => ({ type: "pv", object: pv, how: `is ${pv.status.phase ?? "Pending"} and names it` }));
  const byClaims = claims.map((claim) => claimHolder(claim, attributes.name));
  return [
    ...byClaims.filter(({ type }) => type !== "claim"),
    ...pvs,
    ...byClaims.filter(({ type }) => type === "claim"),
  ];
}
