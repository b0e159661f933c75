"use client";

import clsx from "clsx";
import { Boxes, ChevronsUpDown, Funnel, X } from "lucide-react";
import { Popover } from "radix-ui";
import { useState, type ReactNode } from "react";
import { chooseCluster } from "./choice";
import { ClusterChoices } from "./cluster-choices";
import { useCluster } from "./use-cluster";

export const SWITCH_ID = "cluster-switch";

/** Narrows the whole app. It is there only with several clusters. */
export function ClusterSwitch(): ReactNode {
  const { chosen, several, dropped } = useCluster();
  const [open, setOpen] = useState(false);
  if (!several) return null;
  const Icon = chosen ? Funnel : Boxes;
  function choose(id: string | null): void {
    setOpen(false);
    chooseCluster(id, dropped);
  }
  return (
    <div
      data-tone="info"
      className={clsx(
        "flex h-8 min-w-0 rounded-md border",
        chosen ? "border-tone bg-tone font-medium text-on-solid" : "bg-surface hover:border-line-strong",
      )}
    >
      <Popover.Root open={open} onOpenChange={setOpen}>
        <Popover.Trigger
          id={SWITCH_ID}
          className="flex max-w-72 min-w-0 items-center gap-1.5 rounded-md px-2 sm:gap-2 sm:px-2.5"
        >
          <Icon className={clsx(!chosen && "text-dim max-sm:hidden")} />
          <span className="truncate">{chosen ? `Only ${chosen}` : "All clusters"}</span>
          <ChevronsUpDown className={clsx("size-3.5!", chosen ? "max-sm:hidden" : "text-dim")} />
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            aria-label="Choose a cluster"
            align="start"
            sideOffset={6}
            collisionPadding={12}
            className="z-40 w-80 max-w-[calc(100vw-1.5rem)] overflow-hidden rounded-lg border border-line-strong bg-surface shadow-xl"
          >
            <ClusterChoices choose={choose} />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
      {chosen && (
        <button
          type="button"
          aria-label="Stop narrowing"
          title="Show all clusters"
          onClick={() => chooseCluster(null)}
          className="grid w-8 shrink-0 place-items-center rounded-r-md border-l border-on-solid/30 max-sm:hidden"
        >
          <X />
        </button>
      )}
    </div>
  );
}
