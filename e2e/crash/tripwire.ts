import { cpSync } from "node:fs";
import type { SourceAct } from "@/server/model/act";
import { Fault } from "@/server/model/fault";
import type { Source } from "@/server/sources/source";

/**
 * At a run's nth act, counted from 0: before the outside system hears of it, or after it has and before we know.
 * With `refused`, nothing crashes: the act is turned down, and the run stops.
 */
export type CrashPoint = { act: number; when: "before" | "after" | "refused" };

export type Performed = { runId: string; requestId: string; act: SourceAct };

const forever = () => new Promise<never>(() => {});

/** Stands between the product and its sources. It notes every act, and stops a run dead at its crash point. */
export class Tripwire {
  /** By the run's plan, which is known before the run is. */
  readonly points = new Map<string, CrashPoint>();
  readonly tripped = new Map<string, SourceAct>();
  private readonly begun = new Map<string, number>();
  private dead = false;

  constructor(
    readonly performed: Performed[],
    private readonly planOfRun: (runId: string) => Promise<string>,
  ) {}

  wrap(source: Source): Source {
    const { live } = source;
    if (!live) return source;
    const perform = live.perform.bind(live);
    live.perform = async (act, context) => {
      const planId = await this.planOfRun(context.runId);
      const point = this.points.get(planId);
      // Numbered as they begin: acts of lanes that run side by side would otherwise share a number.
      const made = this.begun.get(context.runId) ?? 0;
      this.begun.set(context.runId, made + 1);
      const trips = (when: string) => point?.act === made && point.when === when && this.tripped.set(planId, act);
      if (point?.when === "refused") {
        if (made >= point.act && this.tripped.set(planId, act)) throw new Fault("refused", "The test refuses this.");
        return perform(act, context);
      }
      if (this.dead || this.tripped.has(planId) || trips("before")) return forever();
      const after = await perform(act, context);
      this.performed.push({ ...context, act });
      return trips("after") ? forever() : after;
    };
    return source;
  }

  /** What a power cut would leave: the files as they are this instant, and nothing more from this process. */
  crash(dataDir: string, image: string) {
    this.dead = true;
    cpSync(dataDir, image, { recursive: true });
  }
}
