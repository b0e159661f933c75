import { sparePvsOf } from "@/server/findings/pods/scheduling/supply";
import { volumeOfClaim } from "@/server/inventory/chains/kubernetes";
import { monthlyCostOfClass } from "@/server/inventory/cost";
import type { Inventory } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { isLocal } from "@/server/inventory/locality";
import { isNodeDown } from "@/server/inventory/nodes";
import { NO_PROVISIONER } from "@/server/inventory/placement";
import { isScratch } from "@/server/inventory/scratch";
import { presentSize } from "@/server/inventory/size-limits";
import { zoneOfNode, zonesOf } from "@/server/inventory/zones";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import { Claims, PersistentVolumes, StorageClasses, type Claim } from "@/server/model/kubernetes/storage";
import type { Choice, ChoiceValue } from "@/server/model/plan";
import { formatQuantity, parseQuantity } from "@/server/model/quantity";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { count, formatBytes, formatDollars } from "@/server/model/words";
import type { MoveOptions } from "../options";
import { nodesUsing } from "../source-nodes";
import { companionsOf } from "../workloads/placement";
import { basisOf, dataSizeOf, describeData, roomySize } from "./data-size";
import { presentClassOf } from "./request";
import { hasLocalPvs } from "./supply";

/** A longer list is no help, and would be stored with every plan. */
const MOST_OFFERED = 100;

/** The first stands for the option left out. What was asked for is always there, even if it does not exist. */
function oneOf(option: string, label: string, value: string, values: ChoiceValue[]): Choice {
  const shown = values.filter((each, at) => at < MOST_OFFERED || each.value === value);
  const asked = shown.some((each) => each.value === value) ? [] : [{ value, label: value }];
  return { type: "one", option, label, value, values: [...shown, ...asked] };
}

function classChoice(claims: readonly [Claim, ...Claim[]], options: MoveOptions, inventory: Inventory): Choice {
  const [claim] = claims;
  const cluster = inventory.at(claim);
  const sizes = claims.map((each) => parseQuantity(options.size) ?? presentSize(each));
  const [present = "", ...others] = new Set(claims.map((each) => presentClassOf(each, boundPv(cluster, each))));
  const classes = new Map(cluster.list(StorageClasses).map((each) => [each.name, each]));
  const unlisted = cluster
    .list(PersistentVolumes)
    .flatMap(({ spec, status }) => (status.phase === "Available" && spec.storageClassName) || []);
  const offer = (name: string): ChoiceValue => {
    const found = classes.get(name);
    const cost = sizes
      .map((bytes) => monthlyCostOfClass(found, bytes, inventory))
      .reduce((sum, each) => (sum === null || each === null ? null : sum + each));
    const spare = new Set([...sparePvsOf({ name }, cluster).values()].flat()).size;
    const supply = found && found.provisioner !== NO_PROVISIONER ? found.provisioner : count(spare, "Available PV");
    return { value: name, label: name, help: cost === null ? supply : `${formatDollars(cost)} a month` };
  };
  const isOne = others.length === 0;
  const same = isOne ? { ...offer(present), label: `${present || "None"}, as now` } : { label: "As each has now" };
  const names = [...new Set([...classes.keys(), ...unlisted])].filter((name) => !isOne || name !== present).toSorted();
  const value = isOne && options.storageClass === present ? "" : (options.storageClass ?? "");
  return oneOf("storageClass", "StorageClass", value, [{ ...same, value: "" }, ...names.map(offer)]);
}

function sizeChoice(
  [claim, another]: readonly [Claim, ...Claim[]],
  { size }: MoveOptions,
  inventory: Inventory,
): Choice {
  const choice = { type: "text", option: "size", label: "Size" } as const;
  if (another)
    return { ...choice, value: size ?? "", help: "For each PVC, like 20Gi. If it is empty, each keeps its own." };
  const data = dataSizeOf(volumeOfClaim(claim, inventory), inventory);
  const present = formatQuantity(presentSize(claim));
  const advice = data
    ? `It holds ${describeData(data)}, ${basisOf(data, inventory)}.${data.isFloor ? "" : ` ${formatQuantity(roomySize(data))} would be half full at most.`}`
    : "It may be smaller: the run measures the data first.";
  return { ...choice, value: size ?? present, help: `It has ${present} now. ${advice}` };
}

