import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import type { RunView } from "@/server/views/run-view";
import { UNKNOWN_LOOK } from "./run-status";

export function UnknownOutcomes({ run: { id, unknownOutcomes } }: { run: RunView }): ReactNode {
  if (unknownOutcomes.length === 0) return null;
  const title = unknownOutcomes.length === 1 ? "A change was" : `${unknownOutcomes.length} changes were`;
  return (
    <Callout
      tone={UNKNOWN_LOOK.tone}
      icon={UNKNOWN_LOOK.icon}
      title={`${title} sent, and may have taken effect`}
      actions={<ButtonLink href={paths.audit({ run: id })}>See what was sent</ButtonLink>}
    >
      {unknownOutcomes.map(({ stepId, summary }) => (
        <p key={stepId}>{summary}</p>
      ))}
      <p>Check the object yourself before you rely on it.</p>
    </Callout>
  );
}
