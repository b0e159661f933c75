import { isSourceAct, type Act, type SourceAct } from "@/server/model/act";
import type { AuditOutcome } from "@/server/model/audit";
import { Fault, isFault, messageOf } from "@/server/model/fault";
import { sha256 } from "@/server/model/hash";
import type { HelperAct } from "@/server/model/helper";
import type { Json } from "@/server/model/json";
import type { Note } from "@/server/model/notes";
import type { Step } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import type { ActContext } from "@/server/sources/source";
import { requireRoleIn } from "../auth-scopes";
import { takeLocks } from "../locks";
import { actEvent, describeAct } from "./describe-act";
import { effectOf, type Effect } from "./effect";
import type { GroupRun } from "./group-run";
import { HelperTaskRun } from "./helper-task";
import { Interrupted, type Progress } from "./journal";
import { askPerson } from "./manual-step";
import { retryUntilDeadline } from "./retry";
import { UnconfirmedAct, mayHaveLanded, unknownFinish } from "./unconfirmed-act";

/** Shaped as a UUID, which some clouds insist on. */
function requestIdOf(runId: string, step: Step, index: number): string {
  const hex = sha256(`${runId}/${step.id}/${index}`);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** A helper or a person may stop half-way, so such an act stays on the record for an undo to find. */
export function leavesTraces(act: Act | undefined, step: Step): boolean {
  return act?.type === "run-helper" || (act?.type === "manual" && step.undoByHand !== undefined);
}

/** One step's acts: intent on record, then the act, then its outcome. */
export class StepActs {
  /** What its helpers said that they did. */
  readonly reports: string[] = [];
  /** Acts whose object was not there when their intent was recorded. */
  private readonly forestalled = new Set<Act>();
  private readonly doubt: UnconfirmedAct;

  constructor(
    private readonly group: GroupRun,
    private readonly step: Step,
  ) {
    this.doubt = new UnconfirmedAct(group, step);
  }

  /** Those whose intent is on record, and whose outcome is not. */
  get open(): Act[] {
    return this.progress.acts.slice(this.progress.settled);
  }

  /** Records the acts with each object as it stands. If this throws, none of them is performed. */
  async intend(acts: readonly Act[], change: Partial<Progress> = {}): Promise<void> {
    const { group, step } = this;
    const { journal } = group;
    const { run, stored } = journal.record;
    const targets = acts.map(({ target }) => target);
    const nameless = acts.find(({ type, target }) => !target.uid && !["create", "manual", "remember"].includes(type));
    if (nameless) throw new Fault("refused", `The ${describeRef(nameless.target)} has no UID to act on.`);
    requireRoleIn(
      journal.principal,
      "operator",
      targets.map((target) => journal.placeOf(step, target)),
    );
    const events = await Promise.all(
      acts.map(async (act) => ({ ...actEvent(step, act, "intended"), before: await this.manifestOf(act) })),
    );
    for (const [i, act] of acts.entries()) if (events[i]?.before === null) this.forestalled.add(act);
    const found = acts.some((act) => act !== step.act);
    await journal.save(step, { ...change, acts: [...this.progress.acts, ...acts] }, events, async ({ db }) => {
      if (found) await takeLocks(db, run.id, stored.plan, targets);
    });
  }

  /** Closes the open intents without performing them. One that may have landed all the same stays unknown. */
  async abandon(outcome: AuditOutcome, remark: string, change: Partial<Progress> = {}): Promise<void> {
    const { step, doubt } = this;
    const { acts, settled } = this.progress;
    const events = this.open.map((act) => {
      if (act !== doubt.act) return actEvent(step, act, outcome, remark);
      // A repair is given up without its step, which goes on to see for itself what there is to do.
      return change.endedAt ? unknownFinish(step, act, doubt.seen) : actEvent(step, act, "unknown", doubt.seen);
    });
    const leftTraces = doubt.act !== null || leavesTraces(acts[settled], step);
    const kept = acts.slice(0, leftTraces && change.endedAt ? settled + 1 : settled);
    await this.group.journal.save(step, { acts: kept, ...change }, events);
    doubt.clear();
  }

  /** What became of the act that a stopped process had in hand. */
  async effectOfInherited(act: Act): Promise<Effect> {
    if (isSourceAct(act)) await this.doubt.inherit(act);
    const effect = await retryUntilDeadline(this.group, this.step, () => this.effectOf(act));
    // The request went with the process that sent it.
    if (effect === "none") this.doubt.clear();
    return effect;
  }

  /** `inherited` acts were recorded by a process that has since stopped, and may have been performed. */
  async performOpen(inherited = false): Promise<void> {
    for (const act of this.open) {
      if (act.type === "manual") await this.askPerson(act);
      else if (act.type === "remember") await this.settle(act, { note: act });
      else if (act.type === "run-helper") await this.runTask(act);
      else await this.perform(act, inherited);
    }
  }

  private get progress(): Readonly<Progress> {
    return this.group.journal.progress(this.step);
  }

  private effectOf(act: Act): Promise<Effect> {
    return effectOf(act, this.step, this.group.liveChecker);
  }

  private async manifestOf(act: Act): Promise<Json | undefined> {
    const changesObject = isSourceAct(act) && act.type !== "create" && act.type !== "run-helper";
    return changesObject ? this.group.liveChecker.manifest(act.target) : undefined;
  }

  private contextOf(act: SourceAct): ActContext {
    const { principal, record } = this.group.journal;
    const requestId = requestIdOf(record.run.id, this.step, this.progress.settled);
    return { principal, runId: record.run.id, requestId, summary: describeAct(this.step, act) };
  }

  private async runTask(act: HelperAct): Promise<void> {
    const { summary, value } = await new HelperTaskRun(this.group, this.step).run(act, this.contextOf(act));
    this.reports.push(summary);
    await this.settle(act, { remark: summary, note: act.saveAs && { ...act.saveAs, value } });
  }

  private async perform(act: SourceAct, inherited: boolean): Promise<void> {
    const { group, doubt } = this;
    let after: Json | undefined;
    try {
      after = await this.sendUntilAnswered(act, inherited);
    } catch (error) {
      if (error instanceof Interrupted || !doubt.act) throw error;
      // Whatever would stop the step, an act that has landed is recorded as such, and its group is finished.
      const effect = await doubt.lastLooks(act);
      if (effect === "begun" && !group.begun) {
        group.begun = true;
        return this.perform(act, true);
      }
      if (effect !== "made") throw error;
    }
    const seen = after === undefined ? "A check showed that it had taken effect." : undefined;
    await this.settle(act, { remark: this.forestalled.has(act) ? "It was already deleted." : seen, after });
  }

  /** Gives the object afterwards, or undefined if a look showed the effect instead. */
  private sendUntilAnswered(act: SourceAct, inherited: boolean): Promise<Json | undefined> {
    const { group, step } = this;
    const { journal } = group;
    const context = this.contextOf(act);
    let lastError: unknown;
    return retryUntilDeadline(group, step, async (tries) => {
      const repeat = inherited || tries > 0;
      if (repeat) {
        const effect = await this.lookBeforeRepeat(act, lastError);
        if (effect === "made") return undefined;
        if (effect === "begun") group.begun = true;
        await group.gate();
        await group.lookAgain(step);
        // The lease may have gone to another replica while this one waited.
        await journal.write(async () => {});
      }
      try {
        return await this.send(act, context);
      } catch (error) {
        lastError = error;
        // Where the plan did not name the object, or can no longer stop, that it has gone by itself is as good.
        const excusable = isFault(error, "stale") && (repeat || group.begun || !step.act);
        if (excusable && (await this.effectOf(act)) === "made") return undefined;
        throw error;
      }
    });
  }

  private async lookBeforeRepeat(act: SourceAct, lastError: unknown): Promise<Effect> {
    const { begun, steps, controls } = this.group;
    try {
      return await this.effectOf(act);
    } catch (error) {
      // Sources read the object back, so what was forbidden may have been that read and not the change.
      if (isFault(lastError, "forbidden")) await this.doubt.raise(act, lastError.message);
      if (!begun && steps.length === 1) await controls.throwIfCancelled();
      throw error;
    }
  }

  private async send(act: SourceAct, context: ActContext): Promise<Json> {
    const { journal, liveChecker } = this.group;
    const live = journal.services.inventoryService.live(act.target.source);
    // Another cluster would answer a delete with "already gone", and a patch with "not there".
    const requireIdentity = (): Promise<void> => liveChecker.identities.require([act.target.source]);
    let answered = false;
    try {
      const after = await live.perform(act, context);
      answered = true;
      await requireIdentity();
      return after;
    } catch (error) {
      if (answered || mayHaveLanded(error)) await this.doubt.raise(act, messageOf(error));
      else if (isFault(error, "stale")) await requireIdentity();
      throw error;
    } finally {
      live.refresh?.();
    }
  }

  private async askPerson(act: Act & { type: "manual" }): Promise<void> {
    const answer = await askPerson(this.group, this.step, act.instructions);
    if ("confirmedBy" in answer) return this.settle(act, { remark: `Confirmed by ${answer.confirmedBy}.` });
    await this.abandon("cancelled", `It is no longer needed. ${answer.needless}`, { status: "acting", note: null });
  }

  private async settle(
    act: Act,
    { remark, after, note }: { remark?: string; after?: Json; note?: Note },
  ): Promise<void> {
    const { group, step } = this;
    const { journal } = group;
    const { settled, status } = this.progress;
    const change = { settled: settled + 1, note: null, status: status === "needs-person" ? "acting" : status } as const;
    await journal.save(step, change, [{ ...actEvent(step, act, "succeeded", remark), after }], async (transaction) => {
      if (note) await journal.services.noteStore.writeIn(transaction, note);
      if (act.type === "manual")
        await transaction.db.runStep.updateMany({ where: journal.keyOf(step), data: { confirmedBy: null } });
    });
    this.doubt.clear();
    group.begun = true;
    group.liveChecker.forgetLists();
  }
}
