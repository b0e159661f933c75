import { exportHistory } from "./export";
import { getRecordedVolume } from "./get";
import { getHistory } from "./history";
import { listTimeline } from "./list";
import { listNamesakes } from "./namesakes";
import { listRecordedVolumes } from "./volumes";

export const timelineOperations = {
  "timeline.list": listTimeline,
  "timeline.volumes": listRecordedVolumes,
  "timeline.volume": getRecordedVolume,
  "timeline.namesakes": listNamesakes,
  "timeline.history": getHistory,
  "timeline.export": exportHistory,
};
