import type { PlaybookSet } from "../playbook";
import { dismissDeletedPv } from "./dismiss-deleted-pv";
import { rebindVolume } from "./rebind-volume";
import { recreatePv } from "./recreate-pv";
import { heldOnlyBy } from "./replacement";
import { rescueVolume } from "./rescue-volume";
import { maySetDelete, setReclaimPolicy } from "./set-reclaim-policy";
import { defaultsAre, swapDefaultClass } from "./swap-default-class";

export const repairPlaybooks: PlaybookSet = {
  playbooks: [rebindVolume, rescueVolume, setReclaimPolicy, swapDefaultClass, recreatePv, dismissDeletedPv],
  checks: [defaultsAre, heldOnlyBy, maySetDelete],
};
