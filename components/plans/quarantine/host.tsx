"use client";

import dynamic from "next/dynamic";
import { usePathname } from "next/navigation";
import { createContext, useState, type ReactNode } from "react";
import type { PanelRequest } from "./panel";

const QuarantinePanel = dynamic(() => import("./panel").then((module) => module.QuarantinePanel), { ssr: false });

/** `path` is the page that asked. */
type Shown = PanelRequest & { path: string };

export const ShowInPlace = createContext<(request: Shown) => void>(() => undefined);

/** Holds the panel above the pages, because a row is removed as soon as its finding is. */
export function QuarantineHost({ children }: { children: ReactNode }): ReactNode {
  const path = usePathname();
  const [shown, show] = useState<Shown | null>(null);
  if (shown && shown.path !== path) show(null);
  return (
    <ShowInPlace value={show}>
      {children}
      {shown && <QuarantinePanel key={shown.plan.id} request={shown} close={() => show(null)} />}
    </ShowInPlace>
  );
}
