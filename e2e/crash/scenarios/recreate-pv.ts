import { expect } from "vitest";
import { pv } from "@/lab";
import { defineScenario } from "../scenario";

export default defineScenario({
  async stage({ lab, product, id }) {
    await lab.kube.apply(pv(id, { claim: `${id}/data`, claimUid: "gone" }));
    await lab.kube.until("PersistentVolume", id, ({ status }) => status?.phase === "Released");
    await lab.kube.remove("PersistentVolume", id);
    const { remedies } = await product.untilFinding({ key: id, rule: "retained-pv-deleted" });
    return {
      playbook: "recreate-pv",
      target: remedies[0].target,
      async expectEndState(_copies, restarted) {
        expect(await lab.kube.get("PersistentVolume", id)).toMatchObject({
          spec: { persistentVolumeReclaimPolicy: "Retain", csi: { volumeHandle: `disk-${id}` } },
          status: { phase: "Released" },
        });
        expect(await restarted.all("/findings", { rule: "retained-pv-deleted", q: id })).toEqual([]);
      },
    };
  },
});
