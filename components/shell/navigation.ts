import {
  Coins,
  HardDrive,
  LayoutDashboard,
  ListChecks,
  Plug,
  Radar,
  Trash2,
  Workflow,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { paths } from "@/components/paths";

export interface Tab {
  label: string;
  href: string;
  /** The id of an extension's `page`. The tab shows only where a source has what it lists. */
  needs?: string;
}

/** An entry of the side bar. */
export interface Section {
  label: string;
  href: string;
  icon: LucideIcon;
  /** The first is the section's own page. */
  tabs?: Tab[];
  /** Other paths that belong to it. */
  covers?: string[];
}

export const SECTIONS: Section[] = [
  { label: "Overview", href: paths.overview, icon: LayoutDashboard },
  { label: "Findings", href: paths.findings(), icon: Radar },
  {
    label: "Volumes",
    href: paths.volumes(),
    icon: HardDrive,
    covers: ["/volume"],
    // Those that come and go are last, so that the others never move.
    tabs: [
      { label: "All volumes", href: paths.volumes() },
      { label: "Timeline", href: paths.timeline() },
      { label: "StorageClasses", href: paths.storageClasses },
      { label: "VolumeAttributesClasses", href: paths.classes, needs: "classes" },
      { label: "Actors", href: paths.actors, needs: "actors" },
      { label: "Datasets", href: paths.datasets, needs: "datasets" },
    ],
  },
  {
    label: "Costs",
    href: paths.costs,
    icon: Coins,
    tabs: [
      { label: "Waste", href: paths.costs },
      { label: "Oversized", href: paths.oversized },
      { label: "Savings", href: paths.savings() },
      { label: "Monthly report", href: paths.report() },
    ],
  },
  { label: "Maintenance", href: paths.maintenance, icon: Wrench },
  { label: "Policies", href: paths.policies, icon: Workflow },
  {
    label: "Runs",
    href: paths.runs,
    icon: ListChecks,
    covers: ["/plans"],
    tabs: [
      { label: "All runs", href: paths.runs },
      { label: "Approvals", href: paths.approvals },
      { label: "Questions", href: paths.questions },
      { label: "Audit", href: paths.audit() },
    ],
  },
  { label: "Recycle bin", href: paths.bin, icon: Trash2 },
  {
    label: "Sources",
    href: paths.sources,
    icon: Plug,
    tabs: [
      { label: "All sources", href: paths.sources },
      { label: "Import", href: paths.import },
    ],
  },
];

/** The section that a page belongs to, be it a tab or the page of one thing. */
export function sectionAt(pathname: string): Section | undefined {
  return SECTIONS.find(({ href, tabs = [], covers = [] }) =>
    [href, ...tabs.map((tab) => tab.href), ...covers].some(
      (path) => pathname === path || pathname.startsWith(`${path}/`),
    ),
  );
}

/** The open tab is always among them, so that an address with nothing to list still says where it is. */
export function tabsShown(tabs: readonly Tab[], pathname: string, available: readonly string[]): Tab[] {
  return tabs.filter(({ href, needs }) => !needs || href === pathname || available.includes(needs));
}
