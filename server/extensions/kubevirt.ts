import { join } from "shlex";
import type { Extension } from "@/server/extension-points/extension";
import { heldBy } from "@/server/holders/holder-source";
import { namingClaims, namingClaimsAt, pointingAt, textsAt } from "@/server/holders/references";
import { kubeKind, type KubeObject } from "@/server/model/kubernetes/object";
import { kindId } from "@/server/model/ref";

interface InstanceSpec {
  volumes?: {
    persistentVolumeClaim?: { claimName: string };
    dataVolume?: { name: string };
    ephemeral?: { persistentVolumeClaim?: { claimName: string } };
    memoryDump?: { claimName: string };
  }[];
}

type VirtualMachine = KubeObject<{
  template?: { spec?: { volumes?: { dataVolume?: { name: string } }[] } };
  dataVolumeTemplates?: {
    metadata?: { name?: string };
    spec?: { source?: { pvc?: { namespace?: string; name?: string } } };
  }[];
}>;

const VOLUME_FIELDS = [
  "persistentVolumeClaim.claimName",
  "dataVolume.name",
  "ephemeral.persistentVolumeClaim.claimName",
  "memoryDump.claimName",
] as const;
/** A DataVolume's claim has its name. The search finds the claims that a machine names as such. */
const MACHINE_PATHS = ["spec.template.spec.volumes.dataVolume.name", "spec.dataVolumeTemplates.metadata.name"] as const;
const INSTANCE_PATHS = VOLUME_FIELDS.map((field) => `spec.volumes.${field}` as const);
const CLONE_SOURCE = "spec.dataVolumeTemplates.spec.source.pvc";

/** The claim with a machine's TPM and EFI state. Newer versions add a random suffix, and this label. */
const STATE = "persistent-state-for";

const group = "kubevirt.io";
const VirtualMachines = kubeKind<VirtualMachine>({
  kind: "VirtualMachine",
  group,
  plural: "virtualmachines",
  keep: [...MACHINE_PATHS, CLONE_SOURCE],
});
const Instances = kubeKind<KubeObject<InstanceSpec>>({
  kind: "VirtualMachineInstance",
  group,
  plural: "virtualmachineinstances",
  keep: INSTANCE_PATHS,
});

const machinesNaming = namingClaims(VirtualMachines, (vm) => [...textsAt(vm, MACHINE_PATHS), `${STATE}-${vm.name}`]);
const instancesNaming = namingClaimsAt(Instances, INSTANCE_PATHS);
const machinesCloning = pointingAt(VirtualMachines, CLONE_SOURCE);

export const kubeVirt: Extension = {
  id: "kubevirt",
  kinds: [VirtualMachines, Instances],
  stopAndStart(owner) {
    if (kindId(owner) !== VirtualMachines.id) return null;
    const command = (verb: string): string => join(["virtctl", verb, owner.name, `--namespace=${owner.namespace}`]);
    return { stop: command("stop"), start: command("start") };
  },
  holdsClaim(claim, cluster) {
    const stateOf = claim.labels[STATE] && cluster.get(VirtualMachines, claim.labels[STATE], claim.namespace);
    return [
      ...machinesCloning(claim, cluster).map((vm) => heldBy(vm, "It makes its disk from a clone of this PVC.")),
      ...machinesNaming(claim, cluster).map((vm) => heldBy(vm, "It needs this PVC whenever it starts.")),
      ...instancesNaming(claim, cluster).map((vmi) =>
        heldBy(vmi, "It has this PVC as a disk.", { overrulable: false }),
      ),
      ...(stateOf ? [heldBy(stateOf, "This PVC has its TPM and EFI state.")] : []),
    ];
  },
};
