"use client";

import { CircleDashed, History } from "lucide-react";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { ANSWER_LOOKS, QUESTION_LOOKS } from "@/components/questions/looks";
import { StateBadge, type BadgeLook } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { useShowMore } from "@/components/ui/show-more";
import { useFormatTime } from "@/components/ui/values";
import type { OwnerStanding } from "@/server/model/owner";
import { describeStanding } from "@/server/model/owner-words";
import { capitalize, count } from "@/server/model/words";
import type { OwnedVolume, PlanOwner } from "@/server/views/plan-owners";

const LOOKS: Record<OwnerStanding["state"], BadgeLook> = {
  "not-asked": { label: "Not asked", tone: "neutral", icon: CircleDashed },
  undelivered: QUESTION_LOOKS.undelivered,
  waiting: QUESTION_LOOKS.waiting,
  kept: ANSWER_LOOKS.keep,
  released: ANSWER_LOOKS.release,
  silent: QUESTION_LOOKS.silent,
  lapsed: { label: "Lapsed", tone: "neutral", icon: History },
};

function Item({ volume: { label, standing } }: { volume: OwnedVolume }): ReactNode {
  const formatTime = useFormatTime();
  return (
    <li className="space-y-0.5">
      <p className="flex items-start justify-between gap-3">
        <span className="min-w-0">{capitalize(label)}</span>
        {standing && <StateBadge look={LOOKS[standing.state]} />}
      </p>
      {standing && "asked" in standing && (
        <p className="text-xs text-soft">
          {describeStanding(standing, formatTime)}{" "}
          <Link href={paths.question(standing.asked.questionId)} className="link whitespace-nowrap">
            See the question
          </Link>
        </p>
      )}
    </li>
  );
}

function Owner({ owner: { name, volumes, volumeCount } }: { owner: PlanOwner }): ReactNode {
  const [shown, more] = useShowMore(volumes, 5);
  return (
    <li className="grid grid-cols-1 gap-x-4 gap-y-1.5 px-4 py-3 text-[13px] wrap-anywhere sm:grid-cols-[9rem_minmax(0,1fr)]">
      <p className="font-medium">{name}</p>
      <div className="space-y-2.5">
        <ul aria-label={`Volumes of ${name}`} className="space-y-2.5">
          {shown.map((volume, index) => (
            <Item key={index} volume={volume} />
          ))}
        </ul>
        {more ??
          (volumeCount > volumes.length && (
            <p className="text-dim">
              And {count(volumeCount - volumes.length, "more volume")}. The script lists them all.
            </p>
          ))}
      </div>
    </li>
  );
}

/** Whose data a plan works on, and what each owner had said when it was made. */
export function PlanOwners({ owners }: { owners: PlanOwner[] }): ReactNode {
  const [shown, more] = useShowMore(owners, 6);
  if (owners.length === 0) return null;
  return (
    <Card title={owners.length > 1 ? "Owners" : "Owner"} actions="When the plan was made">
      <ul className="divide-y">
        {shown.map((owner) => (
          <Owner key={owner.name} owner={owner} />
        ))}
      </ul>
      {more && <div className="border-t px-4 py-3">{more}</div>}
    </Card>
  );
}
