import { startGce, type Gce } from "@/lab/clouds";
import type { Driver } from "@/lab/csi/backend";
import { snapshotClass } from "@/lab/csi/snapshot-kinds";
import type { Stage } from "./incident";

export const GCE_DRIVER = "pd.csi.storage.gke.io";

/** The driver's error for each disk, by handle, whose detach keeps failing. */
export const failingDetaches = new Map<string, string>();

function withFailingDetaches({ backend, ...driver }: Driver): Driver {
  const detach = async (handle: string, machine: string): Promise<void> => {
    if (failingDetaches.has(handle)) throw new Error(failingDetaches.get(handle));
    await backend.detach(handle, machine);
  };
  return { ...driver, backend: { ...backend, detach } };
}

/** The cloud that the main cluster runs on. Get it with `stage.once(demoGce)`. */
export async function demoGce(stage: Stage): Promise<Gce> {
  const { lab } = stage;
  const gce = await startGce({ port: await stage.port("gce"), pageSize: 500, transitionMs: 800 });
  stage.onStop(() => gce.stop());
  stage.configure({ clouds: [gce.config(stage.dir)] });
  await lab.addDriver(withFailingDetaches({ ...gce.driver({ cluster: lab.name }), attachLimit: 31 }));
  await lab.kube.apply(snapshotClass("pd-snapshots", GCE_DRIVER));
  return gce;
}
