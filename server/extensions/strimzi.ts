import type { Extension } from "@/server/extension-points/extension";
import { heldBy } from "@/server/holders/holder-source";
import { kubeKind, type KubeObject } from "@/server/model/kubernetes/object";

const Kafkas = kubeKind<KubeObject>({
  kind: "Kafka",
  group: "kafka.strimzi.io",
  plural: "kafkas",
  versions: ["v1", "v1beta2"],
});

/** Its claims have an owner only when `deleteClaim` is set, so the label is the link. */
export const strimzi: Extension = {
  id: "strimzi",
  kinds: [Kafkas],
  ownsSize({ labels }, size) {
    const { "strimzi.io/cluster": name, "strimzi.io/pool-name": pool } = labels;
    if (!name) return null;
    const place = pool ? `spec.storage of KafkaNodePool ${pool}` : `the storage of Kafka ${name}`;
    return `Strimzi sets this PVC's size, and fails to reconcile while a PVC is larger than it asks. Set size: ${size} in ${place} instead, and it expands the PVCs of all those nodes.`;
  },
  holdsClaim({ labels, namespace }, cluster) {
    const { "strimzi.io/cluster": name, "strimzi.io/pool-name": pool } = labels;
    const kafka = name && cluster.get(Kafkas, name, namespace);
    const member = pool ? `A node of its pool ${pool}` : "One of its nodes";
    return kafka ? [heldBy(kafka, `${member} keeps its log here, and takes it up again when it returns.`)] : [];
  },
};
