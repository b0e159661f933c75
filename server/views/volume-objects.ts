import { isRecord, type Json } from "@/server/model/json";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { refOf, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { withoutSecrets } from "@/server/sources/kubernetes/redact";
import type { Viewer } from "./viewer";

const HIDDEN = "[hidden]";
const MOST_ATTACHMENTS = 4;
/** As in `claimRef.namespace`, `secretNamespace` and `csi.storage.k8s.io/pvc/namespace`. */
const NAMESPACE_KEY = /namespace$/i;
const NAME_KEY = /(name|namespace|uid)$/i;
const NAMESPACE_IN_JSON = /namespace\\*"\s*:\s*\\*"([a-z0-9-]+)/gi;

export interface ObjectLabels {
  of: Ref;
  labels: [key: string, value: string][];
}

/** A volume's own head and PV lie in its namespace. Any other link needs a role where that link is. */
function maySee(link: Ref, volume: Volume, viewer: Viewer): boolean {
  return link === volume.head || link === volume.pv || viewer.sees(link);
}

/** The Kubernetes objects of a chain that this person may read, from the top. */
export function objectsOf(volume: Volume, viewer: Viewer): KubeObject[] {
  const { claim, pv, backend, attachments } = volume;
  return [claim, pv, ...attachments.slice(0, MOST_ATTACHMENTS), backend].flatMap((link) =>
    link && maySee(link, volume, viewer) ? link : [],
  );
}

/** Hides what an object says of namespaces that this person has no role in, such as a former PVC or a Secret. */
export function withoutOutsiders(value: Json, source: string, volume: Volume, viewer: Viewer): Json {
  const isOutside = (namespace: unknown): boolean =>
    typeof namespace === "string" && namespace !== "" && !viewer.sees({ source, namespace });
  const hide = (text: string): string =>
    [...text.matchAll(NAMESPACE_IN_JSON)].some(([, namespace]) => isOutside(namespace))
      ? HIDDEN
      : viewer.quoteAbout(volume.id, viewer.quote(text, source));
  const walk = (each: Json, isUnderOutsider: boolean): Json => {
    if (typeof each === "string") return hide(each);
    if (Array.isArray(each)) return each.map((item) => walk(item, isUnderOutsider));
    if (!isRecord(each)) return each;
    const fields = Object.entries(each) as [string, Json][];
    const pointsOutside = isUnderOutsider || fields.some(([key, field]) => NAMESPACE_KEY.test(key) && isOutside(field));
    return Object.fromEntries(
      fields.map(([key, field]) => [key, pointsOutside && NAME_KEY.test(key) ? HIDDEN : walk(field, pointsOutside)]),
    );
  };
  return walk(value, false);
}

/** The labels of its PVC, its PV and its storage system's object, and its disks' tags. */
export function labelsOf(volume: Volume, viewer: Viewer): ObjectLabels[] {
  const { claim, pv, backend, disks } = volume;
  return [claim, pv, backend, ...disks].flatMap((link) => {
    if (!link || !maySee(link, volume, viewer)) return [];
    // A tag is free text, as an annotation is.
    const { annotations: safe } = withoutSecrets({ annotations: ("tags" in link ? link.tags : link.labels) ?? {} }) as {
      annotations: Json;
    };
    const labels = Object.entries(withoutOutsiders(safe, link.source, volume, viewer) as Record<string, string>);
    return labels.length > 0 ? { of: refOf(link), labels: labels.sort(([a], [b]) => (a < b ? -1 : 1)) } : [];
  });
}
