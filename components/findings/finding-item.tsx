"use client";

import { useState, type ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { paths } from "@/components/paths";
import { RemedyButton } from "@/components/plans/remedy-button";
import { QuestionLink } from "@/components/questions/question-brief";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { mainRemedy } from "@/server/model/finding";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { pinnedIdOf } from "@/server/model/volume-address";
import { capitalize, formatNumber } from "@/server/model/words";
import type { FindingName } from "@/server/views/finding-name";
import type { FindingRow } from "@/server/views/finding-row";
import { FindingDetails } from "./finding-details";
import { Row } from "./row";
import { RowOwners, RowTime } from "./row-parts";
import { FindingCheckbox, type Selecting } from "./selecting";
import { withShortIds } from "@/components/ui/short-id";

function pathOf({ subject, volumeId, volumeCount }: FindingRow): string | undefined {
  if (volumeId) return paths.volume(volumeId);
  // A PV that is part of no volume has been deleted, and the timeline keeps its page.
  return subject.kind === PersistentVolumes.kind && volumeCount === 0 ? paths.volume(pinnedIdOf(subject)) : undefined;
}

function inFull({ namespace, name, ownName }: FindingName): string {
  return `${namespace ? `${namespace}/` : ""}${name}${ownName ? ` (${ownName})` : ""}`;
}

function Name({ finding }: { finding: FindingRow }): ReactNode {
  const { kind, namespace, name, ownName } = finding.label;
  const href = pathOf(finding);
  const text = (
    <>
      {namespace && <span className="font-normal">{namespace}/</span>}
      {withShortIds(name)}
    </>
  );
  return (
    <span title={inFull(finding.label)}>
      {capitalize(kind)}{" "}
      {href ? (
        <Link href={href} className="font-medium text-ink hover:text-accent hover:underline">
          {text}
        </Link>
      ) : (
        <span className="font-medium text-ink">{text}</span>
      )}
      {finding.subjectCount > 1 && ` and ${formatNumber(finding.subjectCount - 1)} more`}
      {ownName && ` (${withShortIds(ownName)})`}
    </span>
  );
}

interface FindingItemProps {
  finding: FindingRow;
  selecting?: Selecting;
  /** The group that it is listed under, and what that row says of all its findings. */
  under?: { id: string; consequence: string | null; owner: string | null };
  startsOpen?: boolean;
}

export function FindingItem({ finding, selecting, under, startsOpen = false }: FindingItemProps): ReactNode {
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? startsOpen;
  const toggle = (): void => setOpen(!open);
  const { verdict, consequence, subject, cluster, remedies, nextStep, question, idle, since } = finding;
  const [label, main] = [inFull(finding.label), mainRemedy(remedies)];
  return (
    <Row
      label={label}
      verdict={verdict}
      nested={under !== undefined}
      checkbox={selecting && <FindingCheckbox label={label} finding={finding} groupId={under?.id} {...selecting} />}
      consequence={consequence === under?.consequence ? undefined : consequence}
      about={
        <>
          <Name finding={finding} />
          {!under && <ClusterTag source={subject.source} cluster={cluster} />}
          {!under?.owner && <RowOwners owners={finding.owners ?? [finding.owner]} />}
          {question && (
            <span className="inline-flex align-top text-xs">
              <QuestionLink brief={question} />
            </span>
          )}
        </>
      }
      bytes={finding.bytes}
      monthlyCost={finding.monthlyCost}
      time={<RowTime idle={idle} since={since} source={subject.source} />}
      action={
        main ? (
          <RemedyButton remedy={main} size="sm" />
        ) : (
          <Button size="sm" aria-expanded={open} onClick={toggle}>
            {nextStep || remedies.length > 0 ? "What to do" : "See why"}
          </Button>
        )
      }
      open={open}
      toggle={toggle}
    >
      <FindingDetails finding={finding} />
    </Row>
  );
}
