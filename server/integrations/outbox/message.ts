import { HOUR, SECOND } from "@/server/model/words";
import type { Prisma } from "@/server/store/connection";

export type Channel = "webhook" | "email";

export interface Message {
  /** Null for the people who run Unberth. */
  owner: string | null;
  /** What it is about, such as "question:<id>". */
  about: string;
  subject: string;
  /** Plain text. The outbox makes it safe for each channel. A chat keeps the last lines of a long one. */
  text: string;
}

export interface Delivery {
  channel: Channel;
  state: "pending" | "delivered" | "failed" | "withdrawn";
  attempts: number;
  deliveredAt: number | null;
  nextTryAt: number | null;
  lastError: string | null;
}

export type MessageRow = Prisma.OutboxMessageGetPayload<object>;

const FIRST_WAIT_MS = 5 * SECOND;
const LONGEST_WAIT_MS = HOUR;
/** The waits between this many add up to just over 24 hours. Time that Unberth was not running so does not count. */
const MOST_ATTEMPTS = 34;

/** How long to wait after that many failures, or null to give up. */
export function backoffAfter(attempts: number): number | null {
  return attempts >= MOST_ATTEMPTS ? null : Math.min(FIRST_WAIT_MS * 2 ** (attempts - 1), LONGEST_WAIT_MS);
}

export function deliveryOf(row: Omit<MessageRow, "subject" | "text">): Delivery {
  const { attempts, deliveredAt, withdrawnAt, nextTryAt, lastError } = row;
  const undelivered = withdrawnAt !== null ? "withdrawn" : nextTryAt === null ? "failed" : "pending";
  const state = deliveredAt === null ? undelivered : "delivered";
  return { channel: row.channel as Channel, state, attempts, deliveredAt, nextTryAt, lastError };
}

export function describeRecipient({ owner, channel }: Pick<MessageRow, "owner" | "channel">): string {
  return `${owner ? `owner ${owner}` : "the operators"} by ${channel === "email" ? "e-mail" : "webhook"}`;
}
