"use client";

import type { ReactNode } from "react";
import { useSession } from "@/components/data/hooks";
import { Command } from "@/components/ui/command";

/** For the top of a card that lists owners. It shows only if the config does not say how to find them. */
export function OwnersHint(): ReactNode {
  if (useSession()?.hasOwners !== false) return null;
  return (
    <div className="space-y-2 border-b px-4 py-3 text-[13px]">
      <p className="font-medium">Owners are not set up</p>
      <p className="text-soft">
        In the config file, name the label that says which team a volume belongs to, and restart Unberth. Unberth looks
        for it on the PVC, then its workload, then its namespace.
      </p>
      <Command label="Copy the config">{"owners:\n  label: team"}</Command>
    </div>
  );
}
