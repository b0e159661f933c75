import { z } from "zod";
import { otherThan } from "@/server/model/cluster-choice";
import { isRecord } from "@/server/model/json";
import { Narrowing } from "@/server/views/narrowing";
import { Viewer } from "@/server/views/viewer";
import type { Context, Operation } from "./operation";

export function viewerOf({ runtime, principal, only }: Context): Viewer {
  return new Viewer(runtime.inventoryService, principal, only);
}

/** The context in which a page's read runs while the switch is set to `cluster`. */
export function narrowed(context: Context, operation: Operation, input: unknown, cluster?: string): Context {
  if (!cluster || operation.effect !== "read" || operation.neverNarrowed) return context;
  if (isRecord(input) && otherThan(cluster, input)) return context;
  const [{ inventoryService }, viewer] = [context.runtime, viewerOf(context)];
  const known = inventoryService.facts.sources().filter(({ id }) => viewer.knowsOf(id));
  return { ...context, only: Narrowing.to(cluster, known, inventoryService) };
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
