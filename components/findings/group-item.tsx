"use client";

import { Layers } from "lucide-react";
import { useState, type ReactNode } from "react";
import { toast } from "sonner";
import { ClusterTag } from "@/components/clusters";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Button } from "@/components/ui/button";
import { formatNumber } from "@/server/model/words";
import type { FindingGroup } from "@/server/views/finding-group-row";
import { GroupButton } from "./group-button";
import { GroupMembers } from "./group-members";
import { Row } from "./row";
import { RowOwners, RowTime } from "./row-parts";
import { isWhollySelected, readSelectable, RowCheckbox, selectedIn, type Filters, type Selecting } from "./selecting";

interface GroupItemProps {
  group: FindingGroup;
  /** Those that it was counted under. */
  filters?: Filters;
  sort?: string;
  selecting?: Selecting;
  startsOpen?: boolean;
}

function GroupCheckbox({
  label,
  group,
  filters,
  selection,
  select,
}: Selecting & { label: string; group: FindingGroup; filters: Filters }): ReactNode {
  const [selected, checked] = [selectedIn(group, selection), isWhollySelected(group, selection)];
  const why =
    group.idleUnknown > 0
      ? "Their idle time is not known yet. Open the group to select them one by one."
      : "Unberth has no remedy for them. Open the group to see what to do.";
  function onChange(on: boolean): void {
    if (!on) return select(selected, false);
    readSelectable([filters]).then(
      (items) => select(items, true),
      (error: Error) => toast.error(error.message),
    );
  }
  return (
    <RowCheckbox
      label={label}
      checked={checked}
      partly={!checked && selected.length > 0}
      disabledReason={group.selectable === 0 && why}
      onChange={onChange}
    />
  );
}

export function GroupItem({ group, filters: outer, sort, selecting, startsOpen = false }: GroupItemProps): ReactNode {
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? startsOpen;
  const toggle = (): void => setOpen(!open);
  const { id, name, cause, consequence, count, selectable, idleUnknown, remedy, eachRemedy, source, owner } = group;
  const filters = { ...outer, group: id };
  const label = cause ? `${cause.title}: ${name}` : name;
  return (
    <Row
      label={label}
      count={count}
      verdict={group.verdict}
      checkbox={selecting && <GroupCheckbox label={label} group={group} filters={filters} {...selecting} />}
      consequence={cause?.note ?? consequence ?? `${group.title}.`}
      about={
        <>
          <span>
            <Layers className="mr-1 inline size-3.5 align-[-2px]" />
            {cause && `${cause.title}: `}
            <span className="font-medium text-ink">{name}</span>
          </span>
          <ClusterTag source={source} cluster={group.cluster} />
          <RowOwners owners={[owner]} />
          {idleUnknown > 0 && idleUnknown < count && (
            <span className="inline-block text-xs font-medium text-warning">
              idle time unknown for {formatNumber(idleUnknown)}
            </span>
          )}
        </>
      }
      bytes={group.bytes || null}
      monthlyCost={group.monthlyCost}
      time={<RowTime idle={group.idle} since={group.since} source={source} atLeast />}
      action={
        remedy ? (
          <RemedyButton remedy={remedy} size="sm" />
        ) : eachRemedy && selectable > 0 ? (
          <GroupButton title={eachRemedy} count={count} selectable={selectable} filters={filters} />
        ) : (
          <Button size="sm" aria-expanded={open} onClick={toggle}>
            See all {formatNumber(count)}
          </Button>
        )
      }
      open={open}
      toggle={toggle}
    >
      <GroupMembers
        name={label}
        filters={filters}
        sort={sort}
        selecting={selecting}
        under={{ id, consequence, owner }}
      />
    </Row>
  );
}
