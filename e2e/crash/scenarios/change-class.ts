import { expect } from "vitest";
import { CLAIM, claimRefusedBad, expectSettledOn, setUpClasses } from "@/e2e/support/class-lab";
import { defineScenario } from "../scenario";

export default defineScenario({
  setUp: setUpClasses,
  async stage({ lab, product, id, world }) {
    const key = `${id}/data`;
    await claimRefusedBad(lab, key);
    await product.untilFinding({ key, rule: "class-change-stuck" });
    return {
      playbook: "change-class",
      target: product.ref(CLAIM, key),
      options: { to: "c" },
      async expectEndState() {
        await expectSettledOn(lab, key, /^c$/);
        const calls = world.v2.driver.calls.filter(({ claim }) => claim === key);
        expect([...new Set(calls.map(({ subject }) => subject))]).toEqual(["bad", "a", "c"]);
      },
    };
  },
});