function whyClosed(node: Node, { awayFrom }: MoveOptions): string | undefined {
  if (node.name === awayFrom) return "It is leaving this one";
  return isNodeDown(node) ? "Not ready" : node.spec.unschedulable ? "Cordoned" : undefined;
}

function placeChoices(claim: Claim, options: MoveOptions, inventory: Inventory): Choice[] {
  const cluster = inventory.at(claim);
  const [nodes, pv] = [cluster.list(Nodes).toSorted((a, b) => a.name.localeCompare(b.name)), boundPv(cluster, claim)];
  const { nodes: homes } = volumeOfClaim(claim, inventory);
  const zones = [...new Set(nodes.flatMap((node) => zoneOfNode(node) ?? []))].toSorted();
  const own =
    pv && isLocal(pv) ? nodes.filter(({ name }) => homes.includes(name)).map(zoneOfNode) : pv ? zonesOf(pv) : [];
  const anywhere = { value: "", label: options.awayFrom ? `Anywhere but ${options.awayFrom}` : "As near as can be" };
  const zone = oneOf("zone", "Zone", options.zone ?? "", [
    anywhere,
    ...zones.map((name) => ({ value: name, label: own.includes(name) ? `${name}, as now` : name })),
  ]);
  const node = oneOf("node", "Node", options.node ?? "", [
    anywhere,
    ...nodes
      .filter((each) => !options.zone || zoneOfNode(each) === options.zone)
      .map((each) => ({
        value: each.name,
        label: homes.includes(each.name) ? `${each.name}, as now` : each.name,
        disabled: whyClosed(each, options),
      })),
  ]);
  const makesLocal = hasLocalPvs(options.storageClass ?? presentClassOf(claim, pv), cluster);
  return [
    ...(zones.length > 1 || options.zone ? [{ ...zone, resets: { node: "" } }] : []),
    ...((makesLocal && nodes.length > 1) || options.node ? [node] : []),
  ];
}

function claimsChoice([claim, ...chosen]: readonly [Claim, ...Claim[]], inventory: Inventory): Choice[] {
  const companions = companionsOf(claim, inventory);
  const neighbours = inventory
    .at(claim)
    .list(Claims, claim.namespace)
    .filter((each) => each.status.phase === "Bound" && !isScratch(each))
    .toSorted((a, b) => a.name.localeCompare(b.name));
  const offered = new Set([...companions, ...neighbours].slice(0, MOST_OFFERED));
  const values = [...new Set([...offered, ...chosen])]
    .filter((each) => each !== claim)
    .map((each) => ({
      value: qualifiedName(each),
      label: each.namespace === claim.namespace ? each.name : qualifiedName(each),
      help: `${formatBytes(presentSize(each))}${companions.includes(each) ? ", in the same pod" : ""}`,
    }));
  const help = `In one plan with ${describeRef(claim)}. One workload is stopped at a time, and its PVCs share that stop.`;
  const value = chosen.map(qualifiedName);
  return values.length > 0
    ? [{ type: "many", option: "claims", label: "Move these too", help, value, values, usual: [] }]
    : [];
}

export function choicesFor(claims: readonly [Claim, ...Claim[]], options: MoveOptions, inventory: Inventory): Choice[] {
  const measureFirst: Choice = {
    type: "toggle",
    option: "measureFirst",
    label: "Measure the data before the stop",
    help: "Turn it off if the driver lets only one pod mount a volume.",
    value: options.measureFirst,
    usual: true,
  };
  return [
    classChoice(claims, options, inventory),
    sizeChoice(claims, options, inventory),
    ...placeChoices(claims[0], options, inventory),
    ...claimsChoice(claims, inventory),
    ...(claims.some((claim) => nodesUsing(claim, inventory).length > 0) ? [measureFirst] : []),
    {
      type: "toggle",
      option: "twoPods",
      label: "Always copy between two pods",
      help: "Slower. For a node that cannot mount both volumes after all.",
      value: options.twoPods,
      usual: false,
    },
  ];
}
