import { z } from "zod";
import { DAY } from "@/server/model/words";
import { duration } from "./fields";

export const timelineConfig = z.strictObject({ keepFor: duration.default(400 * DAY) });
