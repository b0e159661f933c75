import type { RuleSet } from "@/server/findings/rule";
import type { HolderSource } from "@/server/holders/holder-source";
import type { Chain } from "@/server/inventory/chains/chain";
import type { Kind } from "@/server/model/fact";
import type { Layout } from "@/server/model/layouts";
import type { PlaybookSet } from "@/server/playbooks/playbook";
import type { ExportFormat } from "@/server/sources/exports/format";
import type { ActHandler } from "./act-handler";
import type { ActorSystem } from "./actor-system";
import type { Backend } from "./backend";
import type { DiskMaker } from "./disk-tags";
import type { ExtensionSource } from "./extension-source";
import type { FullDiskReporter } from "./full-disk";
import type { KnownManagers, StatefulApp } from "./managers";
import type { StorageNaming } from "./storage-naming";
import type { VolumeGenerator } from "./volume-generator";

/** What Unberth knows of one operator, backend or outside system. Every part but the id is optional. */
export interface Extension extends HolderSource {
  /** The storage systems that keep a Kubernetes object for each volume. */
  backends?: readonly Backend[];
  /** How its drivers and protocols name storage. */
  storage?: StorageNaming;
  /** For an operator that makes and removes claims and PVs itself. */
  generator?: VolumeGenerator;
  /** What it knows of the tools that mark volumes as theirs. */
  managers?: KnownManagers;
  /** For an application that runs as a plain StatefulSet. */
  statefulApp?: StatefulApp;
  /** For an operator that says when a pod of its own fails for want of space. */
  reportsFullDisk?: FullDiskReporter;
  /** How to tell its data on a volume, by the names of the files. */
  layouts?: readonly Layout[];
  /** How its own facts become volumes. */
  chains?: readonly Chain[];
  /** How to tell the cloud disks that it made. */
  diskMaker?: DiskMaker;
  /** For a tool that makes clusters: why one of this name may still exist, though no cloud shows a sign of it. */
  doubtThatClusterIsGone?(name: string): string | null;
  /** What tells it to leave a helper pod alone: to give it no sidecar, not to evict it, not to back it up. */
  helperOptOut?: { labels?: Record<string, string>; annotations?: Record<string, string> };
  /** Its own findings. */
  rules?: RuleSet & {
    /** Its findings name the cause even where a node's or a backend's rule also calls the subject stuck. */
    goFirst?: boolean;
  };
  /** Its own playbooks, with their checks and selections. */
  playbooks?: PlaybookSet;
  /** One for each act type that it adds to `ExtensionActs`. */
  acts?: readonly ActHandler[];
  /** For a system whose workloads use disks without pods. */
  actorSystem?: ActorSystem;
  /** How to configure and read it, if it is neither a cluster nor a cloud. */
  source?: ExtensionSource;
  /** For one with a page of its own: the page's id, and the kind that it lists. Its tab shows only where there are any. */
  page?: { id: string; kind: Kind };
  /** The files that can stand in for a live source. */
  exportFormats?: readonly ExportFormat[];
}
