import type { Config } from "@/server/config/schema";
import type { Store, Transaction } from "@/server/store/store";

export type Channel = "webhook" | "email";

export interface Message {
  /** Null for the people who run Unberth. */
  owner: string | null;
  /** What it is about, such as "question:<id>". */
  about: string;
  subject: string;
  /** Plain text. The outbox makes it safe for each channel. */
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

/** Runs in the transaction that records a delivery: once for each channel. */
export type DeliveryListener = (transaction: Transaction, about: string) => Promise<void>;

// TODO(outbox)
export class Outbox {
  static async open(_config: Config, _store: Store, _onDelivered: DeliveryListener): Promise<Outbox> {
    return new Outbox();
  }

  channelsTo(_owner: string | null): Channel[] {
    return [];
  }

  /** Stores it once for each channel. It is sent as soon as the transaction has committed. */
  async enqueue(_transaction: Transaction, _message: Message): Promise<void> {}

  /** What has not been delivered yet never will be. */
  async withdraw(_transaction: Transaction, _about: string): Promise<void> {}

  async deliveries(_about: readonly string[]): Promise<Map<string, Delivery[]>> {
    return new Map();
  }

  async close(): Promise<void> {}
}
