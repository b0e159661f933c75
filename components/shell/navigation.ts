import {
  Anchor,
  Bot,
  Coins,
  HardDrive,
  History,
  KeyRound,
  LayoutDashboard,
  ListChecks,
  MessageCircleQuestion,
  Plug,
  Radar,
  ScrollText,
  SlidersHorizontal,
  Trash2,
  Upload,
  UserCheck,
  Workflow,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { paths } from "@/components/paths";

export const SECTIONS = ["Storage", "Changes", "Set-up"] as const;

export interface Destination {
  section: (typeof SECTIONS)[number];
  label: string;
  href: string;
  icon: LucideIcon;
  /** Other paths that belong to it. */
  covers?: string[];
}

/** The side bar and the command palette both list these. */
export const navigation: Destination[] = [
  { section: "Storage", label: "Overview", href: paths.overview, icon: LayoutDashboard },
  { section: "Storage", label: "Findings", href: paths.findings(), icon: Radar },
  { section: "Storage", label: "Volumes", href: paths.volumes(), icon: HardDrive, covers: ["/volume"] },
  { section: "Storage", label: "Actors", href: "/actors", icon: Bot },
  { section: "Storage", label: "Held and idle", href: paths.idle, icon: Anchor },
  { section: "Storage", label: "Classes", href: paths.classes, icon: SlidersHorizontal },
  { section: "Storage", label: "Costs", href: paths.costs, icon: Coins },
  { section: "Storage", label: "Timeline", href: paths.timeline(), icon: History },
  { section: "Changes", label: "Maintenance", href: paths.maintenance, icon: Wrench },
  { section: "Changes", label: "Policies", href: paths.policies, icon: Workflow },
  { section: "Changes", label: "Runs", href: paths.runs, icon: ListChecks, covers: ["/plans"] },
  { section: "Changes", label: "Approvals", href: paths.approvals, icon: UserCheck },
  { section: "Changes", label: "Questions", href: paths.questions, icon: MessageCircleQuestion },
  { section: "Changes", label: "Recycle bin", href: paths.bin, icon: Trash2 },
  { section: "Changes", label: "Audit", href: paths.audit(), icon: ScrollText },
  { section: "Set-up", label: "Sources", href: paths.sources, icon: Plug },
  { section: "Set-up", label: "Import", href: paths.import, icon: Upload },
  { section: "Set-up", label: "API tokens", href: "/tokens", icon: KeyRound },
];
