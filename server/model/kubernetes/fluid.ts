import type { Kind } from "../fact";
import { kubeKind, type KubeObject } from "./object";

export type Dataset = KubeObject<{ mounts?: { mountPoint?: string }[] }, { phase?: string; datasetRef?: string[] }>;
export type DataOperation = KubeObject<object, { phase?: string }>;

export const FLUID_DRIVER = "fuse.csi.fluid.io";
/** On the claim of a Dataset that mounts another. They name that other one. */
export const REFERRING_NAME = "fluid.io/dataset.referring-name";
export const REFERRING_NAMESPACE = "fluid.io/dataset.referring-namespace";
export const DATASET_FINALIZER = "fluid-dataset-controller-finalizer";

/** Where a Dataset or an operation may have a `pvc://claim/path` address. */
export const DATASET_ADDRESSES = ["spec.mounts.mountPoint", "spec.dataRestoreLocation.path"];
export const OPERATION_ADDRESSES = ["spec.backupPath", "spec.from.externalStorage.uri", "spec.to.externalStorage.uri"];

function fluidKind<T extends KubeObject>(kind: string, keep: string[] = []): Kind<T> {
  return kubeKind<T>({ kind, group: "data.fluid.io", plural: `${kind.toLowerCase()}s`, versions: ["v1alpha1"], keep });
}

export const Datasets = fluidKind<Dataset>("Dataset", [...DATASET_ADDRESSES, "status.phase", "status.datasetRef"]);

export const runtimeKinds = ["Alluxio", "Jindo", "JuiceFS", "Thin", "EFC", "Vineyard", "Cache"].map((engine) =>
  fluidKind(`${engine}Runtime`),
);

export const operationKinds = ["DataBackup", "DataMigrate"].map((kind) =>
  fluidKind<DataOperation>(kind, [...OPERATION_ADDRESSES, "status.phase"]),
);

export function runtimeFinalizer({ kind }: { kind: string }): string {
  return `${kind.replace(/Runtime$/, "").toLowerCase()}-runtime-controller-finalizer`;
}
