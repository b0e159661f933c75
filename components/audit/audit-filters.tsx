"use client";

import type { ReactNode } from "react";
import { DayFilters, FilterChip, SearchField, SelectFilter, timesOfDays, Toolbar } from "@/components/ui/filters";
import type { AuditOutcome } from "@/server/model/audit";
import type { InputOf } from "@/server/operations";
import { OUTCOME_LOOKS } from "./outcome";

export const AUDIT_FILTERS = ["q", "who", "action", "outcome", "from", "to", "run", "target", "volume"] as const;

type Name = (typeof AUDIT_FILTERS)[number];
export type AuditFilters = Record<Name, string | undefined>;

const OUTCOMES = Object.entries(OUTCOME_LOOKS).map(([value, { label }]) => ({ value, label }));

const ACTIONS = [
  { value: "act", label: "Changes to objects" },
  { value: "act.delete", label: "Deletes" },
  { value: "run", label: "Runs" },
  { value: "approval", label: "Approvals" },
  { value: "freeze", label: "Freezes" },
];

/** Several reference keys stand one to a line. */
export function auditInput({
  from,
  to,
  outcome,
  target,
  volume,
  ...rest
}: AuditFilters): Omit<InputOf<"audit.export">, "format"> {
  return {
    ...rest,
    outcome: outcome as AuditOutcome | undefined,
    target: target?.split("\n"),
    volume: volume?.split("\n"),
    ...timesOfDays({ from, to }),
  };
}

export function AuditToolbar({
  filters,
  set,
}: {
  filters: AuditFilters;
  set: (filters: Partial<Record<Name, string | null>>) => void;
}): ReactNode {
  return (
    <Toolbar>
      <SearchField label="Search the trail" value={filters.q} onChange={(q) => set({ q })} />
      <div className="flex w-44">
        <SearchField label="Who (exact name)" value={filters.who} onChange={(who) => set({ who })} />
      </div>
      <SelectFilter
        label="Action"
        all="All actions"
        options={ACTIONS}
        value={filters.action}
        onChange={(action) => set({ action })}
      />
      <SelectFilter
        label="Outcome"
        all="All outcomes"
        options={OUTCOMES}
        value={filters.outcome}
        onChange={(outcome) => set({ outcome })}
      />
      <DayFilters days={filters} onChange={set} />
      {filters.run && <FilterChip label={`Run ${filters.run.slice(0, 8)}`} clear={() => set({ run: null })} />}
      {(["target", "volume"] as const).map(
        (name) =>
          filters[name] && (
            <FilterChip
              key={name}
              label={filters[name].split("\n")[0]?.split("|").at(-1) ?? ""}
              clear={() => set({ [name]: null })}
            />
          ),
      )}
    </Toolbar>
  );
}
