"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { PageTitle } from "@/components/ui/page-header";
import { Account } from "./account";
import { Logo } from "./logo";
import { ThemeSwitch } from "./status-bar";

/** For someone who has no role, and answers for a team. It reads nothing that they may not. */
export function OwnerShell({ children }: { children: ReactNode }): ReactNode {
  const isList = usePathname() === paths.questions;
  return (
    <>
      <header className="sticky top-0 z-30 border-b bg-page">
        <div className="mx-auto flex h-14 max-w-6xl items-center gap-2 px-4 sm:px-8">
          <Link href={paths.questions} className="mr-auto flex shrink-0">
            <Logo />
          </Link>
          <Account className="min-w-0" />
          <ThemeSwitch />
        </div>
      </header>
      <main className="mx-auto flex max-w-6xl flex-col gap-4 px-4 pt-6 pb-16 sm:px-8 sm:pt-7">
        {isList && <PageTitle>Questions</PageTitle>}
        {children}
      </main>
    </>
  );
}
