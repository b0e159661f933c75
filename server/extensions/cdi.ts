import type { Extension } from "@/server/extension-points/extension";
import type { FullDiskReporter } from "@/server/extension-points/full-disk";
import { danglingMark, targetsOr } from "@/server/holders/dangling-marks";
import { heldBy } from "@/server/holders/holder-source";
import { pointingAt, waitingClaimNamedIn } from "@/server/holders/references";
import type { Scope } from "@/server/inventory/inventory";
import { kubeKind, type KubeObject } from "@/server/model/kubernetes/object";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Holder } from "@/server/model/volume";

interface Sourced {
  source?: Partial<Record<"pvc" | "snapshot", { namespace?: string; name?: string }>>;
}

type DataVolume = KubeObject<Sourced, { phase?: string }>;

const CRON_LABEL = "cdi.kubevirt.io/dataImportCron";
const SCRATCH = "-scratch";

const api = { group: "cdi.kubevirt.io", versions: ["v1beta1"] };
const SOURCES = ["spec.source.pvc", "spec.source.snapshot"] as const;
const DataVolumes = kubeKind<DataVolume>({
  ...api,
  kind: "DataVolume",
  plural: "datavolumes",
  keep: [...SOURCES, "status.phase"],
});
const DataSources = kubeKind<KubeObject<Sourced>>({ ...api, kind: "DataSource", plural: "datasources", keep: SOURCES });
const ImportCrons = kubeKind<KubeObject>({ ...api, kind: "DataImportCron", plural: "dataimportcrons" });

/** What clones from a claim or a snapshot, or offers it for cloning, from any namespace. */
function sourceHolders(field: "pvc" | "snapshot"): (source: KubeObject, cluster: Scope) => Holder[] {
  const clonesOf = pointingAt(DataVolumes, `spec.source.${field}`);
  const offering = pointingAt(DataSources, `spec.source.${field}`);
  return (source, cluster) => [
    ...clonesOf(source, cluster)
      .filter(({ status }) => status.phase !== "Succeeded")
      .map((clone) => heldBy(clone, "It is being cloned from this.", { overrulable: false })),
    ...offering(source, cluster).map((offer) => heldBy(offer, "It offers this as the image for new disks.")),
  ];
}

const claimSourceHolders = sourceHolders("pvc");

function workHolders({ name, namespace }: Claim, cluster: Scope): Holder[] {
  const filled = name.endsWith(SCRATCH) ? cluster.get(Claims, name.slice(0, -SCRATCH.length), namespace) : undefined;
  const phase = filled?.annotations["cdi.kubevirt.io/storage.pod.phase"];
  const targets = [
    ...waitingClaimNamedIn(name, "tmp-pvc-", cluster),
    ...(filled && (phase ? phase !== "Succeeded" : filled.status.phase === "Pending") ? [filled] : []),
  ];
  return targets.map((target) => heldBy(target, "CDI is using this PVC to fill it.", { overrulable: false }));
}

function importHolders({ labels, namespace }: Claim, cluster: Scope): Holder[] {
  const name = labels[CRON_LABEL];
  if (!name) return [];
  const gone = `It is an image that DataImportCron ${namespace}/${name} imported, which is gone. New disks may still start from it.`;
  return targetsOr(
    danglingMark("cdi-import", "CDI's label", gone),
    () => {
      const cron = cluster.get(ImportCrons, name, namespace);
      return cron ? [heldBy(cron, "It imported this image, and removes old ones itself.")] : [];
    },
    cluster.inventory,
  );
}

/** CDI rewords each of its importer's errors about space as this, on the claim that it fills. */
const TOO_SMALL = "DataVolume too small to contain image";

const reportsFullDisk: FullDiskReporter = (_pod, claims) => {
  const claim = claims.find(
    ({ annotations }) =>
      annotations["cdi.kubevirt.io/storage.condition.running.message"]?.includes(TOO_SMALL) &&
      annotations["cdi.kubevirt.io/storage.pod.phase"] !== "Succeeded",
  );
  if (!claim) return null;
  return {
    claim,
    evidence: [{ text: `CDI reports on the PVC: "${TOO_SMALL}".`, ref: claim }],
    insteadOfExpanding: "Make the DataVolume again, with a size above the image's virtual size.",
  };
};

/** KubeVirt's Containerized Data Importer. Its `prime-` claims are those of any volume populator. */
export const cdi: Extension = {
  id: "cdi",
  // It goes on naming its source after the clone is made.
  unsearched: [{ group: "cdi.kubevirt.io", kinds: ["DataVolume"] }],
  kinds: [DataVolumes, DataSources, ImportCrons],
  holdsClaim(claim, cluster) {
    const dataVolume = cluster.get(DataVolumes, claim.name, claim.namespace);
    return [
      ...(dataVolume ? [heldBy(dataVolume, "This is its PVC.")] : []),
      ...importHolders(claim, cluster),
      ...claimSourceHolders(claim, cluster),
      ...workHolders(claim, cluster),
    ];
  },
  holdsSnapshot: sourceHolders("snapshot"),
  reportsFullDisk,
};
