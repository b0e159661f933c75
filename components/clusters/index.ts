export { ClusterTag, ClusterTags } from "./cluster-tag";
export { useCluster } from "./use-cluster";
