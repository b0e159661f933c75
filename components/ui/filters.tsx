"use client";

import clsx from "clsx";
import { ChevronDown, Search, X } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";

const TYPING_MS = 200;

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap items-center gap-2">{children}</div>;
}

/** Tells of its text once typing pauses. */
export function SearchField({
  label,
  value = "",
  onChange,
}: {
  label: string;
  value?: string;
  onChange: (value: string) => void;
}): ReactNode {
  const [draft, setDraft] = useState<string | null>(null);
  const settle = useEffectEvent((text: string) => {
    onChange(text);
    setDraft(null);
  });
  useEffect(() => {
    if (draft === null) return undefined;
    const timer = setTimeout(() => settle(draft), TYPING_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  return (
    <div className="relative min-w-44 flex-1 sm:max-w-72">
      <Search className="pointer-events-none absolute top-2 left-2.5 text-dim" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={500}
        value={draft ?? value}
        onChange={(event) => setDraft(event.target.value)}
        className="field w-full pl-8"
      />
    </div>
  );
}

interface Option {
  value: string;
  label: string;
}

/** `all` names the empty choice. */
export function SelectFilter({
  label,
  all,
  value = "",
  options,
  onChange,
}: {
  label: string;
  all: string;
  value?: string;
  options: readonly Option[];
  onChange: (value: string) => void;
}): ReactNode {
  const listed =
    !value || options.some((option) => option.value === value) ? options : [...options, { value, label: value }];
  return (
    <span className="relative inline-flex max-w-full">
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className="field h-8 max-w-48 appearance-none truncate pr-7 text-[13px]"
      >
        <option value="">{all}</option>
        {listed.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute top-2.25 right-2 size-3.5 text-dim" />
    </span>
  );
}

export function Segmented({
  label,
  value,
  options,
  onChange,
}: {
  label: string;
  value: string;
  options: readonly { value: string; label: ReactNode }[];
  onChange: (value: string) => void;
}): ReactNode {
  return (
    <fieldset
      aria-label={label}
      className="inline-flex max-w-full min-w-0 flex-wrap gap-0.5 rounded-md border bg-sunken p-0.5"
    >
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className={clsx(
            "inline-flex h-6.5 items-center gap-1.5 rounded px-2.5 text-[13px] font-medium whitespace-nowrap",
            option.value === value
              ? "bg-surface text-ink shadow-xs ring-1 ring-line-strong"
              : "text-dim hover:text-ink",
          )}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}

interface Days {
  from?: string;
  to?: string;
}

/** From the start of the one day to the end of the other, where the reader is. */
export function timesOfDays({ from, to }: Days): { from?: number; to?: number } {
  const timeOn = (day: string | undefined, time: string): number | undefined =>
    (day && Date.parse(`${day}T${time}`)) || undefined;
  return { from: timeOn(from, "00:00:00"), to: timeOn(to, "23:59:59.999") };
}

export function DayFilters({ days, onChange }: { days: Days; onChange: (changed: Days) => void }): ReactNode {
  return (["from", "to"] as const).map((end) => (
    <label key={end} className="flex items-center gap-2">
      <span className="caps text-dim">{end}</span>
      <input
        type="date"
        className="field h-8"
        value={days[end] ?? ""}
        onChange={(event) => onChange({ [end]: event.target.value })}
      />
    </label>
  ));
}

/** A filter that came with a link and has no control of its own. */
export function FilterChip({ label, clear }: { label: string; clear: () => void }): ReactNode {
  return (
    <button
      type="button"
      data-tone="good"
      onClick={clear}
      aria-label={`Remove filter: ${label}`}
      className="inline-flex h-8 max-w-full items-center gap-1.5 rounded-md border border-tone-line bg-tone-wash px-2.5 text-[13px] text-tone"
    >
      <span className="truncate">{label}</span>
      <X className="size-3.5" />
    </button>
  );
}
