"use client";

import { Pause } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useOperation, useSession } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { listOf } from "@/server/model/words";

/** For operators, on every page but those that say it themselves. */
export function PausedPoliciesBanner(): ReactNode {
  const elsewhere = !usePathname().startsWith(paths.policies);
  const enabled = useSession()?.canOperate === true && elsewhere;
  const paused = useOperation("policies.paused", {}, { topics: ["policies"], enabled }).data ?? [];
  const [only] = paused.length === 1 ? paused : [];
  if (!enabled || paused.length === 0) return null;
  return (
    <Callout
      tone="warning"
      icon={Pause}
      title={only ? `Policy ${only.name} is paused` : `Policies ${listOf(paused.map(({ name }) => name))} are paused`}
      actions={
        <ButtonLink size="sm" href={only ? paths.policy(only.name) : paths.policies}>
          Review
        </ButtonLink>
      }
    >
      {only?.why}
    </Callout>
  );
}
