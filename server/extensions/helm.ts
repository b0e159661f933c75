import type { Extension } from "@/server/extension-points/extension";
import { heldByMark } from "@/server/holders/holder-source";
import { holdsWhatIsMarked } from "@/server/holders/object-marks";

const RELEASE = "meta.helm.sh/release-name";

export const helm: Extension = {
  id: "helm",
  ...holdsWhatIsMarked(({ annotations }) => {
    if (annotations["helm.sh/resource-policy"]?.trim().toLowerCase() !== "keep") return null;
    const title = annotations[RELEASE] ? `Helm release ${annotations[RELEASE]}` : "A Helm chart";
    return heldByMark(
      "helm-keep",
      title,
      "Its resource policy is keep, so it is meant to outlive an uninstall.",
      annotations[RELEASE],
    );
  }),
  recreates({ annotations }) {
    const release = annotations[RELEASE];
    if (!release) return null;
    return `If Helm release ${release} is still installed, its next upgrade brings this PVC back empty. Remove it from the chart's values first.`;
  },
  reconciles({ annotations }) {
    const release = annotations[RELEASE];
    return release ? { name: `Helm release ${release}`, record: "in its values", when: "at its next upgrade" } : null;
  },
  ownsSize({ annotations }, size) {
    const release = annotations[RELEASE];
    if (!release) return null;
    return `Helm release ${release} has this PVC's size in its values. Set it to ${size} there too, or its next upgrade will try to lower the request, and fail.`;
  },
};
