"use client";

import { TriangleAlert } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { use, useState, useTransition, type ReactNode } from "react";
import { useAction, useCannotPlan } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { Button, type ButtonLook } from "@/components/ui/button";
import { createPlan } from "@/server/actions/plans";
import { mainRemedy, type PlanLink, type Remedy } from "@/server/model/finding";
import { lookFirst } from "./look-first";
import { ShowInPlace } from "./quarantine/host";
import { asksForQuarantine, MOST_STEPS_IN_PLACE } from "./quarantine/in-place";

interface Opening {
  /** The button that a quarantine's panel opens beside. Without it, whatever has the focus. */
  opener?: HTMLElement;
  /** Called if the plan is applied in that panel. */
  onApplied?: () => void;
}

/**
 * Makes a plan, which changes nothing, and shows it: a quarantine in place, and any other in the wizard. One that asks
 * for a look first is made again after it.
 */
export function useOpenPlan(): { open: (request: PlanLink, how?: Opening) => void; busy: boolean; looking: boolean } {
  const router = useRouter();
  const path = usePathname();
  const showInPlace = use(ShowInPlace);
  const [opening, startOpening] = useTransition();
  const [looking, setLooking] = useState(false);
  const create = useAction(createPlan);
  const show = ({ id }: { id: string }): void => startOpening(() => router.push(paths.plan(id)));

  function open(link: PlanLink, how: Opening = {}): void {
    const { playbook, target, options } = link;
    const request = { playbook, target, options, limit: 1 };
    if (asksForQuarantine(link)) {
      const opener = how.opener ?? document.querySelector<HTMLElement>("button:focus");
      // Unlike a callback, the promise settles even if this button's row has gone. A failure has its toast already.
      create.mutateAsync({ ...request, limit: MOST_STEPS_IN_PLACE }).then(
        (plan) => showInPlace({ ...how, plan, opener, path }),
        () => undefined,
      );
      return;
    }
    create.mutate(request, {
      onSuccess(plan) {
        if (!plan.lookFirst?.length || plan.cannotApply || plan.blockers.length > 0) return show(plan);
        setLooking(true);
        void lookFirst(plan.lookFirst, plan.title).then(() =>
          create.mutate(request, { onSuccess: show, onSettled: () => setLooking(false) }),
        );
      },
    });
  }
  return { open, busy: create.isPending || looking || opening, looking };
}

export function RemedyButton({
  remedy,
  disabledReason,
  ...look
}: { remedy: Remedy; disabledReason?: string | false | null } & ButtonLook): ReactNode {
  const { open, busy, looking } = useOpenPlan();
  const cannotPlan = useCannotPlan();
  return (
    <Button
      icon={remedy.caution ? TriangleAlert : undefined}
      title={remedy.caution}
      aria-haspopup={asksForQuarantine(remedy) ? "dialog" : undefined}
      {...look}
      busy={busy}
      disabledReason={cannotPlan ?? disabledReason}
      onClick={({ currentTarget, detail }) => detail > 1 || open(remedy, { opener: currentTarget })}
    >
      {looking ? "Looking inside…" : remedy.title}
    </Button>
  );
}

export function Remedies({ remedies, size }: { remedies: readonly Remedy[] } & Pick<ButtonLook, "size">): ReactNode {
  return remedies.map((remedy, index) => (
    <RemedyButton
      key={`${index}:${remedy.title}`}
      remedy={remedy}
      size={size}
      variant={remedy === mainRemedy(remedies) ? "primary" : "secondary"}
    />
  ));
}
