"use client";

import { RotateCcw } from "lucide-react";
import { useState, type ReactNode } from "react";
import { toast } from "sonner";
import { useAction, useCannotChange, useSession } from "@/components/data/hooks";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { resetDemo } from "@/server/actions/demo";

export function ResetDemo(): ReactNode {
  const demo = useSession()?.demo;
  const cannotChange = useCannotChange();
  const reset = useAction(resetDemo, { onSuccess: () => toast("The demo's incidents are set up again.") });
  if (!demo?.canReset) return null;
  return (
    <Button icon={RotateCcw} busy={reset.isPending} disabledReason={cannotChange} onClick={() => reset.mutate({})}>
      Reset the demo
    </Button>
  );
}

export function DemoIncidents(): ReactNode {
  const incidents = useSession()?.demo?.incidents ?? [];
  const [showAll, setShowAll] = useState(false);
  const featured = incidents.filter((incident) => incident.featured);
  const others = incidents.filter((incident) => !incident.featured);
  if (incidents.length === 0) return null;
  return (
    <section aria-label="Demo: try an incident" className="overflow-clip rounded-lg border bg-surface">
      <div className="flex flex-wrap items-center gap-x-4 px-4 py-1.5 xl:flex-nowrap">
        <h2 className="shrink-0 caps text-soft xl:w-28">Demo: try an incident</h2>
        <ul className="grid min-w-0 flex-1 gap-x-1 max-xl:order-last max-xl:-mx-2 max-xl:basis-full sm:grid-cols-2 xl:auto-cols-fr xl:grid-flow-col xl:grid-cols-none">
          {featured.map(({ id, title, story, link }) => (
            <li key={id}>
              <Link
                href={link}
                title={story}
                className="flex h-full items-center rounded-md px-2 py-1 text-[13px] leading-4 font-medium text-accent hover:bg-hover"
              >
                {title}
              </Link>
            </li>
          ))}
        </ul>
        {others.length > 0 && (
          <Button
            size="sm"
            variant="ghost"
            className="-mr-2 ml-auto whitespace-nowrap"
            aria-expanded={showAll}
            onClick={() => setShowAll(!showAll)}
          >
            {showAll ? "Show fewer" : `Show ${others.length} more`}
          </Button>
        )}
      </div>
      {showAll && (
        <ul className="-mr-px grid grid-cols-[repeat(auto-fit,minmax(min(100%,16rem),1fr))]">
          {others.map(({ id, title, story, link }) => (
            <li key={id} className="border-t border-r">
              <Link href={link} className="block h-full px-4 py-2.5 -outline-offset-2 hover:bg-hover/60">
                <span className="block text-[13px] leading-4.5 font-medium text-accent">{title}</span>
                <span className="mt-1 block text-xs leading-4.5 text-dim">{story}</span>
              </Link>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
