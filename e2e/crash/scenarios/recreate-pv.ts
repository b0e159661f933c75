import { expect } from "vitest";
import { deleteRetainedPv, leakOf } from "../deleted-pv";
import { defineScenario } from "../scenario";

export default defineScenario({
  async stage({ lab, product, id }) {
    return {
      playbook: "recreate-pv",
      target: await deleteRetainedPv(lab, product, id),
      async expectEndState(_copies, restarted) {
        expect(await lab.kube.get("PersistentVolume", id)).toMatchObject({
          spec: { persistentVolumeReclaimPolicy: "Retain", csi: { volumeHandle: `disk-${id}` } },
          status: { phase: "Released" },
        });
        expect(await leakOf(restarted, id)).toBeUndefined();
      },
    };
  },
});
