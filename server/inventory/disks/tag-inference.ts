import { Machines, type Disk, type Machine } from "@/server/model/cloud";
import { HOUR, listOf } from "@/server/model/words";
import type { Inventory } from "../inventory";
import { clusterLinksIn } from "./cluster-links";
import { machinesShowing, nodeOn } from "./machines";
import { clusterTagsOf, tagKey, type ClusterTag } from "./marks";

/** A machine has its cluster's tag before it has joined as a node. */
const JOINING_MS = HOUR;

export type TagInference =
  | { state: "learned"; cluster: string }
  | {
      state: "disputed";
      why: string;
      /** True when only a connected cluster shows it, on disks that came from elsewhere. */ adopted?: boolean;
    }
  | { state: "unseen" };

interface ForeignMachine {
  label: string;
  createdAt: number | null;
}

/** The oldest machine that shows the tag and is not the cluster's own. */
function foreignMachineShowing(
  cloud: string,
  tag: ClusterTag,
  cluster: string,
  inventory: Inventory,
): ForeignMachine | null {
  const showing = machinesShowing(inventory.at(cloud), tag.name)
    .filter(
      (machine) =>
        machine.displayName !== `${tag.name}-bastion` &&
        clusterTagsOf(machine, inventory.registry).every(
          ({ detail }) => detail.startsWith(tag.detail) || tag.detail.startsWith(detail),
        ),
    )
    .map((machine) => ({ machine, node: nodeOn(machine, inventory) }));
  const onOurs = showing.some(({ node }) => node?.source === cluster);
  // Once our own nodes are named so, a longer name that starts the same way is no sign of another cluster.
  const foreignMachines = showing.filter(
    ({ machine, node }) =>
      node?.source !== cluster && !(onOurs && clusterTagsOf(machine, inventory.registry).length === 0),
  );
  const [oldest] = foreignMachines
    .map(({ machine, node }) => ({
      label: machine.displayName ?? machine.name,
      createdAt: onOurs && !node ? machine.createdAt : null,
    }))
    .sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0));
  return oldest ?? null;
}

/** The name that a cluster's own machines give it, when none of them gives it this one. */
function otherNameOf(cluster: string, cloud: string, name: string, inventory: Inventory): string | null {
  const isOurs = (machine: Machine): boolean => nodeOn(machine, inventory)?.source === cluster;
  if (machinesShowing(inventory.at(cloud), name).some(isOurs)) return null;
  const names = (machine: Machine): string[] =>
    clusterTagsOf(machine, inventory.registry).flatMap((tag) => (tag.identifies ? tag.name : []));
  const named = inventory
    .at(cloud)
    .list(Machines)
    .find((machine) => names(machine).length > 0 && isOurs(machine));
  return named ? (names(named)[0] ?? null) : null;
}

function inferFromDisks(cloud: string, key: string, inventory: Inventory): TagInference {
  const clusterLinks = clusterLinksIn(cloud, inventory);
  const links = clusterLinks.filter(({ tag }) => tag?.key === key);
  const naming = [...new Set(links.flatMap(({ how, cluster }) => (how !== "attached" && cluster ? cluster : [])))];
  const [cluster] = naming;
  const disputed = (why: string, adopted = false): TagInference => ({ state: "disputed", why, adopted });
  if (!cluster)
    return links.length > 0
      ? disputed(
          "Other disks with this tag are attached to machines, so a cluster is using it, but no PV of a connected cluster names any of them.",
        )
      : { state: "unseen" };
  if (naming.length > 1) return disputed(`PVs of ${listOf(naming)} all name disks with this tag.`);
  if (links.some((link) => link.how === "attached" && link.cluster !== cluster))
    return disputed(`A disk with this tag is attached to a machine that is not a node of ${cluster}.`);
  if (!links.some(({ how }) => how === "named"))
    return disputed(
      `The disks of ${cluster} that have this tag were restored or taken over, and may carry another cluster's tags.`,
      true,
    );
  const rivals = clusterLinks.flatMap((link) =>
    link.cluster === cluster && link.how !== "attached" && link.tag && link.tag.key !== key ? `"${link.tag.name}"` : [],
  );
  if (rivals.length > 0)
    return disputed(
      `PVs of ${cluster} also name disks tagged ${listOf([...new Set(rivals)])}, so some of its disks carry stale tags.`,
      true,
    );
  return { state: "learned", cluster };
}

/** Which connected cluster a tag belongs to, going by the disks that its PVs name. */
export function inferTagOwner(disk: Disk, tag: ClusterTag, inventory: Inventory): TagInference {
  const [cloud, key] = [disk.source, tagKey(disk, tag)];
  const inference = inventory.derive(`inference|${cloud}|${key}`, (of) => inferFromDisks(cloud, key, of));
  if (inference.state !== "learned" || !inventory.source(cloud)?.live) return inference;
  // The answer below comes from the cache. This read makes unread machines count against it.
  machinesShowing(inventory.at(cloud), tag.name);
  const { cluster } = inference;
  const other = inventory.derive(`other-name|${cloud}|${tag.name}|${cluster}`, (of) =>
    otherNameOf(cluster, cloud, tag.name, of),
  );
  if (other)
    return {
      state: "disputed",
      why: `PVs of ${cluster} name disks with this tag, but its machines are tagged "${other}".`,
    };
  const foreignMachine = inventory.derive(`foreignMachine|${cloud}|${key}|${cluster}`, (of) =>
    foreignMachineShowing(cloud, tag, cluster, of),
  );
  if (!foreignMachine || !inventory.isOlderThan(foreignMachine.createdAt, JOINING_MS)) return inference;
  return {
    state: "disputed",
    why: `Machine ${foreignMachine.label} shows this tag too, and is not a node of ${cluster}.`,
  };
}
