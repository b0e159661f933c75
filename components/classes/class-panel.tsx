import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Card, Properties } from "@/components/ui/card";
import { Elapsed, TimeAgo } from "@/components/ui/values";
import { mainRemedy } from "@/server/model/finding";
import type { ClaimClassView } from "@/server/extensions/volume-attributes-class/views/claim-view";
import { Comparison } from "./comparison";
import { NextStepCallout } from "./next-step";
import { StageBadge } from "./stage";
import { StateDiagram } from "./state-diagram";

const GENERATIONS = { v1: "1.x", v2: "2.x", unknown: "Unknown" };

const ERROR_KINDS = {
  infeasible: "The call changed nothing.",
  final: "The call may have changed part of the disk.",
  uncertain: "The change may still be going on.",
};

type Props = { view: ClaimClassView };

function Facts({ view: { stage, driverError, generation, next, nextStep, quotas, history } }: Props): ReactNode {
  const error = driverError && (
    <>
      <code className="font-mono text-xs">
        {driverError.code && <span className="font-semibold text-danger">{driverError.code} </span>}
        {!nextStep.hasCause && driverError.message}
      </code>
      <span className="block text-[13px] text-dim">
        {driverError.earlier
          ? "From an earlier call, perhaps for another VolumeAttributesClass."
          : ERROR_KINDS[driverError.kind]}
      </span>
    </>
  );
  const coming = next.map((each) => (
    <p key={each.generation}>
      {next.length > 1 && <span className="text-dim">If {GENERATIONS[each.generation]}: </span>}
      {each.text}
    </p>
  ));
  const charged = quotas.map(({ name, onlyByTarget }) => (
    <p key={name}>
      <span className="text-dim">Charged to</span> {name}
      {onlyByTarget && <span className="text-warning">, only because it is the target of a change</span>}
    </p>
  ));
  const earlier = history.map(({ name, at }) => (
    <p key={`${at}${name}`}>
      {name ?? "No VolumeAttributesClass"}{" "}
      <span className="text-[13px] text-dim">
        first seen <TimeAgo at={at} />
      </span>
    </p>
  ));
  const busy = stage !== "settled";
  const told =
    generation === "unknown"
      ? "because the PVC has no condition that shows its version"
      : "going by the PVC's conditions";
  return (
    <Properties
      items={[
        ["Error", error],
        [
          "Resizer",
          busy && (
            <p key="resizer">
              {GENERATIONS[generation]}
              <span className="text-dim">, {told}</span>
            </p>
          ),
        ],
        ["What it does next", busy && coming],
        ["Quota", charged.length > 0 && charged],
        ["History", earlier.length > 0 && earlier],
      ]}
    />
  );
}

function Moves({ view: { moves, stage, nextStep, unchangeable, strictNote } }: Props): ReactNode {
  const needsPress = stage !== "settled" && nextStep.outlook.length === 0 && mainRemedy(moves) !== undefined;
  return (
    <div className="space-y-4 border-t bg-sunken p-4">
      {unchangeable && <p className="text-dim">{unchangeable}</p>}
      <ul aria-label="What you can do" className="grid gap-x-6 gap-y-4 empty:hidden @xl:grid-cols-2 @4xl:grid-cols-3">
        {moves.map(({ help, ...remedy }, index) => (
          <li key={remedy.title} className="min-w-0 wrap-anywhere">
            <RemedyButton remedy={remedy} variant={index === 0 && needsPress ? "primary" : "secondary"} />
            <p className="mt-1.5 text-[13px] text-dim">
              {remedy.caution && <span className="font-medium text-warning">{remedy.caution} </span>}
              {help}
            </p>
          </li>
        ))}
      </ul>
      {strictNote && (
        <p className="flex gap-2 border-t pt-3 text-[13px] text-dim">
          <ShieldCheck className="mt-px" />
          {strictNote}
        </p>
      )}
    </div>
  );
}

/** Where one claim's class stands, and what can be done about it. */
export function ClassPanel({ view }: Props): ReactNode {
  const { stage, since, summary } = view;
  const state = (
    <>
      {since !== null && (
        <span>
          for <Elapsed since={since} />
        </span>
      )}
      <StageBadge stage={stage} />
    </>
  );
  return (
    <Card title="VolumeAttributesClass" actions={state} className="@container">
      <div className="grid @4xl:grid-cols-[minmax(0,1fr)_27rem]">
        <div className="space-y-5 p-4">
          <p className="text-base wrap-anywhere">{summary}</p>
          {stage !== "settled" && <NextStepCallout view={view} />}
          <Comparison view={view} />
          <Facts view={view} />
        </div>
        <div className="grid items-center border-t p-4 @4xl:border-t-0 @4xl:border-l">
          <StateDiagram stage={stage} />
        </div>
      </div>
      <Moves view={view} />
    </Card>
  );
}
