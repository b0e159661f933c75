import { CLAIM, claimRefusedBad, expectSettledOn, setUpClasses } from "@/e2e/support/class-lab";
import { defineScenario } from "../scenario";

export default defineScenario({
  setUp: setUpClasses,
  async stage({ lab, product, id }) {
    const key = `${id}/data`;
    await claimRefusedBad(lab, key);
    await product.untilFinding({ key, rule: "class-change-stuck" });
    return {
      playbook: "rollback-class",
      target: product.ref(CLAIM, key),
      // Until the watch has brought the failure, the plan would only withdraw a request.
      ready: (plan) => !JSON.stringify(plan.steps).includes("withdrawnAt"),
      expectEndState: () => expectSettledOn(lab, key, /^a$/),
    };
  },
});
