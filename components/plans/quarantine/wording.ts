import { paths } from "@/components/paths";
import { qualifiedName } from "@/server/model/ref";
import { describeResult } from "@/server/model/result";
import { capitalize, count, formatNumber } from "@/server/model/words";
import type { RunView } from "@/server/views/run-view";
import { binnedBy, type Binned } from "./in-place";

/** What a toast says. */
export interface Notice {
  state: "busy" | "done" | "trouble";
  title: string;
  text: string;
  link: { label: string; href: string };
}

type Told = Pick<RunView, "id" | "plan" | "status" | "waitingFor" | "message" | "items" | "freed" | "beingFreed">;

const HELD: Record<NonNullable<RunView["waitingFor"]>, string> = {
  approval: "A second person must approve it.",
  person: "A step needs you.",
  pause: "Someone paused it.",
  freeze: "Changes are frozen. It goes on when an admin lifts the freeze.",
  policy: "Its policy is paused.",
};

export function runLink({ id }: Pick<RunView, "id">): Notice["link"] {
  return { label: "See the run", href: paths.run(id) };
}

export function nameOf(binned: readonly Binned[], { laneNames }: Pick<RunView["plan"], "laneNames">): string {
  const [only, another] = binned;
  if (!only || another) return count(binned.length, "volume");
  return only.claim ? `PVC ${qualifiedName(only.claim)}` : (laneNames[only.mark.lane] ?? only.mark.target.name);
}

/** For a run that is waiting, has stopped, or has left something to put right. */
export function troubleWith(run: Told, what: string): Notice | undefined {
  const { status, waitingFor, message } = run;
  if (status === "running" || (status === "succeeded" && !message)) return undefined;
  const verb = {
    waiting: "is waiting",
    failed: "failed",
    stale: "stopped, because something changed",
    cancelled: "was cancelled",
    succeeded: "left something to put right",
  }[status];
  const text = waitingFor ? HELD[waitingFor] : `${message ?? ""} ${describeResult(run)}`.trim();
  return { state: "trouble", title: `${what} ${verb}`, text, link: runLink(run) };
}

export function progressOf({ message, stepsDone, stepCount }: RunView): string {
  return message ?? `${formatNumber(stepsDone)} of ${count(stepCount, "step")} done.`;
}

export function quarantineNotice(run: RunView): Notice {
  const binned = binnedBy(run.plan);
  const name = nameOf(binned, run.plan);
  const trouble = troubleWith(run, `The quarantine of ${name}`);
  if (trouble) return trouble;
  if (run.status === "running")
    return { state: "busy", title: `Quarantining ${name}…`, text: progressOf(run), link: runLink(run) };
  const several = binned.length > 1;
  return {
    state: "done",
    title: `${capitalize(name)} ${several ? "are" : "is"} in the recycle bin`,
    text: `No data was destroyed. You can also restore ${several ? "them" : "it"} later, from the Recycle bin.`,
    link: runLink(run),
  };
}

/** Only for a restore that has succeeded, since its steps then saw each of these things. */
export function describeRestored(restored: readonly Binned[]): string {
  const claims = restored.filter(({ claim }) => claim).length;
  // Without a PVC, policy Delete would destroy the data at once, so a restore does not put it back.
  const retained = restored.filter(
    ({ claim, mark, steps }) => !claim && steps.some((step) => step !== mark && step.act?.type === "patch"),
  ).length;
  if (restored.length === 1)
    return claims > 0
      ? "It is bound to the same PV and disk again."
      : `Its quarantine mark is gone.${retained > 0 ? " The PV stays on Retain, because Delete would destroy its data." : ""}`;
  return [
    claims > 0 && `${count(claims, "PVC is", "PVCs are")} bound to the same PV and disk again.`,
    claims < restored.length && `The mark is gone from ${count(restored.length - claims, "volume")} with no PVC.`,
    retained > 0 && `${count(retained, "PV stays", "PVs stay")} on Retain, because Delete would destroy the data.`,
  ]
    .filter(Boolean)
    .join(" ");
}
