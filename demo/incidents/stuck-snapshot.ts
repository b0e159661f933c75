import { leaveRestoreFinalizer } from "@/lab/csi/snapshotter";
import { claim, deployment, volumeSnapshot } from "@/lab/manifests";
import { GENERAL, teamNamespace } from "../fleet";
import type { Incident } from "../incident";
import { findingsLink } from "../links";

const KEY = "loyalty/before-reindex";

export const stuckSnapshot: Incident = {
  id: "stuck-snapshot",
  title: "A snapshot stuck Terminating",
  story:
    "A restore was abandoned, and the provisioner left its finalizer on the snapshot. The wizard shows that nothing is being restored, and asks before it removes that one finalizer.",
  link: findingsLink({ q: "before-reindex" }),
  async stage({ lab }) {
    await lab.kube.apply(
      teamNamespace("loyalty", "commerce"),
      claim("loyalty/points-db", { size: "60Gi" }),
      deployment("loyalty/points-db", { replicas: 1, claims: ["points-db"], nodeSelector: GENERAL }),
    );
    await lab.untilBound("loyalty/points-db");
    await lab.kube.apply(volumeSnapshot(KEY, "points-db", "pd-snapshots"));
    await leaveRestoreFinalizer(lab.kube, KEY);
    await lab.kube.remove("VolumeSnapshot", KEY);
    await lab.kube.until("VolumeSnapshot", KEY, ({ metadata }) => metadata.finalizers?.length === 1);
  },
};
