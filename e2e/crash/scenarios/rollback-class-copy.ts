import { expect } from "vitest";
import { attributesClass } from "@/lab/resizer";
import { CLAIM, claimRefusedBad, expectSettledOn, setUpClasses } from "@/e2e/support/class-lab";
import { defineScenario } from "../scenario";

export default defineScenario({
  setUp: setUpClasses,
  async stage({ lab, product, id }) {
    const key = `${id}/old`;
    await lab.kube.apply(attributesClass(id, { owner: id }));
    await claimRefusedBad(lab, key, id);
    await product.untilFinding({ key, rule: "class-change-stuck" });
    return {
      playbook: "rollback-class",
      target: product.ref(CLAIM, key),
      options: { copy: true },
      async expectEndState() {
        await expectSettledOn(lab, key, /-copy-/);
        const classes = await lab.kube.list("VolumeAttributesClass");
        expect(classes.filter(({ parameters }) => parameters?.owner === id)).toHaveLength(2);
      },
    };
  },
});
