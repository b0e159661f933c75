"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useCannotPlan } from "@/components/data/hooks";
import { useOpenPlan } from "@/components/plans/remedy-button";
import { Button } from "@/components/ui/button";
import { batchOf, titleForMany } from "./batch";
import { readSelectable, type Filters } from "./selecting";

interface GroupButtonProps {
  /** The remedy that each recommends. */
  title: string;
  count: number;
  selectable: number;
  filters: Filters;
}

/** One plan for all of a group that may be selected in bulk. */
export function GroupButton({ title, count, selectable, filters }: GroupButtonProps): ReactNode {
  const { open, busy } = useOpenPlan();
  const cannotPlan = useCannotPlan();
  const members = useMutation({
    mutationFn: (_opener: HTMLElement) => readSelectable([filters]),
    onSuccess(items, opener) {
      const request = batchOf(items, "");
      if (request) open(request, { opener });
      else toast("Nothing in this group can be cleaned up now.");
    },
    onError: (error) => toast.error(error.message),
  });
  return (
    <Button
      size="sm"
      busy={busy || members.isPending}
      disabledReason={cannotPlan}
      onClick={({ currentTarget }) => members.mutate(currentTarget)}
    >
      {titleForMany(title, selectable, count)}
    </Button>
  );
}
