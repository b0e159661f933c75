import type { VolumeEntry } from "@/server/findings/cache";
import { lacksPrice } from "@/server/inventory/cost";
import { addUnder, sumOfBytes } from "@/server/model/lists";

/** Past this many, the snippet is no longer something to read. The rest show once these have prices. */
const MOST_NAMED = 20;
const EXAMPLE_RATE = 0.1;

/** The volumes that have no price, and how to give them one. */
export interface MissingPrices {
  count: number;
  bytes: number;
  /** Largest first. */
  classes: string[];
  /** The cloud disks that have no class are priced by their type, and `*` stands for any. */
  diskTypes: { provider: string; type: string }[];
  /** For the config file. Null when none of them has a class or a cloud disk to be priced by. */
  snippet: string | null;
}

/** Names are always quoted: a class may be called `no`, `1e3` or `null`, and tools differ in how they read those. */
function snippetFor({ classes, diskTypes }: Pick<MissingPrices, "classes" | "diskTypes">): string | null {
  const rate = (name: string): string => `${JSON.stringify(name)}: ${EXAMPLE_RATE.toFixed(2)}`;
  const byProvider = new Map<string, string[]>();
  for (const { provider, type } of diskTypes) addUnder(byProvider, provider, `      ${rate(type)}`);
  const lines = [
    ...(classes.length > 0 ? ["  classes:", ...classes.map((name) => `    ${rate(name)}`)] : []),
    ...(diskTypes.length > 0 ? ["  disks:"] : []),
    ...[...byProvider].flatMap(([provider, rates]) => [`    ${provider}:`, ...rates]),
  ];
  return lines.length > 0 ? ["prices: # US dollars for a GiB-month", ...lines].join("\n") : null;
}

export function missingPricesOf(entries: readonly VolumeEntry[]): MissingPrices | null {
  const volumes = entries
    .filter(({ volume, monthlyCost }) => lacksPrice(volume, monthlyCost))
    .map(({ volume }) => volume);
  if (volumes.length === 0) return null;
  const bytesByClass = new Map<string, number>();
  const types = new Map<string, MissingPrices["diskTypes"][number]>();
  for (const { storageClass, disks, bytes } of volumes)
    if (storageClass) bytesByClass.set(storageClass, (bytesByClass.get(storageClass) ?? 0) + (bytes ?? 0));
    else
      for (const { provider, type } of disks) types.set(`${provider}|${type || "*"}`, { provider, type: type || "*" });
  const classes = [...bytesByClass].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const diskTypes = [...types.values()];
  return {
    count: volumes.length,
    bytes: sumOfBytes(volumes),
    classes,
    diskTypes,
    snippet: snippetFor({ classes: classes.slice(0, MOST_NAMED), diskTypes: diskTypes.slice(0, MOST_NAMED) }),
  };
}
