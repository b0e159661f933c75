"use client";

import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { RemedyButton } from "@/components/plans/remedy-button";
import { AskOwnerButton } from "@/components/questions/ask-owner-button";
import { mayAskAfter } from "@/components/questions/question-brief";
import { Link } from "@/components/ui/link";
import { TimeAgo } from "@/components/ui/values";
import { mainRemedy } from "@/server/model/finding";
import { Claims } from "@/server/model/kubernetes/storage";
import { describeRef } from "@/server/model/ref";
import { count, sentences } from "@/server/model/words";
import type { FindingRow } from "@/server/views/finding-row";
import { EvidenceList } from "./evidence";

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="space-y-1.5">
      <p className="caps text-dim">{title}</p>
      {children}
    </div>
  );
}

/** What opens under a row: what to do, the cause, and the evidence. */
export function FindingDetails({ finding }: { finding: FindingRow }): ReactNode {
  const { title, summary, nextStep, remedies, verdict, owner, question, idle, lastOwner } = finding;
  const { evidence, moreEvidence, volumes, volumeCount, volumeId } = finding;
  const others = remedies.filter((remedy) => remedy !== mainRemedy(remedies));
  const mayAsk = volumeId && owner && (verdict === "orphan" || verdict === "unknown") && mayAskAfter(question);
  const cause = sentences(
    summary === finding.consequence ? undefined : summary,
    lastOwner && lastOwner.kind !== Claims.kind ? `It was last used by ${describeRef(lastOwner)}.` : undefined,
  );
  return (
    <div className="mx-4 mt-1 mb-3 grid gap-x-8 gap-y-4 rounded-md border bg-sunken p-3.5 text-[13px] wrap-anywhere @4xl:grid-cols-2">
      <div className="space-y-4">
        {(nextStep || others.length > 0 || mayAsk) && (
          <Part title={nextStep || others.length === remedies.length ? "What to do" : "Other options"}>
            {nextStep && <p>{nextStep}</p>}
            <div className="flex flex-wrap gap-2 empty:hidden">
              {others.map((remedy, at) => (
                <RemedyButton key={`${at}:${remedy.title}`} remedy={remedy} size="sm" />
              ))}
              {mayAsk && <AskOwnerButton volumeIds={[volumeId]} size="sm" />}
            </div>
          </Part>
        )}
        {(cause || idle?.knownAt !== undefined) && (
          <Part title={title}>
            <p className="text-soft">
              {cause}
              {idle?.knownAt !== undefined && (
                <>
                  {" "}
                  Its idle time will be known <TimeAgo at={idle.knownAt} />.
                </>
              )}
            </p>
          </Part>
        )}
        {volumeCount > 1 && (
          <Part title="Volumes">
            <p className="flex flex-wrap gap-x-3 gap-y-1.5 text-soft">
              {volumes.map(({ id, name }) => (
                <Link key={id} href={paths.volume(id)} className="link">
                  {name}
                </Link>
              ))}
              {volumeCount > volumes.length && <span>and {count(volumeCount - volumes.length, "more volume")}</span>}
            </p>
          </Part>
        )}
      </div>
      {evidence.length > 0 && (
        <Part title="Evidence">
          <EvidenceList evidence={evidence} more={moreEvidence} />
        </Part>
      )}
    </div>
  );
}
