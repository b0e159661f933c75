import type { Extension } from "@/server/extension-points/extension";
import { actorSystem } from "./actor-system";
import { actorActs } from "./acts";
import { actorRules } from "./findings";
import { substrateHolders } from "./holders";
import { actorChain, sharedVolumeChain } from "./inventory/chain";
import { actorDiskMaker } from "./inventory/disk-names";
import { Actors } from "./kinds";
import { actorPlaybooks } from "./playbooks";
import { substrateExport } from "./source/export";
import { substrateSource } from "./source/open";

export const substrate: Extension = {
  ...substrateHolders,
  chains: [actorChain, sharedVolumeChain],
  diskMaker: actorDiskMaker,
  page: { id: "actors", kind: Actors },
  rules: actorRules,
  playbooks: actorPlaybooks,
  acts: actorActs,
  actorSystem,
  source: substrateSource,
  exportFormats: [substrateExport],
};
