"use client";

import { useSyncExternalStore, type ReactNode } from "react";
import { formatBytes, formatDuration, formatTimeLeft, SECOND } from "@/server/model/words";
import { useDrawnAt, useTimeZone } from "./clock";
import { formatInZone, type TimeStyle } from "./time-format";

/** Longer than the time between two polls, so that the age of a healthy source stands still. */
const JUST_NOW_MS = 30 * SECOND;

export function Unit({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="text-[max(0.55em,min(1em,13px))] leading-none font-normal tracking-normal text-dim">
      {children}
    </span>
  );
}

/** A value that is not there. `label` says why, to a screen reader and on hover. */
export function Absent({ label = "None" }: { label?: string }): ReactNode {
  return (
    <span className="relative text-dim" title={label}>
      <span aria-hidden>—</span>
      <span className="sr-only">{label}</span>
    </span>
  );
}

export function Bytes({ value }: { value: number | null | undefined }): ReactNode {
  if (value == null) return <Absent label="Size unknown" />;
  const [number, unit] = formatBytes(value).split(" ");
  return (
    <span className="whitespace-nowrap tabular-nums">
      {number} <Unit>{unit}</Unit>
    </span>
  );
}

// Made once: that costs far more than using one.
const CENTS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 0 });

/** An estimate a month. */
export function Money({ value }: { value: number | null | undefined }): ReactNode {
  if (value == null) return <Absent label="No price" />;
  return (
    <span className="whitespace-nowrap tabular-nums" title="An estimate">
      {(value < 100 ? CENTS : DOLLARS).format(value)}
      <Unit>/mo</Unit>
    </span>
  );
}

function everySecond(tick: () => void): () => void {
  const timer = setInterval(tick, SECOND);
  return () => clearInterval(timer);
}

/** Text that depends on the time. It draws again only when the text changes. */
function useClockText(word: (now: number) => string): string {
  const drawnAt = useDrawnAt();
  const textAt = (now: number): string => word(Math.floor(now / SECOND) * SECOND + SECOND);
  return useSyncExternalStore(
    everySecond,
    () => textAt(Date.now()),
    () => textAt(drawnAt),
  );
}

/** Words a time in the reader's zone, which the server does not share. */
export function useFormatTime(style: TimeStyle = "exact"): (at: number) => string {
  const zone = useTimeZone();
  return (at) => formatInZone(at, zone, style);
}

/** "1 Jan 2027, 08:30:00 UTC+1", or less of it. */
export function TimeText({ at, style }: { at: number; style?: TimeStyle }): ReactNode {
  return useFormatTime(style)(at);
}

/** "3 days ago" or "in 3 days", with the exact time on hover. */
export function TimeAgo({ at }: { at: number | null | undefined }): ReactNode {
  const formatTime = useFormatTime();
  const text = useClockText((now) => {
    const age = now - (at ?? 0);
    if (age > -5 * SECOND && age < JUST_NOW_MS) return "just now";
    return age > 0 ? `${formatDuration(age)} ago` : `in ${formatTimeLeft(-age)}`;
  });
  if (at == null) return <Absent label="Time unknown" />;
  return (
    <time dateTime={new Date(at).toISOString()} title={formatTime(at)} className="whitespace-nowrap">
      {text}
    </time>
  );
}

/** For what is due: "in 3 days", and "now" from then on. */
export function TimeUntil({ at }: { at: number }): ReactNode {
  const formatTime = useFormatTime();
  const text = useClockText((now) => (at - now < SECOND ? "now" : `in ${formatTimeLeft(at - now)}`));
  return (
    <time dateTime={new Date(at).toISOString()} title={formatTime(at)} className="whitespace-nowrap">
      {text}
    </time>
  );
}

/** "3 days", from `since` until `until` or now. */
export function Elapsed({ since, until }: { since: number; until?: number | null }): ReactNode {
  return <span className="whitespace-nowrap">{useClockText((now) => formatDuration((until ?? now) - since))}</span>;
}
