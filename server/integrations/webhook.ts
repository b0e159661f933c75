import pRetry from "p-retry";
import type { WebhookConfig } from "@/server/config/webhook";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { log } from "@/server/log";
import type { AuditEntry } from "@/server/model/audit";
import { isFault, messageOf } from "@/server/model/fault";
import { readSetting, writeSetting } from "@/server/store/settings";
import type { Store } from "@/server/store/store";
import { postWebhook, readWebhookUrl } from "./post-webhook";
import { entryMessage, findingsMessage, newsAmong, type Announced } from "./webhook-messages";

const ANNOUNCED = "webhook.announced";

/** Posts Slack-compatible messages. Its URL is a credential, and appears in no error. */
export class Webhook {
  private constructor(
    private readonly url: string,
    private readonly config: WebhookConfig,
    private readonly publicUrl: string | undefined,
  ) {}

  static async open(config: WebhookConfig, publicUrl: string | undefined): Promise<Webhook> {
    return new Webhook(await readWebhookUrl(config.urlFile, "webhook.urlFile"), config, publicUrl);
  }

  get everyMs(): number {
    return this.config.every;
  }

  hear(entry: AuditEntry): void {
    const text = entryMessage(entry, this.config, this.publicUrl);
    if (text) this.post(text).catch((error: unknown) => log.error(`The webhook failed: ${messageOf(error)}`));
  }

  /** Findings count as announced only once the post has gone through, so a failed one is made again. */
  async announceFindings(inventoryService: InventoryService, store: Store): Promise<void> {
    if (!this.config.events.includes("findings")) return;
    const live = new Set(inventoryService.statuses().flatMap((source) => (source.live ? source.id : [])));
    const findings = inventoryService.findingsCache
      .findings()
      .filter(({ verdict, subject }) => this.config.verdicts.includes(verdict) && live.has(subject.source));
    const { news, announced } = newsAmong(
      findings,
      (await readSetting<Announced>(store.db, ANNOUNCED)) ?? {},
      Date.now(),
    );
    if (news.length > 0) await this.post(findingsMessage(news, this.publicUrl));
    await store.write(({ db }) => writeSetting(db, ANNOUNCED, announced));
  }

  private post(text: string): Promise<void> {
    const shouldRetry = ({ error }: { error: Error }): boolean => !isFault(error, "refused");
    return pRetry(() => postWebhook(this.url, text), { retries: 3, unref: true, shouldRetry });
  }
}
