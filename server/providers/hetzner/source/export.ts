import { DiskCopies, ManagedClusters } from "@/server/model/cloud";
import { isRecord, valueAt } from "@/server/model/json";
import { diskExport } from "@/server/sources/cloud/export";
import { shaped } from "@/server/sources/cloud/fields";
import { PRICE_NOTE } from "../prices";
import { diskOf, volumeSchema } from "./resources";

/** A server or an image has an id, labels and protection too, but no size in a location. */
function isVolume(item: unknown): boolean {
  if (!isRecord(item)) return false;
  const isPlaced = typeof item.id === "number" && "size" in item && isRecord(item.location);
  return isPlaced || String(item.linux_device).includes("HC_Volume_");
}

/** A bare list, one volume from `describe`, or a list under `volumes`, as the API and `hcloud all list` give it. */
function itemsOf(document: unknown): unknown[] {
  return [isRecord(document) && Array.isArray(document.volumes) ? document.volumes : document].flat();
}

/** Whether these are pages of the API's list, and do not add up to it. */
function lacksPages(documents: readonly unknown[], volumes: number): boolean {
  const said = (field: string): unknown[] => documents.map((each) => valueAt(each, ["meta", "pagination", field]));
  return Boolean(said("next_page").at(-1)) || said("total_entries").some((total) => Number(total) > volumes);
}

export const hetznerExport = diskExport({
  type: "hetzner",
  title: "hcloud volume list",
  command: "hcloud volume list -o json > volumes.json",
  signature: /HC_Volume_/,
  printedTable: { title: "a table from hcloud", header: /^ID\s+NAME\s+SIZE\s+SERVER\s+LOCATION\b/ },
  limits: [PRICE_NOTE],
  notOffered: [ManagedClusters, DiskCopies],
  recognizes: ({ documents }) => documents.flatMap(itemsOf).some(isVolume),
  read({ name, documents }, source) {
    const disks = documents.flatMap(itemsOf).map((item, at) => {
      const disk = diskOf(shaped(volumeSchema, item, `Volume ${at + 1} of ${name}`, "bad-input"), source);
      return valueAt(item, ["labels"]) === undefined ? { ...disk, tags: null } : disk;
    });
    const isPart = lacksPages(documents, new Set(disks.map(({ uid }) => uid)).size);
    return { disks, cutShort: isPart ? "some of its pages are missing" : undefined };
  },
});
