import type { Extension } from "@/server/extension-points/extension";
import { deletedOwnersOf, isMadeByFluid } from "./datasets";
import { fluidHolders } from "./holders";
import { Datasets, FLUID_DRIVER, runtimeKinds } from "./kinds";
import { datasetIsFree } from "./playbooks/dataset-parts";
import { datasetDeleter, datasetUnblockers, deleteDataset } from "./playbooks/delete-dataset";
import { stuckDataset, stuckRuntimes } from "./stuck-dataset";

export const fluid: Extension = {
  ...fluidHolders,
  storage: { drivers: [{ driver: FLUID_DRIVER, sizeless: true, managedBy: "Fluid" }] },
  // Fluid gives every claim and PV a capacity of 100Pi.
  generator: { kinds: [Datasets, ...runtimeKinds], hasPlaceholderSize: isMadeByFluid, deletedOwnersOf },
  page: { id: "datasets", kind: Datasets },
  rules: { rules: [stuckDataset, ...stuckRuntimes], goFirst: true },
  playbooks: {
    playbooks: [deleteDataset],
    deleters: [datasetDeleter],
    unblockers: datasetUnblockers,
    checks: [datasetIsFree],
  },
};
