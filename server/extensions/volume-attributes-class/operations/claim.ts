import { Fault } from "@/server/model/fault";
import { Claims } from "@/server/model/kubernetes/storage";
import { canSee, defineOperation } from "@/server/operations/operation";
import { refSchema } from "@/server/operations/schemas";
import { claimClassView } from "../views/claim-view";

export const getClaimClass = defineOperation({
  summary: "Where a PVC's VolumeAttributesClass change or expansion stands, and the legal moves",
  role: "viewer",
  effect: "read",
  input: refSchema.pick({ source: true, namespace: true, name: true }),
  run(context, { source, namespace, name }) {
    const inventory = context.runtime.inventoryService.inventory(source);
    const claim = inventory.at(source).get(Claims, name, namespace);
    if (!claim || !canSee(context, claim))
      throw new Fault("not-found", `There is no PVC ${namespace}/${name} in ${source}.`);
    return claimClassView(claim, inventory);
  },
});
