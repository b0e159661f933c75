export { ClusterTag } from "./cluster-tag";
export { useCluster } from "./use-cluster";
