import { stringify } from "yaml";
import { z } from "zod";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { Fault } from "@/server/model/fault";
import type { Json } from "@/server/model/json";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { refOf, type Ref } from "@/server/model/ref";
import { manifestOfFact } from "@/server/timeline/recording/manifests";
import { objectsOf, withoutOutsiders } from "@/server/views/volume-objects";
import { defineOperation } from "../operation";
import { viewerOf } from "../viewing";

export interface VolumeManifest {
  of: Ref;
  /** Why it has only the fields that Unberth keeps. Null when it was read whole just now. */
  whyPartial: string | null;
  /** True when names from outside the caller's access were hidden. */
  redacted: boolean;
  /** With secret values left out. */
  yaml: string;
}

const PARTIAL = "# Partial: only the fields that Unberth keeps.\n";

/** The live object with this very UID, or else the cached fact and why. */
async function read(fact: KubeObject, service: InventoryService): Promise<[manifest: Json, whyPartial: string | null]> {
  const partial = (why: string): [Json, string] => [manifestOfFact(fact, 0).manifest, why];
  if (!service.inventory().source(fact.source)?.live) return partial("It comes from an export.");
  try {
    const whole = await service.live(fact.source).manifest(refOf(fact));
    return whole ? [whole, null] : partial("It has just been deleted or replaced.");
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return partial(`It could not be read just now. ${error.message}`);
  }
}

export const getManifests = defineOperation({
  summary: "The YAML of a volume's PVC, PV and other Kubernetes objects, as the cluster has them now",
  role: "viewer",
  effect: "read",
  input: z.object({ id: z.string().max(4096) }),
  run(context, { id }): Promise<VolumeManifest[]> {
    const viewer = viewerOf(context);
    const volume = viewer.volume(id)?.volume;
    if (!volume) throw new Fault("not-found", "There is no such volume. It may have been deleted.");
    return Promise.all(
      objectsOf(volume, viewer).map(async (fact) => {
        const [manifest, why] = await read(fact, viewer.inventoryService);
        const shown = withoutOutsiders(manifest, fact.source, volume, viewer);
        return {
          of: refOf(fact),
          whyPartial: why && viewer.quote(why, fact.source),
          redacted: JSON.stringify(shown) !== JSON.stringify(manifest),
          // YAML 1.1 is what kubectl reads, where a bare "yes" or "on" is not text.
          yaml: (why ? PARTIAL : "") + stringify(shown, { lineWidth: 0, version: "1.1" }),
        };
      }),
    );
  },
});
