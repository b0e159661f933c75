import clsx from "clsx";
import { useId, type ReactNode } from "react";
import type { Stage } from "@/server/extensions/volume-attributes-class/findings/diagnosis";
import { STAGES } from "./stage";

const [WIDTH, HEIGHT] = [92, 30];

const PLACES: Record<Stage, [x: number, y: number]> = {
  settled: [18, 28],
  requested: [146, 28],
  applying: [274, 28],
  "rolling-back": [18, 102],
  failed: [146, 102],
  pinned: [274, 102],
  leftovers: [146, 176],
};

/** `at` is where the label begins, or its middle with `centred`. */
const ARROWS: { from: Stage; path: string; label?: string; at?: [number, number]; centred?: boolean }[] = [
  { from: "settled", path: "M110 43H143" },
  { from: "requested", path: "M238 43H271" },
  { from: "applying", path: "M320 28V22q0-6-6-6H70q-6 0-6 6V25", label: "applied", at: [192, 11], centred: true },
  { from: "applying", path: "M294 58V99", label: "no answer", at: [299, 83] },
  { from: "applying", path: "M280 58L232 100" },
  { from: "requested", path: "M166 58V99", label: "not found", at: [172, 79] },
  { from: "pinned", path: "M358 102V61" },
  { from: "pinned", path: "M274 117H241" },
  { from: "failed", path: "M146 117H113" },
  { from: "rolling-back", path: "M64 102V61", label: "restored", at: [70, 83] },
  { from: "failed", path: "M192 132V173", label: "unset, or a 1.x resizer", at: [198, 157] },
  { from: "leftovers", path: "M146 191H10q-6 0-6-6V49q0-6 6-6H15", label: "cleared", at: [76, 186], centred: true },
];

/** The life of a class change, with the claim's place and its ways onward marked. */
export function StateDiagram({ stage }: { stage: Stage }): ReactNode {
  const id = useId();
  return (
    <svg
      viewBox="0 0 370 210"
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- it is drawn from the claim's state
      role="img"
      aria-label={`State diagram. The PVC is at: ${STAGES[stage].label}`}
      data-tone={STAGES[stage].tone}
      className="mx-auto w-full max-w-[26rem]"
    >
      <defs>
        {["fill-line-strong", "fill-tone-fill"].map((fill, onward) => (
          <marker
            key={fill}
            id={id + onward}
            viewBox="0 0 6 6"
            refX="4"
            refY="3"
            markerWidth="6"
            markerHeight="6"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0L6 3L0 6z" className={fill} />
          </marker>
        ))}
      </defs>
      {ARROWS.map(({ from, path, label, at, centred }) => (
        <g key={path}>
          <path
            d={path}
            markerEnd={`url(#${id}${Number(from === stage)})`}
            className={clsx("fill-none", from === stage ? "stroke-tone-fill stroke-[1.5]" : "stroke-line-strong")}
          />
          {at && (
            <text
              x={at[0]}
              y={at[1]}
              textAnchor={centred ? "middle" : "start"}
              className={clsx("text-[10.5px]", from === stage ? "fill-tone" : "fill-dim")}
            >
              {label}
            </text>
          )}
        </g>
      ))}
      {Object.entries(PLACES).map(([each, [x, y]]) => (
        <g key={each} transform={`translate(${x} ${y})`}>
          <rect
            width={WIDTH}
            height={HEIGHT}
            rx="6"
            className={each === stage ? "fill-tone-wash stroke-tone-fill stroke-[1.5]" : "fill-sunken stroke-line"}
          />
          <text
            x={WIDTH / 2}
            y={HEIGHT / 2 + 4}
            textAnchor="middle"
            className={clsx("text-[12px]", each === stage ? "fill-tone font-semibold" : "fill-dim")}
          >
            {STAGES[each as Stage].label}
          </text>
        </g>
      ))}
    </svg>
  );
}
