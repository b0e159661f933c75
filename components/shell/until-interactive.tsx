"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { useIsHydrated } from "@/components/ui/use-is-hydrated";

/**
 * A page is on screen before its scripts have run. Until then its buttons and fields are disabled, or what was pressed
 * or typed would seem taken and be lost. Links work all along, and so does the form to sign in.
 */
export function UntilInteractive({ children }: { children: ReactNode }): ReactNode {
  const [isHydrated, path] = [useIsHydrated(), usePathname()];
  return (
    <fieldset role="none" className="contents" disabled={!isHydrated && path !== paths.signIn}>
      {children}
    </fieldset>
  );
}
