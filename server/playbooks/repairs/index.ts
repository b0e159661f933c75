import type { PlaybookSet } from "../playbook";
import { rebindVolume } from "./rebind-volume";
import { heldOnlyBy } from "./replacement";
import { rescueVolume } from "./rescue-volume";
import { maySetDelete, setReclaimPolicy } from "./set-reclaim-policy";
import { defaultsAre, swapDefaultClass } from "./swap-default-class";

export const repairPlaybooks: PlaybookSet = {
  playbooks: [rebindVolume, rescueVolume, setReclaimPolicy, swapDefaultClass],
  checks: [defaultsAre, heldOnlyBy, maySetDelete],
};
