"use client";

import clsx from "clsx";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { ApprovalCount } from "./approval-count";
import { sectionAt, SECTIONS } from "./navigation";

export function SideNav(): ReactNode {
  const open = sectionAt(usePathname());
  return (
    <nav aria-label="Main">
      <ul className="space-y-0.5">
        {SECTIONS.map(({ label, href, icon: Icon }) => {
          const current = href === open?.href;
          return (
            <li key={href}>
              <Link
                href={href}
                aria-current={current ? "page" : undefined}
                data-tone="good"
                className={clsx(
                  "flex h-9 items-center gap-2.5 rounded-md px-2.5",
                  current ? "bg-tone-wash font-medium text-tone" : "text-soft hover:bg-hover hover:text-ink",
                )}
              >
                <Icon className={current ? undefined : "text-dim"} />
                {label}
                {href === paths.runs && <ApprovalCount worded />}
              </Link>
            </li>
          );
        })}
      </ul>
    </nav>
  );
}
