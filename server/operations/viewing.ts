import { z } from "zod";
import { Viewer } from "@/server/views/viewer";
import type { Context } from "./operation";

export function viewerOf({ runtime, principal }: Context): Viewer {
  return new Viewer(runtime.inventoryService, principal);
}

/** A name can come from an annotation, which is longer than other filters may be. */
export const ownerFilter = z.string().max(4096).optional().describe('An owner\'s name, or "-" for what has no owner');

export const filterText = z.string().max(2048).optional();

/** One of `values`. An empty text, as in `?verdict=`, is no filter. */
export function filterOf<const Value extends string>(
  values: readonly Value[],
): z.ZodType<Value | undefined, string | undefined> {
  return z
    .string()
    .optional()
    .transform((text) => text || undefined)
    .pipe(z.enum(values).optional());
}
