import { z } from "zod";
import { volumeOfRef } from "@/server/inventory/chains";
import { Fault } from "@/server/model/fault";
import type { PlaybookId } from "@/server/model/playbook-id";
import { refOf } from "@/server/model/ref";
import { refSchema } from "@/server/model/ref-schema";
import type { Volume } from "@/server/model/volume";
import { reachOf } from "@/server/store/reach";
import { runView, type RunView } from "@/server/views/run-view";
import { contentsView } from "@/server/views/volume-contents";
import { defineOperation, type Context } from "../operation";
import { viewerOf } from "../viewing";

const PLAYBOOK: PlaybookId = "inspect-volume";

/** The latest look, if it is under way or did not go well. */
async function unsettledRunOn({ claim, pv }: Volume, { runtime, principal }: Context): Promise<RunView | null> {
  const reach = reachOf(principal, "viewer");
  const targets = [claim, pv].flatMap((link) => (link ? { target: { contains: JSON.stringify(link.uid) } } : []));
  if (targets.length === 0) return null;
  const run = await runtime.store.db.run.findFirst({
    where: { playbook: PLAYBOOK, OR: targets, ...(reach && { plan: { places: { every: reach } } }) },
    orderBy: { startedAt: "desc" },
    select: { id: true, status: true },
  });
  return run && run.status !== "succeeded" ? runView(runtime.runs.services, principal, run.id, { limit: 1 }) : null;
}

export const getContents = defineOperation({
  summary: "What the latest look inside a PVC or a PV saw, and the look that is under way",
  role: "viewer",
  effect: "read",
  input: z.object({ target: refSchema }),
  async run(context, { target }) {
    const inventory = context.runtime.inventoryService.inventory();
    const id = inventory.source(target.source) && volumeOfRef(target, inventory)?.id;
    const volume = id && viewerOf(context).volume(id)?.volume;
    if (!volume) return null;
    const run = await unsettledRunOn(volume, context);
    return { id, contents: contentsView(volume, context.principal, inventory), run };
  },
});

export const inspectVolume = defineOperation({
  summary: "Look inside a volume. A plan that has something to say first is only made, and not applied",
  role: "operator",
  effect: "change",
  input: z.object({ id: z.string().max(4096) }),
  async run(context, { id }) {
    const { runtime, principal } = context;
    const entry = viewerOf(context).volume(id);
    if (!entry) throw new Fault("not-found", "There is no such volume.");
    const stored = await runtime.runs.plan(principal, { playbook: PLAYBOOK, target: refOf(entry.volume.head) });
    const { id: planId, blockers, warnings } = stored.plan;
    if (blockers.length + warnings.length > 0) return { planId, runId: null };
    const run = await runtime.runs.apply(principal, stored, { confirmations: {}, reason: "To see what is on it." });
    return { planId, runId: run.id };
  },
});
