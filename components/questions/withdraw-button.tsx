"use client";

import { Undo2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAction, useCannotChange } from "@/components/data/hooks";
import { Button } from "@/components/ui/button";
import { ReasonDialog } from "@/components/ui/reason-dialog";
import { withdrawQuestion } from "@/server/actions/questions";
import { sentences } from "@/server/model/words";
import type { QuestionView } from "@/server/views/question-view";

export function WithdrawButton({ question: { id, policy, cannotWithdraw } }: { question: QuestionView }): ReactNode {
  const [asking, setAsking] = useState(false);
  const withdraw = useAction(withdrawQuestion, { quiet: true, onSuccess: () => setAsking(false) });
  const cannotChange = useCannotChange();
  return (
    <>
      <Button icon={Undo2} disabledReason={cannotChange ?? cannotWithdraw} onClick={() => setAsking(true)}>
        Withdraw…
      </Button>
      {asking && (
        <ReasonDialog
          title="Withdraw this question"
          description={sentences(
            "Its deadline will never pass, and the answers so far still stand. The owner gets no new message.",
            policy ? `Policy ${policy} will ask again unless you pause it first.` : undefined,
          )}
          action="Withdraw"
          state={withdraw}
          onSubmit={(reason) => withdraw.mutate({ id, reason })}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
