"use client";

import { Eye, ScrollText } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CopyButton } from "@/components/ui/command";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/values";
import type { PolicyView } from "@/server/policies/policy-view";
import { dueNow } from "./due-now";
import { Figures } from "./figures";
import { Notices } from "./notices";
import { PauseButton } from "./pause";
import { PolicyVolumes } from "./policy-volumes";
import { ModeBadge, PolicySentence } from "./sentence";
import { usePolicyRead } from "./use-policy-read";

function PreviewNote({ policy }: { policy: PolicyView }): ReactNode {
  const due = dueNow(policy);
  return (
    <Callout
      tone="info"
      icon={Eye}
      title={`This is a preview, and changes nothing.${due ? ` Enforced, it would now ${due}.` : ""}`}
    >
      <p>
        When the lists below look right, set <code className="font-mono text-[13px] text-ink">mode: enforce</code> on
        this policy in the config file, and restart Unberth.
      </p>
    </Callout>
  );
}

function Policy({ policy }: { policy: PolicyView }): ReactNode {
  const { name, hash, mode, lastLookAt } = policy;
  return (
    <>
      <PageHeader
        parent={{ label: "Policies", href: paths.policies }}
        title={name}
        badge={<ModeBadge policy={policy} />}
        description={<PolicySentence policy={policy} />}
        actions={
          <>
            <ButtonLink href={paths.audit({ q: `policy ${name}` })} icon={ScrollText}>
              Audit trail
            </ButtonLink>
            <PauseButton policy={policy} />
          </>
        }
      />
      <Notices policy={policy} />
      {mode === "preview" && <PreviewNote policy={policy} />}
      <Figures policy={policy} className="overflow-clip rounded-lg border" />
      <PolicyVolumes policy={policy} />
      <p className="flex flex-wrap items-center gap-x-4 text-[13px] text-dim">
        <span className="flex items-center gap-1">
          Hash of its text <code className="font-mono text-xs text-soft">{hash.slice(0, 12)}</code>
          <CopyButton text={hash} label="Copy the whole hash" />
        </span>
        {lastLookAt !== null && (
          <span>
            Last looked for due work <TimeAgo at={lastLookAt} />
          </span>
        )}
      </p>
    </>
  );
}

export function PolicyPage(): ReactNode {
  const name = useSearchParams().get("name") ?? "";
  const query = usePolicyRead("policies.get", { name });
  return <Loaded query={query}>{(policy) => <Policy policy={policy} />}</Loaded>;
}
