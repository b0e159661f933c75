"use client";

import { Snowflake } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAction, useCannotChange, useOperation, useSession } from "@/components/data/hooks";
import { Button } from "@/components/ui/button";
import { ReasonDialog } from "@/components/ui/reason-dialog";
import { setFreeze } from "@/server/actions/freeze";

export function FreezeSwitch(): ReactNode {
  const freeze = useOperation("freeze.get", {}, { topics: ["settings"] }).data;
  // What the user asked for, which must not flip if someone else freezes while the dialog is open.
  const [wanted, setWanted] = useState<boolean | null>(null);
  const set = useAction(setFreeze, { quiet: true, onSuccess: () => setWanted(null) });
  const cannotChange = useCannotChange();
  const isAdmin = useSession()?.isAdmin;
  if (!freeze) return null;
  return (
    <>
      <Button
        icon={Snowflake}
        disabledReason={isAdmin ? cannotChange : "This needs the admin role."}
        onClick={() => setWanted(!freeze.frozen)}
      >
        {freeze.frozen ? "Lift the freeze…" : "Freeze all changes…"}
      </Button>
      {wanted !== null && (
        <ReasonDialog
          title={wanted ? "Freeze all changes" : "Lift the freeze"}
          description={
            wanted
              ? "No plan can be applied, and runs pause before their next step, until the freeze is lifted."
              : "Runs that the freeze has paused continue at once."
          }
          action={wanted ? "Freeze" : "Lift the freeze"}
          state={set}
          onSubmit={(reason) => set.mutate({ frozen: wanted, reason })}
          onClose={() => setWanted(null)}
        />
      )}
    </>
  );
}
