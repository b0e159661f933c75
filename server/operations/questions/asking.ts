import type { z } from "zod";
import type { OwnersConfig } from "@/server/config/owners";
import { Fault } from "@/server/model/fault";
import { formatTimeLeft } from "@/server/model/words";
import type { Asking, Draft } from "@/server/questions/draft";
import { requireRoleIn } from "@/server/runs/auth-scopes";
import type { Context } from "../operation";
import { viewerOf } from "../viewing";
import type { askInput } from "./schemas";

/** Where silence opens the gate, whoever waits at it must not choose how soon. */
export function shortestTimeOf({ requireRelease, answerWithin }: OwnersConfig): number {
  return requireRelease ? answerWithin : 0;
}

/** A volume that the caller may not see is treated as one that is not there. */
export function askingOf(
  context: Context,
  { volumeIds, answerWithin, note }: z.output<typeof askInput>,
): { asking: Asking; missing: Draft["skipped"] } {
  const { runtime, principal } = context;
  const shortest = shortestTimeOf(runtime.config.owners);
  if ((answerWithin ?? shortest) < shortest) {
    const problem = `With owners.requireRelease, an owner has at least ${formatTimeLeft(shortest)} to answer (owners.answerWithin).`;
    throw new Fault("bad-input", problem, { fields: { answerWithin: problem } });
  }
  const viewer = viewerOf(context);
  const found = [...new Set(volumeIds)].map((volumeId) => ({ volumeId, entry: viewer.volume(volumeId) }));
  const volumes = found.flatMap(({ entry }) => entry ?? []);
  requireRoleIn(
    principal,
    "operator",
    volumes.map(({ volume }) => ({ source: volume.head.source, namespace: volume.namespace })),
  );
  return {
    asking: {
      volumes,
      askedBy: principal.name,
      answerWithinMs: answerWithin ?? runtime.config.owners.answerWithin,
      note,
    },
    missing: found.flatMap(({ volumeId, entry }) => (entry ? [] : { volumeId, why: "There is no such volume now." })),
  };
}
