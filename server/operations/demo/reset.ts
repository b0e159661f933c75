import { z } from "zod";
import { Fault } from "@/server/model/fault";
import { defineOperation } from "../operation";
import { askLab } from "./ask-lab";
import { finishStagingSoon } from "./finish-staging";
import { whileResetting } from "./resetting";

export const resetDemo = defineOperation({
  summary: "Stage the demo's incidents afresh",
  role: "admin",
  effect: "change",
  input: z.object({}),
  async run({ runtime, principal }) {
    const { config, audit, inventoryService } = runtime;
    const resetUrl = config.demo?.resetUrl;
    if (!resetUrl) throw new Fault("not-found", "This is not the demo.");
    await audit.append({ who: principal.name, action: "demo.reset", outcome: "intended", summary: "Reset the demo." });
    await whileResetting(runtime, async () => {
      await askLab(resetUrl, "The demo could not be reset");
      for (const { id, live } of inventoryService.facts.sources()) if (live) inventoryService.live(id).refresh?.();
    });
    finishStagingSoon(runtime);
    return {};
  },
});
