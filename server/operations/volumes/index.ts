import { getContents, inspectVolume } from "./contents";
import { follow } from "./follow";
import { getVolume } from "./get";
import { listVolumeGroups } from "./groups";
import { keepVolume } from "./keep";
import { listVolumes } from "./list";
import { getManifests } from "./manifests";
import { countVolumeOwners } from "./owners";
import { tallyVolumes } from "./tally";
import { totalVolumes } from "./total";

export const volumeOperations = {
  "volumes.list": listVolumes,
  "volumes.groups": listVolumeGroups,
  "volumes.owners": countVolumeOwners,
  "volumes.tally": tallyVolumes,
  "volumes.total": totalVolumes,
  "volumes.get": getVolume,
  "volumes.manifests": getManifests,
  "volumes.follow": follow,
  "volumes.contents": getContents,
  "volumes.inspect": inspectVolume,
  "volumes.keep": keepVolume,
};
