import { cleanerOf, cleanerSparing } from "@/server/inventory/disks/cleaners";
import { shortName } from "@/server/inventory/disks/marks";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import type { Disk } from "@/server/model/cloud";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import type { Choice, PlanTable } from "@/server/model/plan";
import { formatBytes } from "@/server/model/words";
import type { StorageOutcome } from "./storage-outcome";
import { isUnsafeKeeper, type VolumeOutcome, type TeardownChoices } from "./volume-outcomes";

type Forecast = [text: string, tone: "good" | "warning" | "danger" | undefined];

/** Deleting a cluster runs no CSI driver, so a reclaim policy does nothing either way. */
function forecastFor(
  { volume, retained, storageOutcome }: VolumeOutcome,
  cluster: Scope,
  inventory: Inventory,
): Forecast {
  const [disk] = volume.disks;
  const goesWith = (what: string): Forecast =>
    retained ? [`Destroyed despite Retain, with ${what}`, "danger"] : [`Deleted with ${what}`, undefined];
  if (storageOutcome.state === "goes-with-node") return goesWith("its node");
  if (storageOutcome.state === "goes-with-cluster") return goesWith(storageOutcome.in);
  if (storageOutcome.state === "may-go") return [`Leaked, or lost if ${storageOutcome.if}`, "warning"];
  if (disk && cleanerSparing(disk, inventory.registry)) return ["Kept", "good"];
  const cleaner = disk && cleanerOf(disk, inventory.registry);
  if (disk && cleaner?.selects(disk, cluster, inventory))
    return retained
      ? [`Destroyed despite Retain, by ${cleaner.name}`, "danger"]
      : [`Deleted by ${cleaner.name}, or leaked if that stalls`, "warning"];
  return [retained ? "Leaked: the disk stays, with no PV" : "Leaked", "warning"];
}

function keeperOutcome(storageOutcome: StorageOutcome): string {
  switch (storageOutcome.state) {
    case "outlives":
      return "Kept";
    case "goes-with-node":
      return "Left as it is, and lost with its node";
    case "goes-with-cluster":
      return `Cannot be kept in ${storageOutcome.in}`;
    case "may-go":
      return `Left as it is, and lost if ${storageOutcome.if}`;
  }
}

function outcomeOf({ keep, forced, retained, storageOutcome }: VolumeOutcome): string {
  if (!keep) return retained ? "Deleted, as you chose" : "Deleted";
  return forced ? `${keeperOutcome(storageOutcome)}. ${forced}` : keeperOutcome(storageOutcome);
}

function sizeOf(bytes: number | null): string {
  return bytes === null ? "" : formatBytes(bytes);
}

export function forecastTable(
  outcomes: readonly VolumeOutcome[],
  roots: readonly Disk[],
  cluster: Scope,
  inventory: Inventory,
): PlanTable {
  const rows = outcomes.map((outcome) => {
    const { pv, bytes } = outcome.volume;
    const [forecast, tone] = forecastFor(outcome, cluster, inventory);
    const cells = [outcome.label, sizeOf(bytes), pv ? reclaimPolicyOf(pv) : "No PV", forecast, outcomeOf(outcome)];
    return { cells, tone: isUnsafeKeeper(outcome) ? ("danger" as const) : tone };
  });
  const rootRows = roots.map((disk) => ({
    cells: [
      shortName(disk),
      sizeOf(disk.bytes),
      "Root disk",
      "Deleted with its machine, or leaked",
      "Deleted if it is left",
    ],
  }));
  return {
    title: "Forecast",
    columns: ["Volume", "Size", "Policy", "If the cluster were deleted now", "With this plan"],
    rows: [...rows.toSorted((a, b) => Number(b.tone === "danger") - Number(a.tone === "danger")), ...rootRows],
  };
}

export function keeperChoices(outcomes: readonly VolumeOutcome[]): Choice[] {
  const choice = (
    option: keyof TeardownChoices,
    label: string,
    help: string,
    among: VolumeOutcome[],
    chosen: (outcome: VolumeOutcome) => boolean,
  ): Choice[] => {
    const values = among.map(({ key, label: name, volume, forced }) => ({
      value: key,
      label: name,
      help: sizeOf(volume.bytes),
      disabled: forced,
    }));
    return among.length > 0
      ? [{ type: "many", option, label, help, values, value: among.filter(chosen).map(({ key }) => key) }]
      : [];
  };
  return [
    ...choice(
      "keep",
      "Keep these",
      "They get Retain and a keep mark on the disk. The rest are deleted.",
      outcomes.filter(({ retained }) => !retained),
      ({ keep }) => keep,
    ),
    ...choice(
      "giveUp",
      "Delete these Retain volumes too",
      "Each is kept unless you choose it here.",
      outcomes.filter(({ retained }) => retained),
      ({ keep }) => !keep,
    ),
  ];
}
