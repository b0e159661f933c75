import { SECOND } from "@/server/model/words";

/** The header has whole seconds and the answer takes time to arrive, so a smaller difference means nothing. */
const TOLERANCE_MS = 10 * SECOND;
const SLOWEST_USEFUL_ANSWER_MS = 4 * SECOND;

/** How far an API server's clock is ahead of ours, going by the Date header of its answers. */
export class ServerClock {
  aheadMs = 0;

  note(header: unknown, sentAt: number, answeredAt: number): void {
    const theirs = typeof header === "string" ? Date.parse(header) + SECOND / 2 : Number.NaN;
    const took = answeredAt - sentAt;
    if (Number.isNaN(theirs) || took < 0 || took > SLOWEST_USEFUL_ANSWER_MS) return;
    const measured = Math.round(theirs - (sentAt + answeredAt) / 2);
    if (Math.abs(measured) < TOLERANCE_MS / 2) this.aheadMs = 0;
    else if (Math.abs(measured - this.aheadMs) > TOLERANCE_MS) this.aheadMs = measured;
  }
}
