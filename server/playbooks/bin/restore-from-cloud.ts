import { z } from "zod";
import type { Registry } from "@/server/extension-points/registry";
import { defineIndex } from "@/server/inventory/fact-index";
import type { Inventory } from "@/server/inventory/inventory";
import { isRetired } from "@/server/inventory/peers";
import { providerOf, requireProvider } from "@/server/inventory/providers";
import { CopyOrigins, type CopyOrigin, type SavedClaim } from "@/server/inventory/safety-copies";
import { Disks, Machines, type Disk, type DiskCopy, type Machine } from "@/server/model/cloud";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import type { Blocker, Choice } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { hasFields } from "../parts/checks";
import { describeDisk, diskIsFree } from "../parts/disks";
import { claimNameChoice, claimRefFor, createClaimStep, nameIsFree, obstaclesTo } from "../parts/saved-claim";
import { phaseIs } from "../parts/steps";
import { tokenOf } from "../parts/token";
import type { PlanDraft, PlanRequest, StepDraft } from "../playbook";
import { recalledDisk } from "./copy-record";
import { restoreOptions } from "./restore";
import { awaitRestored, createsRestoredPv, restoreDiskStep, type NewDisk, type Restored } from "./restored-disk";
import { keyOfStoppedRun, resumableKey, stoppedRestoreOf } from "./stopped-restore";

const name = z.string().trim().max(255).optional();

export const restoreCopyOptions = restoreOptions.extend({
  diskOnly: z.boolean().default(false),
  zone: name,
  resourceGroup: name,
  /** For when the cloud refuses a recorded setting. The copy's own key is still used. */
  defaultSettings: z.boolean().default(false),
  /** Leaves the disk of an earlier restore that stopped. */
  newDisk: z.boolean().default(false),
});

type Options = z.output<typeof restoreCopyOptions>;
type SavedPv = NonNullable<CopyOrigin["pv"]>;

function inGroup({ provider, name: id }: Disk | Machine, registry: Registry): string[] {
  return [providerOf(provider, registry)?.disks.resourceGroupOf?.(id) ?? []].flat();
}

const disksByGroup = defineIndex(Disks, inGroup);
const machinesByGroup = defineIndex(Machines, inGroup);

function toggle(option: "diskOnly" | "defaultSettings" | "newDisk", label: string, options: Options): Choice {
  return { type: "toggle", option, label, value: options[option] };
}

/** A cluster's CSI driver may have rights only where the old disk was. That group may have gone with its cluster. */
function groupFor(copy: DiskCopy, forCluster: boolean, inventory: Inventory): string | undefined {
  const { disks } = requireProvider(copy.provider, inventory.registry);
  const old = disks.resourceGroupOf?.(copy.disk ?? "");
  const cloud = inventory.at(copy);
  const isThere = (group: string): boolean =>
    inventory.optional(() => cloud.find(disksByGroup, group).length + cloud.find(machinesByGroup, group).length > 0);
  return old && (forCluster || isThere(old)) ? old : disks.resourceGroupOf?.(copy.name);
}

function whoHasGroups({ providers }: Registry): string {
  const titles = providers.flatMap(({ title, disks }) => (disks.resourceGroupOf ? title : []));
  return titles.length === 1 ? `Only ${titles[0]} has resource groups.` : "This cloud has no resource groups.";
}

interface DiskPlan {
  disk: NewDisk;
  moved: boolean;
  losses: string[];
  warnings: string[];
  blockers: Blocker[];
  choices: Choice[];
}

function planDisk(
  copy: DiskCopy,
  origin: CopyOrigin | undefined,
  group: string | undefined,
  options: Options,
  registry: Registry,
): DiskPlan {
  const { copies } = requireProvider(copy.provider, registry);
  const { type: diskType, replicaZones, isReplicated, unrecorded, ...was } = recalledDisk(copy, origin, copies);
  const zone = options.zone || was.zone;
  const place = group && (options.resourceGroup || group);
  const optional = Object.keys(was.settings).filter((setting) => !(setting in (copy.encryption ?? {})));
  const settings = { ...copy.encryption, ...(!options.defaultSettings && was.settings) };
  const moved = zone !== was.zone;
  const planned = { copy, zone, diskType, settings, moved };
  const objections = [
    moved && isReplicated && "The disk was replicated across zones, so no zone can be chosen for it.",
    ...(copies?.restoreBlockers?.(planned) ?? []),
    options.resourceGroup && !group && whoHasGroups(registry),
  ];
  const warnings = [
    unrecorded.length > 0 &&
      "This copy has no record of the disk's settings, so the new disk gets the cloud's defaults. Compare it with its StorageClass before you use it.",
    ...(copies?.restoreWarnings?.(planned) ?? []),
  ];
  const text = (option: string, label: string, value: string): Choice => ({ type: "text", option, label, value });
  return {
    disk: { zone, diskType, settings, replicaZones, place },
    moved,
    losses: [
      ...was.lost,
      ...unrecorded,
      ...(options.defaultSettings ? optional.map((setting) => `its setting ${setting}`) : []),
      ...(origin ? [] : ["its tags", "any PV and PVC"]),
    ],
    warnings: warnings.flatMap((warning) => warning || []),
    blockers: objections.flatMap((message) => (message ? { message } : [])),
    choices: [
      ...(isReplicated ? [] : [text("zone", "Zone", zone ?? "")]),
      ...(place ? [text("resourceGroup", "Resource group", place)] : []),
      ...(optional.length > 0
        ? [
            {
              ...toggle("defaultSettings", "Use the cloud's default settings", options),
              help: `For when the cloud refuses one of those on record: ${optional.join(", ")}.`,
            },
          ]
        : []),
    ],
  };
}

