import { z } from "zod";
import type { Choice } from "@/server/model/plan";
import { count } from "@/server/model/words";
import { noteChoice } from "../parts/remember";
import { commonOptions, definePlaybook } from "../playbook";
import { forgetStep, leakOf, leaksIn, type Leak } from "./leaked-pv";

const MOST_AT_ONCE = 1000;

const options = commonOptions.extend({
  note: z.string().trim().max(1000).default(""),
  /** The other deleted PVs of its StorageClass too. */
  wholeClass: z.boolean().default(false),
});

const classOf = ({ pv }: Leak): string => pv.spec.storageClassName ?? "";

export const dismissDeletedPv = definePlaybook({
  id: "dismiss-deleted-pv",
  options,
  plan({ target, options: { note, wholeClass } }, inventory) {
    const leak = leakOf(target, inventory);
    const others = leaksIn(target.source, inventory)
      .filter((each) => each.key !== leak.key && classOf(each) === classOf(leak))
      .slice(0, MOST_AT_ONCE - 1);
    const chosen = wholeClass ? [leak, ...others] : [leak];
    const label = `Dismiss ${count(others.length, "other deleted PV")} ${classOf(leak) ? `of StorageClass ${classOf(leak)}` : "with no StorageClass"} too`;
    const offer: Choice[] =
      others.length > 0 ? [{ type: "toggle", option: "wholeClass", label, value: wholeClass }] : [];
    return {
      title: `Dismiss the finding on ${chosen.length > 1 ? count(chosen.length, "deleted PV") : `deleted PV ${leak.pv.name}`}`,
      summary: "Nothing in the cluster or the storage system changes. A disk that still exists stays there, unwatched.",
      undo: {
        possible: false,
        text: "No data is touched, but the finding does not come back. The timeline keeps the PV's manifest.",
      },
      steps: chosen.map((each) =>
        forgetStep(each, {
          title: `Stop tracking ${each.handle ?? "the disk"} of PV ${each.pv.name}${note ? `: ${note}` : ""}`,
          reason: "It is gone, or is someone else's to look after.",
        }),
      ),
      choices: [noteChoice(note), ...offer],
    };
  },
});
