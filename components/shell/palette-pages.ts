import { Anchor, KeyRound, type LucideIcon } from "lucide-react";
import { paths } from "@/components/paths";
import { SECTIONS } from "./navigation";

export interface PalettePage {
  label: string;
  href: string;
  icon: LucideIcon;
  /** The label of the section that it is in. */
  under?: string;
}

const EVERY_PAGE: PalettePage[] = [
  ...SECTIONS,
  ...SECTIONS.flatMap(({ label: under, icon, tabs = [] }) => tabs.slice(1).map((tab) => ({ ...tab, icon, under }))),
  { label: "Held and idle", href: paths.volumes({ idle: true }), icon: Anchor, under: "Volumes" },
  { label: "API tokens", href: paths.tokens, icon: KeyRound },
];

/** With nothing typed, only the side bar's entries. A tab that no source has anything for is still found. */
export function pagesMatching(typed: string): PalettePage[] {
  const squeezed = (text: string): string => text.toLowerCase().replaceAll(" ", "");
  return typed ? EVERY_PAGE.filter(({ label }) => squeezed(label).includes(squeezed(typed))) : SECTIONS;
}
