import { stringify } from "yaml";
import { isRecord, type JsonObject } from "@/server/model/json";
import { hasRoleAt, type Principal } from "@/server/model/principal";
import type { Ref } from "@/server/model/ref";
import type { RecordedManifests } from "@/server/model/timeline";
import type { Db } from "@/server/store/connection";
import { isClaim, isPv, type SeenVolume } from "./seen-volume";

export interface LastManifest {
  of: Ref;
  at: number;
  /** Its labels, annotations and status may have differed by the time that it went. */
  partial: boolean;
  /** With secret values left out. */
  yaml: string;
}

function claimNamespaceIn({ spec }: JsonObject): string | undefined {
  const namespace = isRecord(spec) && isRecord(spec.claimRef) ? spec.claimRef.namespace : undefined;
  return typeof namespace === "string" ? namespace : undefined;
}

/** As in the audit trail, a manifest is for those who have a role where its volume then lay. */
export async function lastManifestsOf(db: Db, principal: Principal, volume: SeenVolume): Promise<LastManifest[]> {
  const row = await db.volumeRecord.findUnique({ where: { key: volume.key }, select: { manifests: true } });
  const { claim, pv } = JSON.parse(row?.manifests ?? "{}") as RecordedManifests;
  return [claim, pv].flatMap((recorded) => {
    if (!recorded) return [];
    const { manifest, at, partial } = recorded;
    const uid = isRecord(manifest.metadata) ? manifest.metadata.uid : undefined;
    const of = volume.links.find((link) => link.uid === uid && (isClaim(link) || isPv(link)));
    if (!of) return [];
    const namespace = of.namespace ?? claimNamespaceIn(manifest) ?? (volume.hasLeft ? null : volume.place.namespace);
    if (!hasRoleAt(principal, "viewer", { source: of.source, namespace })) return [];
    const note = "# Partial: labels, annotations and status may have differed.\n";
    // YAML 1.1 is what kubectl reads, where a bare "yes" or "on" is not text.
    return { of, at, partial, yaml: `${partial ? note : ""}${stringify(manifest, { lineWidth: 0, version: "1.1" })}` };
  });
}
