"use client";

import clsx from "clsx";
import { Menu, Search } from "lucide-react";
import { usePathname } from "next/navigation";
import { Dialog } from "radix-ui";
import { useEffect, useState, type ReactNode } from "react";
import { useCluster } from "@/components/clusters";
import { ClusterSwitch } from "@/components/clusters/cluster-switch";
import { NarrowingNote } from "@/components/clusters/narrowing-note";
import { ClustersProvider } from "@/components/clusters/provider";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { Account } from "./account";
import { Banners } from "./banners";
import { Logo } from "./logo";
import { Palette } from "./palette";
import { SectionTabs } from "./section-tabs";
import { SideNav } from "./side-nav";
import { SourceSummary } from "./source-summary";
import { StatusBar } from "./status-bar";

function Side(): ReactNode {
  return (
    <div className="flex h-full flex-col gap-2 overflow-y-auto px-3 pb-3">
      <Link href={paths.overview} className="mb-2 flex h-14 shrink-0 items-center px-2 -outline-offset-4">
        <Logo />
      </Link>
      <SideNav />
      <div className="flex-1" />
      <SourceSummary />
      <Account />
    </div>
  );
}

function Drawer(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger
        aria-label="Menu"
        className="-ml-1.5 grid size-8 shrink-0 place-items-center rounded-md hover:bg-hover lg:hidden"
      >
        <Menu />
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-shade" />
        <Dialog.Content
          aria-describedby={undefined}
          onClick={({ target }) => target instanceof Element && target.closest("a") && setOpen(false)}
          className="fixed inset-y-0 left-0 z-40 w-64 border-r bg-page outline-none"
        >
          <Dialog.Title className="sr-only">Menu</Dialog.Title>
          <Side />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function SearchButton(): ReactNode {
  // On a phone it gives its room to the switch.
  const { several } = useCluster();
  const [open, setOpen] = useState(false);
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setOpen((was) => !was);
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <button
        type="button"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setOpen(true)}
        className={clsx(
          "flex h-8 max-w-80 min-w-9 flex-1 items-center gap-2 overflow-hidden rounded-md border bg-surface px-2.5 text-dim hover:border-line-strong",
          several && "max-sm:flex-none",
        )}
      >
        <Search />
        <span className={clsx("flex-1 truncate text-left", several && "max-sm:sr-only")}>Find a volume</span>
        <kbd aria-hidden className="caps max-sm:hidden">
          Ctrl K
        </kbd>
      </button>
      {open && <Palette onClose={() => setOpen(false)} />}
    </>
  );
}

/** A page is laid out as a column: give it a PageHeader or a TabIntro, and then blocks, with no margins of their own. */
export function Shell({ cluster, children }: { cluster?: string; children: ReactNode }): ReactNode {
  if (usePathname() === paths.signIn) return <main className="grid min-h-dvh place-items-center p-4">{children}</main>;
  return (
    <ClustersProvider cluster={cluster}>
      <Frame>{children}</Frame>
    </ClustersProvider>
  );
}

function Frame({ children }: { children: ReactNode }): ReactNode {
  const { chosen } = useCluster();
  return (
    <div className="lg:pl-56">
      <a
        href="#content"
        className="fixed top-2 left-2 z-50 rounded-md border bg-surface px-3 py-2 not-focus:-translate-y-20"
      >
        Skip to content
      </a>
      <aside className="fixed inset-y-0 left-0 w-56 border-r max-lg:hidden">
        <Side />
      </aside>
      <header
        data-tone={chosen ? "info" : undefined}
        className={clsx("sticky top-0 z-30 border-b", chosen ? "border-tone bg-tone-wash" : "bg-page")}
      >
        <div className="mx-auto flex h-14 max-w-400 items-center justify-between gap-3 px-4 sm:px-8">
          <Drawer />
          <div className="flex min-w-0 flex-1 items-center gap-2 sm:gap-3">
            <ClusterSwitch />
            <SearchButton />
          </div>
          <StatusBar />
        </div>
      </header>
      <main
        id="content"
        tabIndex={-1}
        className="mx-auto flex max-w-400 flex-col gap-4 px-4 pt-6 pb-16 outline-none sm:px-8 sm:pt-7"
      >
        <NarrowingNote />
        <Banners />
        <SectionTabs />
        {children}
      </main>
    </div>
  );
}
