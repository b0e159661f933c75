import type { Act } from "@/server/model/act";
import { isFault, messageOf } from "@/server/model/fault";
import type { Step } from "@/server/model/plan";
import { refKey } from "@/server/model/ref";
import { SECOND } from "@/server/model/words";
import { isThrottled } from "@/server/sources/cloud/faults";
import { isRefusal } from "@/server/sources/kubernetes/faults";
import { storableText } from "@/server/store/connection";
import { actEvent, describeAct } from "./describe-act";
import { effectOf, type Effect } from "./effect";
import type { GroupRun } from "./group-run";
import type { StepEvent } from "./journal";
import { backoff } from "./retry";

/** A request that timed out may still be on its way through the server. */
const LATE_LANDING_MS = 5 * SECOND;

const SEEN = {
  none: "A check showed no effect, but a request that got no answer can still be carried out.",
  begun: "A check showed that it had begun, but not that it had finished.",
};

export const STOPPED_UNANSWERED = "The server stopped before it had recorded an answer.";

/** False where the answer says that the request was turned away. */
export function mayHaveLanded(error: unknown): boolean {
  if (isThrottled(error) || isRefusal(error, 429) || isRefusal(error, 401)) return false;
  return !isFault(error) || error.code === "unavailable" || error.code === "internal";
}

export function unknownAct(step: Step, act: Act, why: string): StepEvent {
  return actEvent(step, act, "unknown", `It was not seen to succeed or fail. ${why}`);
}

/** The entry that says, for good, that a step ended without learning what its act did. */
export function unknownFinish(step: Step, act: Act, seen: string): StepEvent {
  const summary = `${describeAct(step, act)}. ${seen}`;
  return { action: "step.finish", outcome: "unknown", summary, target: act.target };
}

/** The one act of a step, if any, that was sent and has not been seen to succeed or fail. */
export class UnconfirmedAct {
  act: Act | null = null;
  /** What the last look made of it. */
  seen = "";

  constructor(
    private readonly group: GroupRun,
    private readonly step: Step,
  ) {}

  /** Records it as unknown, once however often it is repeated. */
  async raise(act: Act, why: string): Promise<void> {
    if (this.act) return;
    await this.group.journal.save(this.step, {}, [unknownAct(this.step, act, why)]);
    [this.act, this.seen] = [act, why];
  }

  /** For an act that a stopped process had in hand. That process may have recorded as much. */
  async inherit(act: Act): Promise<void> {
    const { journal } = this.group;
    const where = {
      runId: journal.record.run.id,
      targetKey: storableText(refKey(act.target)),
      action: `act.${act.type}`,
    };
    const last = await journal.read((db) =>
      db.auditEntry.findFirst({ where, orderBy: { sequence: "desc" }, select: { outcome: true } }),
    );
    if (last?.outcome === "unknown") [this.act, this.seen] = [act, STOPPED_UNANSWERED];
    else await this.raise(act, STOPPED_UNANSWERED);
  }

  clear(): void {
    this.act = null;
  }

  /** Before the step stops: keeps looking for a while. Null if the last look failed. */
  async lastLooks(act: Act): Promise<Effect | null> {
    const until = Date.now() + LATE_LANDING_MS;
    for (let looks = 0; ; looks++) {
      const isLast = Date.now() >= until;
      try {
        const effect = await effectOf(act, this.step, this.group.liveChecker);
        if (effect !== "made") this.seen = SEEN[effect];
        if (effect !== "none" || isLast) return effect;
      } catch (error) {
        this.seen = `What became of it could not be read. ${messageOf(error)}`;
        if (isLast || isFault(error, "stale")) return null;
      }
      await this.group.controls.nap(Math.min(backoff(looks), SECOND));
    }
  }
}
