import { claim, eventually, type Lab } from "@/lab";
import { BARE_LAB, onMagnum, type Magnum } from "@/e2e/support/magnum";
import type { Product } from "@/testing/product";
import { defineScenario, type Scenario } from "./scenario";

/** A scenario on a Magnum cluster, whose `world` is that cluster and its cloud. */
export function defineMagnumScenario(scenario: Omit<Scenario<Magnum>, "lab" | "setUp">) {
  return defineScenario<Magnum>({
    ...scenario,
    lab: BARE_LAB,
    async setUp(lab) {
      const world = await onMagnum(lab);
      return { config: world.config, world, stop: world.stop };
    },
  });
}

/** A bound claim, once the product has joined it to its disk. */
export async function joinedClaim(lab: Lab, product: Product, key: string, storageClass = "cinder") {
  await lab.kube.apply(claim(key, { storageClass }));
  const bound = await lab.untilBound(key);
  const joined = () =>
    product.runtime.inventoryService.findingsCache
      .volumes()
      .some(({ volume }) => volume.claim && volume.disks[0]?.name === bound.handle);
  await eventually(`${key} to be joined to its disk`, joined);
  return { ...bound, name: bound.pv.metadata.name, ref: product.ref("PersistentVolumeClaim", key) };
}

/** Deletes a new claim, and gives its old disk's id and the safety copy. */
export async function deletedWithCopy(lab: Lab, product: Product, key: string) {
  const { ref, handle } = await joinedClaim(lab, product, key);
  await product.carryOut("delete-orphan", ref);
  const listed = async () => (await product.all("/safety-copies")).find(({ of }) => of === `PVC ${key}`);
  return { handle, copy: (await eventually(`a copy of ${key}`, listed)).target };
}
