import { expect } from "vitest";
import { deleteRetainedPv, leakOf } from "../deleted-pv";
import { defineScenario } from "../scenario";

export default defineScenario({
  async stage({ lab, product, id }) {
    return {
      playbook: "dismiss-deleted-pv",
      target: await deleteRetainedPv(lab, product, id),
      async expectEndState(_copies, restarted) {
        expect(await leakOf(restarted, id)).toBeUndefined();
      },
    };
  },
});
