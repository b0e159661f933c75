"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { useWhileHydrating } from "@/components/ui/use-while-hydrating";

/**
 * A page is on screen before its scripts have run. Until then its buttons and fields are disabled, or what was pressed
 * or typed would seem taken and be lost. Links work all along, and so does the form to sign in.
 */
export function UntilInteractive({ children }: { children: ReactNode }): ReactNode {
  const isEarly = useWhileHydrating(usePathname() !== paths.signIn);
  return (
    <fieldset role="none" className="contents" disabled={isEarly}>
      {children}
    </fieldset>
  );
}
