"use client";

import clsx from "clsx";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { PageTitle } from "@/components/ui/page-header";
import { ApprovalCount } from "./approval-count";
import { sectionAt, tabsShown } from "./navigation";

/** The heading and the tabs of a page that is a tab. They are outside the page, so a tab keeps the focus. */
export function SectionTabs(): ReactNode {
  const pathname = usePathname();
  const available = useSources().all.flatMap(({ pages }) => pages);
  const section = sectionAt(pathname);
  if (!section?.tabs?.some(({ href }) => href === pathname)) return null;
  return (
    <header className="flex flex-wrap items-baseline gap-x-8 gap-y-1 border-b">
      <div className="max-sm:w-full">
        <PageTitle>{section.label}</PageTitle>
      </div>
      <nav aria-label={section.label} className="-mb-px min-w-0">
        <ul className="flex flex-wrap gap-x-5">
          {tabsShown(section.tabs, pathname, available).map(({ label, href }) => (
            <li key={href}>
              <Link
                href={href}
                aria-current={href === pathname ? "page" : undefined}
                className={clsx(
                  "flex items-center gap-2 border-b-2 py-2 font-medium whitespace-nowrap sm:pt-0 sm:pb-3",
                  href === pathname
                    ? "border-accent text-ink"
                    : "border-transparent text-dim hover:border-line-strong hover:text-ink",
                )}
              >
                {label}
                {href === paths.approvals && <ApprovalCount />}
              </Link>
            </li>
          ))}
        </ul>
      </nav>
    </header>
  );
}
