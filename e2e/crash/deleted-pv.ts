import { eventually, pv, type Lab } from "@/lab";
import type { Product } from "@/testing/product";

export const leakOf = async (product: Product, name: string) =>
  (await product.all("/findings", { rule: "retained-pv-deleted" })).find(({ subject }) => subject.name === name);

/** Deletes a Retain PV behind the product's back, and gives the target of the finding's remedies. */
export async function deleteRetainedPv(lab: Lab, product: Product, id: string) {
  await lab.kube.apply(pv(id, { claim: `${id}/data`, claimUid: "gone", storageClass: id }));
  await lab.kube.until("PersistentVolume", id, ({ status }) => status?.phase === "Released");
  await lab.kube.remove("PersistentVolume", id);
  return (await eventually("the finding", () => leakOf(product, id))).remedies[0].target;
}
