"use client";

import type { ReactNode } from "react";
import { useOperation, useSession } from "@/components/data/hooks";
import { SelectFilter } from "@/components/ui/filters";
import { NONE } from "@/server/model/page";
import { formatNumber } from "@/server/model/words";
import type { InputOf } from "@/server/operations";
import type { NameCount } from "@/server/views/name-counts";

interface OwnerFilterProps {
  owners: readonly NameCount[];
  value: string | undefined;
  onChange: (owner: string) => void;
}

/** Not shown where owners are not configured, unless a link has set it. */
export function OwnerFilter({ owners, value, onChange }: OwnerFilterProps): ReactNode {
  if (!useSession()?.hasOwners && !value) return null;
  const lacksNone = value === NONE && owners.every(({ name }) => name !== null);
  return (
    <SelectFilter
      label="Owner"
      all="All owners"
      value={value}
      onChange={onChange}
      options={[...owners, ...(lacksNone ? [{ name: null, count: 0 }] : [])].map(({ name, count }) => ({
        value: name ?? NONE,
        label: `${name ?? "No owner"} (${formatNumber(count)})`,
      }))}
    />
  );
}

/** Each owner is counted among the volumes that the other filters leave. */
export function VolumeOwnerFilter({
  query: { owner, ...others },
  onChange,
}: Pick<OwnerFilterProps, "onChange"> & { query: InputOf<"volumes.total"> }): ReactNode {
  const enabled = useSession()?.hasOwners === true;
  const { data = [] } = useOperation("volumes.owners", others, { enabled, keepPrevious: true, topics: ["volumes"] });
  return <OwnerFilter owners={data} value={owner} onChange={onChange} />;
}
