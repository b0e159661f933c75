import { z } from "zod";
import { VERDICTS } from "@/server/model/finding";
import { GROUPINGS } from "@/server/views/grouping";
import { pageInput } from "../schemas";
import { filterOf, filterText, ownerFilter } from "../viewing";

export const volumeQuery = pageInput.extend({
  q: filterText,
  verdict: filterOf(VERDICTS).optional(),
  source: filterText,
  namespace: filterText,
  owner: ownerFilter,
  by: z.enum(GROUPINGS).default("claim"),
  group: filterText,
  idle: z.union([z.boolean(), z.stringbool()]).optional(),
  use: filterOf(["unknown"]).optional(),
});
