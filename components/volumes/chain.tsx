import clsx from "clsx";
import { Boxes, Cable, Database, FileBadge, HardDrive, Server, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { CopyButton } from "@/components/ui/command";
import type { ChainItem, ChainLink } from "@/server/views/volume-chain";

const ICONS: Record<ChainLink["role"], LucideIcon> = {
  Workload: Boxes,
  Actor: Boxes,
  PVC: FileBadge,
  PV: Database,
  Attachment: Cable,
  Node: Server,
  Disk: HardDrive,
};

/** The links whose names get pasted into a command. */
const COPIED = new Set<ChainLink["role"]>(["PVC", "PV", "Disk"]);

function Item({
  item: { name, state, faulty, note },
  of: role,
}: {
  item: ChainItem;
  of: ChainLink["role"];
}): ReactNode {
  return (
    <div className="space-y-1.5 p-2.5 wrap-anywhere">
      <p className="text-[13px] leading-4.5 font-medium">
        {COPIED.has(role) && (
          <span className="float-right -mt-1 -mr-1 -mb-0.5">
            <CopyButton text={name} label={`Copy the ${role === "Disk" ? "disk" : role}'s name`} />
          </span>
        )}
        {name}
      </p>
      {note && <p className="text-xs text-dim">{note}</p>}
      {state && <Badge tone={faulty ? "danger" : "quiet"}>{state}</Badge>}
    </div>
  );
}

/** Across on a wide screen and down on a narrow one. A missing link is a dashed gap. */
export function Chain({ links }: { links: ChainLink[] }): ReactNode {
  return (
    <ol aria-label="Chain" className="grid auto-cols-fr p-4 xl:grid-flow-col">
      {links.map(({ role, items, more, gap }, at) => {
        const Icon = ICONS[role];
        const next = links[at + 1];
        const faulty = items.some((item) => item.faulty);
        return (
          <li
            key={role}
            aria-label={role}
            data-tone={faulty ? "danger" : "good"}
            className="flex min-w-0 gap-3 xl:flex-col xl:gap-2.5"
          >
            <div className="flex flex-col items-center xl:flex-row">
              <span
                className={clsx(
                  "grid size-8 shrink-0 place-items-center rounded-full border",
                  gap ? "border-dashed border-dim text-dim" : "border-tone-line bg-tone-wash text-tone",
                )}
              >
                <Icon />
              </span>
              <span aria-hidden className="mx-2 caps text-soft max-xl:hidden">
                {role}
              </span>
              {next && (
                <span
                  className={clsx(
                    "flex-1 max-xl:my-1 max-xl:border-l xl:mr-2 xl:border-t",
                    gap || next.gap ? "border-dashed border-line-strong" : "border-accent",
                  )}
                />
              )}
            </div>
            <div className={clsx("flex min-w-0 flex-1 flex-col", next && "max-xl:pb-3 xl:pr-3")}>
              <p className="flex h-8 items-center caps text-soft xl:sr-only">{role}</p>
              <div
                className={clsx(
                  "flex-1 divide-y rounded-md border",
                  gap ? "border-dashed border-line-strong" : "bg-sunken",
                )}
              >
                {items.map((item, index) => (
                  <Item key={index} item={item} of={role} />
                ))}
                {more > 0 && <p className="p-2.5 text-xs text-dim">and {more} more</p>}
                {gap && (
                  <div className="space-y-1.5 p-2.5 wrap-anywhere text-dim">
                    <p className="text-[13px] leading-4.5">{gap.title}</p>
                    {gap.note && <p className="text-xs">{gap.note}</p>}
                  </div>
                )}
              </div>
            </div>
          </li>
        );
      })}
    </ol>
  );
}