function pvStep(pv: SavedPv, claim: SavedClaim | null, restored: Restored & { moved: boolean }): StepDraft {
  const { source, labels, annotations } = pv;
  const { claimRef, ...spec } = pv.spec;
  const target = { source, kind: PersistentVolumes.kind, name: `restored-${tokenOf(restored.key)}` };
  // With no claimRef, any claim could take the data.
  const { namespace, name } = claim ?? ((claimRef ?? {}) as { namespace?: string; name?: string });
  const reserved = {
    ...spec,
    ...(name && { claimRef: { namespace: namespace ?? "", name } }),
    ...(!claim && { persistentVolumeReclaimPolicy: "Retain" }),
  };
  return {
    title: `Create ${describeRef(target)}`,
    reason: name
      ? `It is reserved for PVC ${namespace}/${name}, so that no other can take the data.`
      : "It is the old PV, on the new disk.",
    target,
    select: createsRestoredPv({
      ...restored,
      target,
      metadata: { name: target.name, labels, annotations },
      spec: reserved,
    }),
    done: [hasFields({ target, expect: [] })],
  };
}

function isReachable({ source, identity }: SavedPv, inventory: Inventory): boolean {
  const cluster = inventory.source(source);
  return cluster?.live === true && (cluster.identity ?? null) === identity && !isRetired(source, inventory);
}

export function fromCloud(
  copy: DiskCopy,
  { options, planId, stopped: run }: PlanRequest<Options>,
  inventory: Inventory,
): Omit<PlanDraft, "title" | "undo"> {
  const origin = inventory.recall(CopyOrigins, copy.key ?? "");
  const reachable = origin?.pv && isReachable(origin.pv, inventory);
  const pv = reachable && !options.diskOnly ? origin.pv : null;
  const group = groupFor(copy, pv !== null, inventory);
  const { disk, moved, losses, warnings, blockers, choices } = planDisk(
    copy,
    origin,
    group,
    options,
    inventory.registry,
  );
  const lead = losses.length > 0 ? `Not everything can come back: ${listOf(losses, Infinity)}. ` : "";
  if (reachable) choices.unshift(toggle("diskOnly", "Restore only the disk", options));
  const runKey = keyOfStoppedRun(copy, run, inventory);
  if (!pv) {
    if (origin?.pv && !reachable)
      warnings.push(`Its cluster, ${origin.pv.source}, is no longer connected, so no PV or PVC is made.`);
    const steps = [
      restoreDiskStep(copy, origin, { source: copy.source, key: runKey ?? planId }, disk, inventory.registry),
    ];
    return { summary: `${lead}Makes a new disk from the copy.`, steps, warnings, blockers, choices };
  }

  const claim = origin?.claim ? { ...origin.claim, name: options.claimName ?? origin.claim.name } : null;
  const stopped = stoppedRestoreOf(copy, pv.source, claim, inventory);
  const wantsAnother = options.newDisk || options.zone || options.resourceGroup || options.defaultSettings;
  const earlier = wantsAnother ? undefined : stopped;
  const restored = { source: copy.source, key: earlier?.key ?? runKey ?? resumableKey(copy, planId) };
  const diskStep: StepDraft = earlier
    ? {
        title: `Wait until ${describeDisk(earlier.disk)} is ready`,
        reason: "An earlier restore of this copy made it and then stopped. Nothing is known to have used it.",
        target: refOf(earlier.disk),
        ...awaitRestored(restored),
      }
    : restoreDiskStep(copy, origin, restored, disk, inventory.registry);
  const makePv = {
    ...pvStep(pv, claim, { ...restored, moved: earlier ? earlier.disk.zone !== disk.zone : moved }),
    preconditions: earlier ? [diskIsFree({ target: earlier.disk })] : [],
  };
  const claimSteps = claim
    ? [
        createClaimStep(
          pv.source,
          claim,
          { volumeName: earlier?.pv?.name ?? makePv.target.name },
          {
            reason: "It names the new PV, so it can bind to no other.",
            preconditions: earlier?.pv ? [hasFields({ target: earlier.pv, expect: [phaseIs("Available")] })] : [],
          },
        ),
      ]
    : [];
  const rest = listOf([...(earlier?.pv ? [] : ["a PV"]), ...(claim ? ["the PVC"] : [])]);
  return {
    summary: `${lead}${earlier ? "Takes the disk that an earlier restore made, and makes" : "Makes a new disk from the copy, and"} ${rest} in ${pv.source}.`,
    steps: [
      // Safety rule 12: no disk is made for a claim that could not follow.
      { ...diskStep, preconditions: claim ? [nameIsFree({ target: claimRefFor(pv.source, claim) })] : [] },
      ...(earlier?.pv ? [] : [makePv]),
      ...claimSteps,
    ],
    warnings,
    blockers: [...blockers, ...(claim ? obstaclesTo(pv.source, claim, inventory) : [])],
    choices: [
      ...(claim ? [claimNameChoice(claim)] : []),
      ...choices,
      ...(stopped ? [toggle("newDisk", `Make a new disk, and leave ${describeDisk(stopped.disk)}`, options)] : []),
    ],
    locks: [refOf(copy)],
  };
}
