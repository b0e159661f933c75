"use client";

import clsx from "clsx";
import { useState, type PointerEvent, type ReactNode } from "react";
import { formatInZone } from "@/components/ui/time-format";
import { formatBytes } from "@/server/model/words";
import type { TrendPoint } from "@/server/views/waste";
import { areaUnder, stepLine, ticksUpTo, type Spot } from "./trend-shape";

const DOLLARS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const DAY_LABELS = 5;
const LINE = { fill: "none", stroke: "var(--tone-fill)", vectorEffect: "non-scaling-stroke" } as const;

const percent = (part: number, whole: number): number => Math.round((part / whole) * 10_000) / 100;
const formatDay = (day: string): string => formatInZone(Date.parse(day), "UTC", "day").replace(/ \d+$/, "");

function Lines({ earlier, sampled, grid }: { earlier: Spot[]; sampled: Spot[]; grid: number[] }): ReactNode {
  return (
    <svg aria-hidden viewBox="0 0 100 100" preserveAspectRatio="none" className="absolute size-full overflow-visible">
      <path {...LINE} stroke="var(--line)" d={grid.map((y) => `M0 ${y}H100`).join("")} />
      <path d={areaUnder(earlier)} fill="var(--tone-fill)" fillOpacity={0.1} />
      <path d={areaUnder(sampled)} fill="var(--tone-fill)" fillOpacity={0.25} />
      <path {...LINE} d={stepLine(earlier)} strokeWidth={1.5} strokeDasharray="4 3" />
      <path {...LINE} d={stepLine(sampled)} strokeWidth={1.5} />
      <path {...LINE} d={sampled.map(({ x, y }) => `M${x} ${y}h0`).join("")} strokeWidth={5} strokeLinecap="round" />
    </svg>
  );
}

/** Laid out in percentages, so the server draws it as the browser does. */
export function Trend({ points, measure }: { points: TrendPoint[]; measure: "cost" | "capacity" }): ReactNode {
  const [picked, pick] = useState<number | null>(null);
  const values = points.map(({ bytes, monthlyCost }) => (measure === "cost" ? (monthlyCost ?? 0) : bytes));
  const format = (value: number): string => (measure === "cost" ? `$${DOLLARS.format(value)}` : formatBytes(value));
  const most = Math.max(0, ...values);
  // Round in the unit that is shown, such as TiB.
  const unit = measure === "cost" ? 1 : 1024 ** Math.floor(Math.log2(most || 2 ** 30) / 10);
  const ticks = ticksUpTo(most / unit).map((tick) => tick * unit);
  const yOf = (value: number): number => percent((ticks.at(-1) ?? 1) - value, ticks.at(-1) ?? 1);
  const last = points.length - 1;
  const spots = points.map(({ day, sampled }, i) => {
    const value = values[i] ?? 0;
    const text = `${formatDay(day)}: ${sampled ? "" : "at least "}${format(value)}`;
    return { day, sampled, text, x: last > 0 ? percent(i, last) : 50, y: yOf(value) };
  });
  const dayStep = Math.max(1, Math.ceil(last / (DAY_LABELS - 1)));
  const shown = picked === null ? undefined : spots[picked];

  function pickUnder({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    pick(Math.round(((clientX - left) / width) * last));
  }

  return (
    <figure data-tone="orphan">
      <div
        className="relative mt-2 mr-5 mb-8 ml-14 h-45 text-[11px] whitespace-nowrap text-dim outline-offset-4 outline-accent has-focus-visible:outline-2"
        onPointerMove={pickUnder}
        onPointerLeave={() => pick(null)}
      >
        {/* The first sample is on both lines, so that they meet. */}
        <Lines
          earlier={spots.filter(({ sampled }, i) => !sampled || spots[i - 1]?.sampled === false)}
          sampled={spots.filter(({ sampled }) => sampled)}
          grid={ticks.map(yOf)}
        />
        <div aria-hidden>
          {ticks.map((tick) => (
            <span key={tick} className="absolute right-full mr-2 -translate-y-1/2" style={{ top: `${yOf(tick)}%` }}>
              {format(tick)}
            </span>
          ))}
          {spots
            .filter((_, i) => (last - i) % dayStep === 0)
            .map(({ day, x }) => (
              <span key={day} className="absolute top-full mt-2 -translate-x-1/2" style={{ left: `${x}%` }}>
                {formatDay(day)}
              </span>
            ))}
          {shown && (
            <span className="absolute inset-y-0 border-l border-line-strong" style={{ left: `${shown.x}%` }}>
              <span
                className={clsx(
                  "absolute rounded-md border border-line-strong bg-surface px-2 py-1 text-[13px] text-ink",
                  shown.x > 50 ? "right-2" : "left-2",
                )}
              >
                {shown.text}
              </span>
            </span>
          )}
        </div>
        {/* The arrow keys and a screen reader go through the days by this. */}
        <input
          type="range"
          className="pointer-events-none absolute size-full opacity-0"
          aria-label={`Orphans by ${measure}, day by day`}
          aria-valuetext={spots[picked ?? last]?.text}
          max={last}
          value={picked ?? last}
          onChange={({ target }) => pick(target.valueAsNumber)}
          onFocus={() => pick(picked ?? last)}
          onBlur={() => pick(null)}
        />
      </div>
      <figcaption className="text-xs text-dim">
        One sample a day.
        {points.some(({ sampled }) => !sampled) &&
          " Before the first, the dashed line counts today's orphans from the day on which each fell idle."}
      </figcaption>
    </figure>
  );
}
