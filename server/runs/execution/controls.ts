import { leavesThingsHalfDone, noteOfRun } from "@/server/inventory/runs-under-way";
import type { Run } from "@/server/model/run";
import { readFreeze } from "../freeze";
import { isPolicyPaused } from "../policies-in-force";
import type { Journal } from "./journal";

/** In case word from another replica is lost. */
const LOOK_AGAIN_MS = 2000;

export const LANES_AT_ONCE = 16;

export type Hold = Exclude<Run["waitingFor"], "approval" | null>;

export class Cancelled extends Error {}

/** Cancel, pause and freeze, as a run's lanes meet them. The run is `waiting` while every lane in hand is held. */
export class Controls {
  /** True once any lane has seen the request. */
  cancelled = false;
  private readonly holds = new Map<string, Hold | null>();
  private readonly turns = new Map<string, () => void>();
  private readonly sleepers = new Set<() => void>();
  private shown: string | null | undefined;
  /** What the rules were last told. Undefined until this process has told them. */
  private noted: Hold | null | undefined;
  private readonly isNoted: boolean;

  constructor(private readonly journal: Journal) {
    this.isNoted = leavesThingsHalfDone(journal.record.stored.plan);
    journal.stopped.addEventListener("abort", () => this.wake());
  }

  wake(): void {
    for (const wake of this.sleepers) wake();
  }

  /** Ends early when someone steers the run, or when `alsoWakeOn` calls back. That returns its own undoing. */
  async nap(ms: number, alsoWakeOn?: (wake: () => void) => () => void): Promise<void> {
    this.journal.stopped.throwIfAborted();
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => (wake = resolve));
    const timer = setTimeout(wake, ms);
    const unsubscribe = alsoWakeOn?.(wake);
    this.sleepers.add(wake);
    await woken;
    this.sleepers.delete(wake);
    unsubscribe?.();
    clearTimeout(timer);
    this.journal.stopped.throwIfAborted();
  }

  async throwIfCancelled(): Promise<void> {
    await this.read();
  }

  /** Between groups. Throws when cancelled, stays while paused or frozen, and returns whether it stayed. */
  async gate(lane: string): Promise<boolean> {
    for (let stayed = false; ; stayed = true) {
      const { paused } = await this.read();
      const { frozen } = await this.journal.read(readFreeze);
      const hold = frozen ? "freeze" : paused ? "pause" : await this.policyHold();
      await this.hold(lane, hold);
      if (hold === null) return stayed;
      await this.nap(LOOK_AGAIN_MS);
    }
  }

  /** Holds the lane until `answer` gives something, and gives that. Null if the time runs out first. */
  async awaitPerson<T>(lane: string, until: number, answer: () => Promise<T | null>): Promise<T | null> {
    for (;;) {
      const given = await answer();
      if (given === null) await this.read();
      const over = given !== null || Date.now() > until;
      await this.hold(lane, over ? null : "person");
      if (over) return given;
      await this.nap(LOOK_AGAIN_MS);
    }
  }

  /** For a lane that stopped while it was held, and has things to put back. */
  release(lane: string): Promise<void> {
    return this.hold(lane, null);
  }

  enter(lane: string, endTurn: () => void): void {
    this.holds.set(lane, null);
    this.turns.set(lane, endTurn);
  }

  /**
   * Lets another lane start beside one that may wait for days. Gives how many times less often this one should look,
   * so that all together ask no more than a full set of lanes would.
   */
  giveWay(lane: string): number {
    this.turns.get(lane)?.();
    return Math.max(1, this.holds.size / LANES_AT_ONCE);
  }

  async leave(lane: string): Promise<void> {
    this.holds.delete(lane);
    this.turns.delete(lane);
    if (this.holds.size > 0) await this.showStatus();
  }

  private async read(): Promise<{ paused: boolean }> {
    this.journal.stopped.throwIfAborted();
    const select = { cancelRequested: true, pauseRequested: true, waitingFor: true };
    const where = { id: this.journal.record.run.id };
    const run = await this.journal.read((db) => db.run.findUniqueOrThrow({ where, select }));
    this.shown = run.waitingFor;
    this.cancelled ||= run.cancelRequested;
    if (this.cancelled) throw new Cancelled();
    return { paused: run.pauseRequested };
  }

  private async policyHold(): Promise<"policy" | null> {
    const { policy } = this.journal.record.stored.plan;
    return policy && (await this.journal.read((db) => isPolicyPaused(db, policy))) ? "policy" : null;
  }

  private async hold(lane: string, hold: Hold | null): Promise<void> {
    this.holds.set(lane, hold);
    await this.showStatus();
    await this.tellRules();
  }

  /** They keep quiet about what a run has half done, but a pause or a freeze can leave it so for days. */
  private async tellRules(): Promise<void> {
    const { services, record } = this.journal;
    const waitingFor = this.waitingFor();
    const held = waitingFor === "person" ? null : waitingFor === "policy" ? "pause" : waitingFor;
    if (held === this.noted || !this.isNoted) return;
    this.noted = held;
    const note = noteOfRun(record.run.id, record.stored.plan, held);
    await this.journal.write((transaction) => services.noteStore.writeIn(transaction, note));
  }

  private waitingFor(): Hold | null {
    const holds = new Set(this.holds.values());
    return holds.has(null)
      ? null
      : ((["freeze", "pause", "policy", "person"] as const).find((hold) => holds.has(hold)) ?? null);
  }

  private async showStatus(): Promise<void> {
    if (this.shown === this.waitingFor()) return;
    this.shown = this.waitingFor();
    await this.journal.write(async ({ db, announce }) => {
      const waitingFor = this.waitingFor();
      const data = { status: waitingFor ? "waiting" : "running", waitingFor };
      await db.run.updateMany({ where: { id: this.journal.record.run.id }, data });
      announce("runs");
    });
  }
}
