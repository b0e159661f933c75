import { monthlyCostOf, monthlyCostOfClass } from "@/server/inventory/cost";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import type { Inventory } from "@/server/inventory/inventory";
import { isLocal } from "@/server/inventory/locality";
import { providerOfDriver } from "@/server/inventory/providers";
import { zoneOfNode } from "@/server/inventory/zones";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import type { PlanTable } from "@/server/model/plan";
import { describeRef, qualifiedName } from "@/server/model/ref";
import {
  capitalize,
  formatBytes,
  formatDollars,
  formatDuration,
  formatNumber,
  formatTimeLeft,
  listOf,
  MINUTE,
} from "@/server/model/words";
import { expectedMs, OVERHEAD_MS, USUAL } from "../copy/timing";
import type { Move } from "../move";
import type { RoutedMove, Stage } from "../stage";
import { newCapacityOf } from "./cautions";
import { basisOf, describeData } from "./data-size";
import { placeOfPv } from "./places";
import { presentClassOf } from "./request";

const price = (cost: number | null): string => (cost === null ? "No price" : formatDollars(cost));

/** Going by the PVs that the class has made so far, since a StorageClass does not say. */
function newPlaceOf({ spare, node, supply, claim }: Move, inventory: Inventory): string {
  if (spare) return placeOfPv(spare, inventory).cell;
  if (!node) return "Where the StorageClass puts it";
  const like = inventory
    .at(claim)
    .list(PersistentVolumes)
    .find(({ spec }) => spec.storageClassName === supply.name);
  const zone = zoneOfNode(node);
  if (!like && zone && providerOfDriver(supply.storageClass?.provisioner, inventory.registry)) return `Zone ${zone}`;
  if (!like) return `Within reach of node ${node.name}${zone ? `, in ${zone}` : ""}`;
  if (isLocal(like)) return `Node ${node.name}`;
  const { cell } = placeOfPv(like, inventory);
  return zone && cell !== "Any node" ? `Zone ${zone}` : cell;
}

interface Side {
  class: string;
  size: string;
  place: string;
  cost: number | null;
}

function sidesOf(move: Move, inventory: Inventory): [Side, Side] {
  const { claim, pv, volume, supply, spare } = move;
  const bytes = newCapacityOf(move);
  const cost = spare
    ? monthlyCostOf(volumeOfPv(spare, inventory), inventory)
    : monthlyCostOfClass(supply.storageClass, bytes, inventory);
  return [
    {
      class: presentClassOf(claim, pv) || "None",
      size: volume.bytes === null ? "None" : formatBytes(volume.bytes),
      place: placeOfPv(pv, inventory).cell,
      cost: monthlyCostOf(volume, inventory),
    },
    { class: supply.name || "None", size: formatBytes(bytes), place: newPlaceOf(move, inventory), cost },
  ];
}

function whileInBin(sides: readonly [Side, Side][]): string[] {
  const costs = sides.flat().flatMap(({ cost }) => cost ?? []);
  const total = costs.length < 2 * sides.length ? null : costs.reduce((sum, cost) => sum + cost, 0);
  return ["Until the old is purged", "", total === null ? "Both are kept" : `${formatDollars(total)} a month for both`];
}

function oneTable(move: Move, inventory: Inventory): PlanTable {
  const [now, after] = sidesOf(move, inventory);
  const [had, gets] = [move.pv.spec.volumeAttributesClassName, move.spec.volumeAttributesClassName];
  const rows = [
    ["StorageClass", now.class, after.class],
    ...((had ?? gets) ? [["VolumeAttributesClass", had ?? "None", gets ?? "None"]] : []),
    ["Size", now.size, after.size],
    ["Place", now.place, after.place],
    ["PV", move.pv.name, move.spare?.name ?? "A new one"],
    ["Cost a month", price(now.cost), price(after.cost)],
    whileInBin([[now, after]]),
  ];
  return { title: "Before and after", columns: ["What", "Now", "After"], rows: rows.map((cells) => ({ cells })) };
}

export function beforeAndAfter(moves: readonly Move[], inventory: Inventory): PlanTable {
  if (moves.length === 1 && moves[0]) return oneTable(moves[0], inventory);
  const sides = moves.map((move) => sidesOf(move, inventory));
  const cell = ({ class: name, size, place, cost }: Side): string =>
    [name, size, place, ...(cost === null ? [] : [`${formatDollars(cost)} a month`])].join(" · ");
  const rows = [
    ...moves.map(({ claim }, at) => [qualifiedName(claim), ...(sides[at] ?? []).map(cell)]),
    whileInBin(sides),
  ];
  return { title: "Before and after", columns: ["PVC", "Now", "After"], rows: rows.map((cells) => ({ cells })) };
}

const isKnown = ({ data }: Move): boolean => data !== null && !data.isFloor;

/** With nothing known of the data, as if the volume were full. */
export function copyingMsOf(move: RoutedMove): number {
  const { data, volume, route } = move;
  const bytes = isKnown(move) ? (data?.bytes ?? 0) : Math.min(volume.bytes ?? Infinity, newCapacityOf(move));
  return expectedMs(bytes, data?.files ?? 0, route.pods ?? 2);
}

export function downtimeOf({ moves }: Stage): string {
  const ms = moves.reduce((sum, move) => sum + copyingMsOf(move), OVERHEAD_MS);
  const step = ms < 30 * MINUTE ? MINUTE : 10 * MINUTE;
  return `${moves.every(isKnown) ? "about" : "up to about"} ${formatTimeLeft(Math.round(ms / step) * step)}`;
}

function amountOf(move: Move, inventory: Inventory): string {
  const { data, claim } = move;
  return data && isKnown(move)
    ? `PVC ${claim.name} holds ${describeData(data)}, ${basisOf(data, inventory)}.`
    : `PVC ${claim.name} is taken to be full.`;
}

function rateOf({ route: { pods } }: RoutedMove): string {
  const way = pods === 1 ? "One pod copies" : pods === 2 ? "Two pods copy" : "Two pods may have to copy";
  const bytes = formatBytes(pods === 1 ? USUAL.onePodBytes : USUAL.twoPodBytes);
  return `${way}, at perhaps ${bytes} or ${formatNumber(USUAL.files)} files a second.`;
}

export function downtimeTable(stages: readonly Stage[], inventory: Inventory): PlanTable {
  const overhead = `Verifying reads it all again, and the rest takes ${formatDuration(OVERHEAD_MS)}.`;
  return {
    title: "Expected downtime",
    columns: ["Workload", "Down for", "How that is estimated"],
    rows: stages.map((stage) => {
      const { stopped } = stage.pause;
      const { moves } = stage;
      const basis = [...moves.map((move) => amountOf(move, inventory)), ...new Set(moves.map(rateOf)), overhead].join(
        " ",
      );
      return {
        cells:
          stopped.length > 0
            ? [capitalize(listOf(stopped.map(describeRef))), capitalize(downtimeOf(stage)), basis]
            : ["None is running", `No pod may use it for ${downtimeOf(stage)}`, basis],
      };
    }),
  };
}
