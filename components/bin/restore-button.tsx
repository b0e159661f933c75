"use client";

import { Undo2 } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useAction, useCannotChange } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { Button } from "@/components/ui/button";
import { applyPlan, createPlan } from "@/server/actions/plans";
import type { PlaybookId } from "@/server/model/playbook-id";
import type { Ref } from "@/server/model/ref";

/** Plans and applies in one click. If anything stands in the way, the wizard opens to say what. */
export function RestoreButton({ target }: { target: Ref }): ReactNode {
  const router = useRouter();
  const apply = useAction(applyPlan, { onSuccess: ({ id }) => router.push(paths.run(id)) });
  const plan = useAction(createPlan, {
    onSuccess({ id, blockers, cannotApply }) {
      if (blockers.length > 0 || cannotApply) router.push(paths.plan(id));
      else apply.mutate({ id, confirmations: {}, reason: "Restored from the recycle bin." });
    },
  });
  return (
    <Button
      size="sm"
      variant="primary"
      icon={Undo2}
      busy={plan.isPending || apply.isPending || apply.isSuccess}
      disabledReason={useCannotChange()}
      onClick={() => plan.mutate({ playbook: "restore-volume" satisfies PlaybookId, target, limit: 1 })}
    >
      Restore
    </Button>
  );
}
