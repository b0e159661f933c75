import { Fault } from "@/server/model/fault";
import { refOf } from "@/server/model/ref";
import { defineOperation } from "@/server/operations/operation";
import { pageInput, paginate, refSchema } from "@/server/operations/schemas";
import { viewerOf } from "@/server/operations/viewing";
import { holdersOf } from "../findings/holders";
import { classNamed } from "../findings/lookup";
import { changeRow } from "../views/change-row";
import { classRow, seesClass } from "../views/class-row";

export const getClass = defineOperation({
  summary: "One VolumeAttributesClass, and a page of the PVCs and PVs that name it",
  role: "viewer",
  effect: "read",
  input: pageInput.extend(refSchema.pick({ source: true, name: true }).shape),
  run(context, { source, name, ...page }) {
    const viewer = viewerOf(context);
    const inventory = viewer.inventoryService.inventory(source);
    const attributes = classNamed(inventory.at(source), name);
    if (!attributes || !seesClass(viewer, attributes))
      throw new Fault("not-found", `There is no VolumeAttributesClass ${name} in ${source}.`);
    const holders = holdersOf(attributes, inventory).filter(({ object }) => viewer.sees(object));
    return {
      ...classRow(viewer, attributes),
      holders: paginate(holders, page, (holder) => {
        const change = holder.type === "pv" ? null : changeRow(holder.object, inventory);
        return {
          ref: refOf(holder.object),
          how: holder.how,
          stage: change?.stage ?? null,
          todo: change && change.stage !== "settled" ? change.nextStep.todo : null,
        };
      }),
    };
  },
});
