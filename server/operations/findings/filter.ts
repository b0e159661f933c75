import { z } from "zod";
import { FINDING_VERDICTS } from "@/server/model/finding";
import { filterOf, filterText, ownerFilter } from "../viewing";

export const findingQuery = z.object({
  q: filterText,
  verdict: filterOf(FINDING_VERDICTS).optional(),
  rule: filterText,
  source: filterText,
  group: filterText,
  namespace: filterText,
  owner: ownerFilter,
  cluster: filterText,
  class: filterText,
});
