import { parsePageId } from "@/server/model/volume-address";
import { recordOf } from "@/server/timeline/read/history";
import { startOf, volumesKnownAs } from "@/server/timeline/read/records";
import { volumeNames } from "@/server/timeline/read/seen-volume";
import { defineOperation } from "../operation";
import { pageInput, paginate } from "../schemas";
import { liveVolumeAt } from "./history-of";
import { pageId } from "./schemas";

export const listNamesakes = defineOperation({
  summary: "The other volumes that have had this one's name, newest first",
  role: "viewer",
  effect: "read",
  input: pageInput.extend({ id: pageId }),
  async run(context, { id, ...page }) {
    const [{ db }, { principal }] = [context.runtime.store, context];
    const own = await recordOf(db, principal, id, liveVolumeAt(context, id));
    const others = (await volumesKnownAs(db, principal, [parsePageId(id).key])).filter(({ key }) => key !== own?.key);
    return paginate(others, page, (volume) => ({ ...volumeNames(volume), createdAt: startOf(volume) }));
  },
});
