"use client";

import { RefreshCw, X } from "lucide-react";
import { Popover } from "radix-ui";
import { useId, useState, type ReactNode } from "react";
import { useAction, useCannotChange } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { Button, ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { applyPlan, revisePlan } from "@/server/actions/plans";
import { isFault } from "@/server/model/fault";
import { count } from "@/server/model/words";
import type { PlanView } from "@/server/views/plan-view";
import { Blockers, CANNOT_RUN } from "../plan-notes";
import { followQuarantine } from "./follow";
import { binnedBy, MOST_STEPS_IN_PLACE, whyWizard } from "./in-place";
import { PanelPlan } from "./panel-plan";
import { placementBy } from "./placement";

export interface PanelRequest {
  plan: PlanView;
  /** The button that was pressed. It may leave the page while the panel is open. */
  opener: HTMLElement | null;
  onApplied?: () => void;
}

function Hindrance({ plan }: { plan: PlanView }): ReactNode {
  const { blockers, cannotApply } = plan;
  const cannotChange = useCannotChange();
  if (blockers.some(({ onlyForRuns }) => !onlyForRuns)) return <Blockers blockers={blockers} />;
  if (blockers[0])
    return (
      <Callout tone="info" title={CANNOT_RUN}>
        {blockers[0].message} Open the full plan for its script.
      </Callout>
    );
  if (cannotApply)
    return (
      <Callout tone="info" title="It cannot be applied now">
        {cannotChange ?? cannotApply}
      </Callout>
    );
  const why = whyWizard(plan);
  return (
    why && (
      <Callout tone={plan.destroysData ? "danger" : "info"} title="Go on in the full plan">
        {why}
      </Callout>
    )
  );
}

/** A quarantine's stored plan beside the button that asked for it. Apply sends that plan's id, and nothing else. */
export function QuarantinePanel({
  request: { plan: first, opener, onApplied },
  close,
}: {
  request: PanelRequest;
  close: () => void;
}): ReactNode {
  const id = useId();
  const [{ anchor, ...place }] = useState(() => placementBy(opener));
  const [plan, setPlan] = useState(first);
  const apply = useAction(applyPlan, {
    quiet: true,
    onSuccess(run) {
      close();
      onApplied?.();
      void followQuarantine({ ...run, plan });
    },
  });
  const revise = useAction(revisePlan, {
    onSuccess(next) {
      setPlan(next);
      apply.reset();
      document.getElementById(id)?.focus();
    },
  });
  const canApply = plan.blockers.length === 0 && !plan.cannotApply && !whyWizard(plan);
  const volumes = binnedBy(plan).length;
  const isBatch = canApply && plan.playbook === "batch";
  const isStale = isFault(apply.error, "stale");

  return (
    <Popover.Root open onOpenChange={() => apply.isPending || close()}>
      <Popover.Anchor virtualRef={anchor} />
      <Popover.Portal>
        <Popover.Content
          {...place}
          id={id}
          sideOffset={8}
          collisionPadding={8}
          aria-labelledby={`${id}-title`}
          aria-describedby={`${id}-plan`}
          // Not on Apply, or a second Enter would agree to a plan that nobody has seen. Apply is one Tab away.
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            document.getElementById(id)?.focus({ preventScroll: true });
          }}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (document.activeElement !== document.body) return;
            (opener?.isConnected ? opener : document.querySelector("main"))?.focus({ preventScroll: true });
          }}
          onInteractOutside={(event) => opener?.contains(event.target as Node) && event.preventDefault()}
          className="z-40 flex max-h-(--radix-popover-content-available-height) w-[min(30rem,100vw-1rem)] flex-col rounded-xl border border-line-strong bg-surface text-[13px] wrap-anywhere shadow-2xl outline-none"
        >
          <h2 id={`${id}-title`} className="py-3.5 pr-12 pl-4 text-sm font-medium">
            {isBatch ? `Quarantine ${count(volumes, "volume")}` : plan.title}
          </h2>
          <div className="order-last flex flex-wrap items-center gap-2 border-t p-3 pl-4">
            {canApply && (
              <Button
                variant="primary"
                icon={isStale ? RefreshCw : undefined}
                busy={apply.isPending || apply.isSuccess || revise.isPending}
                onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
                onClick={({ detail }) => {
                  // The second half of a double click was not aimed at this button.
                  if (detail > 1) return;
                  if (isStale) revise.mutate({ id: plan.id, limit: MOST_STEPS_IN_PLACE });
                  else apply.mutate({ id: plan.id, confirmations: {}, reason: "No reason given" });
                }}
              >
                {isStale ? "Make a new plan" : "Apply plan"}
              </Button>
            )}
            <ButtonLink variant={canApply ? "ghost" : "primary"} href={paths.plan(plan.id)}>
              {canApply ? "Options and commands" : "Open the full plan"}
            </ButtonLink>
            {apply.isIdle && <span className="ml-auto text-xs text-dim max-sm:hidden">Nothing has changed yet</span>}
          </div>
          {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard must reach it */}
          <div id={`${id}-plan`} tabIndex={0} className="space-y-3 overflow-y-auto px-4 pb-4 -outline-offset-2">
            {plan.stepCount > 0 && (
              <p className="text-soft">
                {isBatch
                  ? "Each goes to the recycle bin, and keeps its data and its cost. Undo restores them."
                  : plan.summary}
              </p>
            )}
            <Hindrance plan={plan} />
            <PanelPlan plan={plan} />
          </div>
          {apply.error && (
            <div className="px-4 pb-3">
              <Callout
                tone={isStale ? "warning" : "danger"}
                role="alert"
                title={isStale ? "Things have changed since this plan was made" : "The plan was not applied"}
              >
                {apply.error.message}
              </Callout>
            </div>
          )}
          <Popover.Close
            aria-label="Close"
            className="absolute top-2.5 right-2.5 grid size-7 place-items-center rounded-md text-dim hover:bg-hover"
          >
            <X />
          </Popover.Close>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
