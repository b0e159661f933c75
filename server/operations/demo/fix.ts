import { z } from "zod";
import { Fault } from "@/server/model/fault";
import { defineOperation } from "../operation";
import { askLab } from "./ask-lab";

export const fixDemoCause = defineOperation({
  summary: "Fix the outside cause of one of the demo's incidents",
  role: "admin",
  effect: "change",
  input: z.object({ incident: z.string().max(100) }),
  async run({ runtime: { config, audit }, principal }, { incident }) {
    const fix = config.demo?.incidents.find(({ id }) => id === incident)?.fix;
    if (!fix) throw new Fault("not-found", "No demo incident of that name has a cause to fix.");
    const summary = `In the demo: ${fix.title}, for PVC ${fix.claim}.`;
    await audit.append({ who: principal.name, action: "demo.fix", outcome: "intended", summary });
    await askLab(fix.url, "The cause could not be fixed");
    return {};
  },
});
