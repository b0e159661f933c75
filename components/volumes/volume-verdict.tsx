"use client";

import type { ReactNode } from "react";
import { EvidenceList } from "@/components/findings/evidence";
import { paths } from "@/components/paths";
import { Remedies, RemedyButton } from "@/components/plans/remedy-button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { uniqueBy } from "@/server/model/lists";
import { qualifiedName } from "@/server/model/ref";
import { count } from "@/server/model/words";
import type { VolumeDetail } from "@/server/views/volume-detail";

/** The cause first: each finding's sentence with its remedies, or else why there is none. */
export function VolumeVerdict({ volume }: { volume: VolumeDetail }): ReactNode {
  const { findings, verdict, sentence, holders, firmHold, head } = volume;
  if (findings.length === 0) {
    const { tone, icon } = VERDICT_LOOKS[verdict];
    const overrule = verdict === "held" && (
      <RemedyButton
        disabledReason={firmHold}
        remedy={{
          playbook: "delete-orphan",
          target: head,
          title: holders.length > 0 ? "Overrule and delete…" : "Delete it now…",
        }}
      />
    );
    return <Callout tone={tone} icon={icon} title={sentence} actions={overrule} />;
  }
  return findings.map(
    ({ id, verdict: own, title, consequence, summary, nextStep, remedies, rule, subject, elsewhere }) => (
      <Callout key={id} tone={VERDICT_LOOKS[own].tone} icon={VERDICT_LOOKS[own].icon} title={title}>
        {/* An orphan's summary only adds its names and idle time, which the page has. Others may quote an error. */}
        <p>{own === "orphan" ? consequence : summary}</p>
        {nextStep && <p className="text-ink">{nextStep}</p>}
        {elsewhere > 0 && (
          <p>
            <Link href={paths.findings({ rule, q: qualifiedName(subject) })} className="link">
              The same cause holds back {count(elsewhere, subject.kind === "Pod" ? "other pod" : "other workload")}
            </Link>
          </p>
        )}
        {remedies.length > 0 && (
          <div className="flex flex-wrap gap-2 py-1">
            <Remedies remedies={remedies} />
          </div>
        )}
      </Callout>
    ),
  );
}

export function VolumeEvidence({ volume: { findings, holders, gaps } }: { volume: VolumeDetail }): ReactNode {
  const all = [...findings.flatMap(({ evidence }) => evidence), ...gaps.map((text) => ({ text, missing: true }))];
  const evidence = uniqueBy(all, ({ text }) => text);
  return (
    <>
      {holders.length > 0 && (
        <Card title="Held by">
          <ul className="divide-y">
            {holders.map(({ id, title, reason }) => (
              <li key={id} className="px-4 py-3 wrap-anywhere">
                <p className="font-medium">{title}</p>
                <p className="mt-0.5 text-[13px] text-soft">{reason}</p>
              </li>
            ))}
          </ul>
        </Card>
      )}
      {evidence.length > 0 && (
        <Card title="Evidence" padded>
          <EvidenceList evidence={evidence} more={findings.reduce((sum, { moreEvidence }) => sum + moreEvidence, 0)} />
        </Card>
      )}
    </>
  );
}
