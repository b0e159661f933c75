import type { AssessedVolume } from "@/server/findings/evaluate";
import { volumeOfRef } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { lastSeenKey, watchedPlace } from "@/server/inventory/last-seen";
import { keepOf, questionKeys, type ReadNote } from "@/server/inventory/owner-questions";
import { askedAbout } from "@/server/inventory/since-asked";
import { formerLinksOf, namedVolume } from "@/server/inventory/volume-names";
import { uniqueBy } from "@/server/model/lists";
import { describeVolume } from "@/server/model/named-volume";
import { refOf, uniqueRefs } from "@/server/model/ref";
import { chainOf, type Volume } from "@/server/model/volume";
import type { Item, ShownVolume } from "./question";

/** A lost link gets a note only to replace one that it has. A disk's lies with its cloud, which alone can say it is gone. */
export function placedKeys(volume: Volume, inventory: Inventory, read: ReadNote): ShownVolume["keys"] {
  const links = chainOf(volume);
  return questionKeys(volume, inventory).flatMap((key): ShownVolume["keys"] => {
    const link = links.find(({ uid }) => uid === key);
    const place = link ? watchedPlace(link.source, inventory, volume.namespace) : read(key)?.place;
    return place === undefined ? [] : [[key, place]];
  });
}

export function itemOf({ volume, usage, monthlyCost }: AssessedVolume, inventory: Inventory, read: ReadNote): Item {
  const { id, head, namespace, bytes } = volume;
  // Whoever may see the volume sees this, and may have no role in another source.
  const lost = formerLinksOf(volume, inventory).filter(({ source }) => source === head.source);
  const shown = {
    id,
    label: describeVolume(namedVolume(volume, new Set([head.source]), inventory)),
    head: refOf(head),
    links: uniqueRefs([...lost, ...chainOf(volume)]),
    keys: placedKeys(volume, inventory, read),
    was: askedAbout(volume),
    bytes,
    monthlyCost,
    idleSince: usage.state !== "in-use" && usage.idle.known ? usage.idle.since : null,
    idleAtLeast: usage.state !== "in-use" && usage.idle.atLeast === true,
    kept: keepOf(volume, inventory, read) !== undefined,
  };
  return { volumeKey: lastSeenKey(volume), source: head.source, namespace, shown, answer: null };
}

/** Adds the links that a volume has gained since the question. Those of another namespace go unnamed. */
export function addLinks({ shown, namespace }: Item, volume: Volume, inventory: Inventory, read: ReadNote): void {
  shown.keys = uniqueBy([...shown.keys, ...placedKeys(volume, inventory, read)], ([key]) => key);
  const gained = volume.namespace === namespace ? chainOf(volume) : volume.disks;
  shown.links = uniqueBy([...shown.links, ...gained.map(refOf)], ({ uid, kind, name }) => uid ?? `${kind}/${name}`);
}

export interface Left {
  volume?: Volume;
  gone: boolean;
}

/** What is left of an item's volume. It is `gone` only when each of its links was looked for, and is not there. */
export function whatIsLeft({ shown }: Item, inventory: Inventory): Left {
  const chain = shown.links.filter(({ uid }) => shown.keys.some(([key]) => key === uid));
  const { value: link, gaps } = inventory.probe(() => chain.find((ref) => inventory.resolve(ref)));
  return { volume: link && volumeOfRef(link, inventory), gone: !link && gaps.length === 0 };
}
