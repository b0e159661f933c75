"use client";

import { MessageCircleQuestion } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useCannotChange, useSession } from "@/components/data/hooks";
import { Button, type ButtonLook } from "@/components/ui/button";
import { MOST_ASKED } from "@/server/model/question";
import { formatNumber } from "@/server/model/words";
import { AskDialog } from "./ask-dialog";

interface AskOwnerButtonProps extends ButtonLook {
  volumeIds: string[];
  onAsked?: () => void;
}

function whyNot(volumes: number): string | false {
  if (volumes === 0) return "There is no volume here to ask about.";
  return volumes > MOST_ASKED && `Ask about at most ${formatNumber(MOST_ASKED)} volumes at a time.`;
}

/** Draws nothing until the config says where owners are read from. */
export function AskOwnerButton({ volumeIds, onAsked, ...look }: AskOwnerButtonProps): ReactNode {
  // The dialog keeps to the volumes that it was opened on, whatever the list behind it does.
  const [asking, setAsking] = useState<string[] | null>(null);
  const cannotChange = useCannotChange();
  if (!useSession()?.hasOwners) return null;
  return (
    <>
      <Button
        icon={MessageCircleQuestion}
        {...look}
        disabledReason={cannotChange ?? whyNot(volumeIds.length)}
        onClick={() => setAsking(volumeIds)}
      >
        {volumeIds.length > 1 ? "Ask the owners…" : "Ask the owner…"}
      </Button>
      {asking && <AskDialog volumeIds={asking} onAsked={onAsked} onClose={() => setAsking(null)} />}
    </>
  );
}
