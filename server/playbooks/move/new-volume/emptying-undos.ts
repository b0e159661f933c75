import type { Inventory } from "@/server/inventory/inventory";
import { FinishedTasks, moveKey } from "@/server/inventory/move-notes";
import type { JsonObject } from "@/server/model/json";
import type { Undo } from "@/server/model/plan";
import { startHelperStep, taskStep, type HelperSpec } from "../../helpers";
import { undoIf } from "../either";
import { temporaryClaimBinds } from "./checks";
import { bindsTemporaryAgain, holdsOnlyTheCopy } from "./empty";
import type { NewVolumeArgs } from "./record";

/** With a helper of their own, since the one that copied may be what failed. */
export function emptyingUndos(
  args: NewVolumeArgs,
  manifest: JsonObject,
  cleaner: HelperSpec,
  inventory: Inventory,
): Undo[] {
  const { temporary: target, token } = args;
  const [name, reason] = [`PV ${args.spare?.name}`, ""];
  const saveAs = { topic: FinishedTasks.id, key: moveKey(token, "empty-target") };
  const start = startHelperStep(cleaner, inventory, { title: `Start a helper on ${name}`, reason });
  const steps = [
    {
      title: `Bind ${name} to the temporary PVC`,
      reason,
      target,
      select: bindsTemporaryAgain({ ...args, manifest }),
      done: [temporaryClaimBinds({ target })],
    },
    start,
    taskStep(cleaner, { name: "empty-target" }, { title: `Remove the copy from ${name}`, reason, saveAs }),
  ];
  return [...steps.map((step) => undoIf(holdsOnlyTheCopy(args), step)), ...(start.undo ?? [])];
}
