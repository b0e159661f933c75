import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link";
import type { Tone } from "./tone";

interface FigureProps {
  label: string;
  icon: LucideIcon;
  tone: Tone;
  href: string;
  note: ReactNode;
  noteClassName?: string;
  children: ReactNode;
}

/** One large number in a row of them, which links to what it counts. */
export function Figure({
  label,
  icon: Icon,
  tone,
  href,
  note,
  noteClassName = "flex min-h-5 flex-wrap items-center gap-x-2 text-[13px]",
  children,
}: FigureProps): ReactNode {
  return (
    <li className="bg-surface">
      <Link href={href} data-tone={tone} className="block h-full px-4 py-3.5 -outline-offset-2 hover:bg-hover/60">
        <span className="flex items-center gap-1.5 caps text-soft">
          <Icon className="size-3.5 stroke-2 text-tone" />
          {label}
        </span>
        <span className="mt-2 block text-[28px] leading-8 font-medium tracking-tight tabular-nums">{children}</span>
        <span className={clsx("mt-1 text-dim", noteClassName)}>{note}</span>
      </Link>
    </li>
  );
}
