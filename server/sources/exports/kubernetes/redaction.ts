import { searchObject } from "@/server/holders/search/references";
import { withoutTemplateMarks } from "@/server/inventory/owner-marks";
import type { Kind } from "@/server/model/fact";
import { isRecord } from "@/server/model/json";
import { keptFields } from "../../kubernetes/prune";
import type { UntypedObject } from "./batches";

/** What troubleshoot.sh puts in the place of a secret. Its older versions hid every IP address too. */
const MARK = "***HIDDEN***";
/** A valid name, which the search reports wherever it would have reported the hidden one. */
const STAND_IN = "unberth-redacted";

/** Messages are only shown. */
function markedPath(value: unknown): string[] | undefined {
  if (typeof value === "string") return value.includes(MARK) ? [] : undefined;
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, field] of Object.entries(value)) {
    const below = key === "message" ? undefined : key.includes(MARK) ? [] : markedPath(field);
    if (below) return [key, ...below];
  }
  return undefined;
}

/** A field that a verdict may rest on, and that is hidden. Of annotations, only a volume's decide anything. */
export function redactedField(kind: Kind, object: UntypedObject, isVolume: boolean): string | undefined {
  const { annotations, ...metadata } = isRecord(object.metadata) ? object.metadata : {};
  const read = {
    ...keptFields(withoutTemplateMarks(kind), object),
    metadata: isVolume ? { ...metadata, annotations } : metadata,
  };
  return markedPath(read)?.join(".");
}

/** Whether a custom resource names a claim, or the namespace of one, in words that are hidden. */
export function hidesClaim(object: UntypedObject, kind: string, group: string): boolean {
  const text = JSON.stringify(object);
  if (!text.includes(MARK)) return false;
  const { found } = searchObject(JSON.parse(text.replaceAll(MARK, STAND_IN)) as UntypedObject, kind, group);
  return JSON.stringify(found).includes(STAND_IN);
}
