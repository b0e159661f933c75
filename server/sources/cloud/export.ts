import { DiskCopies, Disks, Machines, ManagedClusters, type Disk } from "@/server/model/cloud";
import type { Coverage, Kind } from "@/server/model/fact";
import { listOf } from "@/server/model/words";
import type { ExportFile, ExportFormat } from "../exports/format";
import { isFailure } from "../exports/noise";

export interface DiskListing {
  disks: Disk[];
  /** Why the file is known to hold only a part. */
  cutShort?: string;
  limits?: string[];
}

export interface DiskExport extends Omit<ExportFormat, "system" | "command" | "read"> {
  command: string;
  limits?: string[];
  /** Which of managed clusters and copies this cloud does not offer, so that an export cannot lack them. */
  notOffered?: readonly Kind[];
  read(file: ExportFile, source: string): DiskListing;
}

const BESIDE_DISKS: [Kind, string][] = [
  [Machines, "machines"],
  [ManagedClusters, "managed clusters"],
  [DiskCopies, "copies"],
];
const NOT_OFFERED: Coverage = { state: "complete", served: false };

function limitsOf({ notOffered = [] }: DiskExport): string[] {
  const lacking = BESIDE_DISKS.flatMap(([kind, name]) => (notOffered.includes(kind) ? [] : name));
  return [
    `It lists no ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(lacking)}, so it cannot show that any of those is gone.`,
    "It does not say which account or region it covers, or whether it was filtered.",
  ];
}

/** Of two listings of one disk, the one in use wins, with the tags of both. */
function merged(first: Disk, second: Disk): Disk {
  const firstWins = first.state === second.state ? second.tags === null : second.state === "available";
  const tags = first.tags || second.tags ? { ...first.tags, ...second.tags } : null;
  return { ...(firstWins ? first : second), tags };
}

/** A cloud's list of disks as an export. It never speaks for machines, even when the user calls it complete. */
export function diskExport(format: DiskExport): ExportFormat {
  return {
    ...format,
    system: "cloud",
    command: () => format.command,
    read(files, { source }) {
      const disks = new Map<string, Disk>();
      const limits = new Set(format.limits);
      const warnings: string[] = [];
      let coverage: Coverage = { state: "complete" };
      // The tables of one file share its noise.
      const failed = new Set([...new Set(files.map(({ noise }) => noise))].filter((noise) => noise.some(isFailure)));
      for (const file of files) {
        const listing = format.read(file, source);
        for (const disk of listing.disks) {
          const earlier = disks.get(disk.name);
          disks.set(disk.name, earlier ? merged(earlier, disk) : disk);
        }
        for (const limit of listing.limits ?? []) limits.add(limit);
        const cut = listing.cutShort ?? (failed.has(file.noise) && "it reports an error");
        if (!cut) continue;
        const [reason, fix] = [`${file.name} is not the whole list: ${cut}.`, `Run: ${format.command}`];
        coverage = { state: "partial", reason, fix };
        warnings.push(`${reason} ${fix}`);
      }
      const unsettled = new Set(
        [...disks.values()].flatMap((disk) => (disk.state === "busy" ? `"${disk.providerState}"` : [])),
      );
      if (unsettled.size > 0)
        limits.add(
          `A disk whose state is ${listOf([...unsettled])} is taken to be changing, and is not called unused.`,
        );
      const unread: Coverage = {
        state: "not-exported",
        reason: "The export lists only disks.",
        fix: "Connect the cloud itself.",
      };
      return {
        limits: [...limits, ...limitsOf(format)],
        warnings: [...new Set(warnings)],
        kinds: [
          { kind: Disks, facts: [...disks.values()], coverage },
          ...BESIDE_DISKS.map(([kind]) => ({
            kind,
            facts: [],
            coverage: format.notOffered?.includes(kind) ? NOT_OFFERED : unread,
          })),
        ],
      };
    },
  };
}
