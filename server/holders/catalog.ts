import type { Registry } from "@/server/extension-points/registry";
import { templateKindsFor } from "@/server/inventory/owner-marks";
import type { Kind } from "@/server/model/fact";
import { builtInKinds } from "@/server/model/kinds";
import type { Settings } from "@/server/model/settings";
import { declaredKind } from "./declared";
import { holderSources } from "./index";
import { searchKind } from "./search/kinds";

/** Every kind that the sources are to read. A declared holder of a kind that we read anyway adds its path to it. */
export function kindsToRead(registry: Registry, { holders, owners }: Settings): Kind[] {
  const all = new Map<string, Kind>();
  for (const kind of [
    ...builtInKinds,
    ...holderSources(registry).flatMap(({ kinds }) => kinds ?? []),
    ...holders.map(declaredKind),
    ...templateKindsFor(owners),
  ]) {
    const known = all.get(kind.id);
    all.set(kind.id, known ? { ...known, keep: [...new Set([...(known.keep ?? []), ...(kind.keep ?? [])])] } : kind);
  }
  const search = searchKind(holderSources(registry).flatMap(({ unsearched }) => unsearched ?? []));
  return [...all.set(search.id, search).values()];
}
