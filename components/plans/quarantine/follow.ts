import { read } from "@/components/data/client";
import { paths } from "@/components/paths";
import { messageOf } from "@/server/model/fault";
import type { RunView } from "@/server/views/run-view";
import { watchRun } from "../watch-run";
import { MOST_STEPS_IN_PLACE } from "./in-place";
import { Notices } from "./run-toast";
import { undoQuarantine } from "./undo";
import { leftInBin } from "./undo-plan";
import { quarantineNotice, runLink } from "./wording";

/** Applying a plan twice gives the same run, which gets one toast. */
const followed = new Set<string>();

/** Follows a quarantine in a toast that offers Undo. It belongs to no component, so it outlasts the row and the page. */
export async function followQuarantine(started: RunView): Promise<void> {
  if (followed.has(started.id)) return;
  followed.add(started.id);
  const notices = new Notices(started.id);
  let undoing = false;

  function undo(): void {
    if (undoing) return;
    undoing = true;
    undoQuarantine(started, (notice) => notices.show(notice)).then(
      (notice) => notices.show(notice),
      (error: unknown) => {
        const link = { label: "Open the Recycle bin", href: paths.bin };
        notices.show({ state: "trouble", title: "Undo was not seen to finish", text: messageOf(error), link });
      },
    );
  }

  function tell(run: RunView, canUndo = true): boolean {
    if (!undoing) notices.show(quarantineNotice({ ...run, plan: started.plan }), canUndo ? undo : undefined);
    return !undoing;
  }

  try {
    tell(started);
    const run = await watchRun(started.id, tell);
    if (run.status === "succeeded" || undoing) return void tell(run);
    tell(run, leftInBin(await read("runs.get", { id: run.id, limit: MOST_STEPS_IN_PLACE })).length > 0);
  } catch (error) {
    const title = "It is not known how the quarantine ended";
    if (!undoing) notices.show({ state: "trouble", title, text: messageOf(error), link: runLink(started) });
  }
}
