import type { Config } from "@/server/config/schema";
import { Fault } from "@/server/model/fault";
import { chatText } from "../chat-text";
import { postWebhook, readWebhookUrl } from "../post-webhook";
import { describeRecipient, type Channel, type MessageRow } from "./message";

interface Addresses {
  webhook?: { file: string; key: string };
  email?: string;
}

/** Where each owner is reached, by today's config. Files are read for each message, so a secret can be rotated. */
export class AddressBook {
  private constructor(
    private readonly config: Config,
    private readonly addresses: Map<string, Addresses>,
  ) {}

  /** Fails on whatever in the config would keep a message from being sent. */
  static async open(config: Config): Promise<AddressBook> {
    const { webhook, smtp, owners } = config;
    const addresses = new Map<string, Addresses>();
    addresses.set("", {
      webhook: webhook && { file: webhook.urlFile, key: "webhook.urlFile" },
      email: smtp?.operators,
    });
    for (const [owner, { webhookUrlFile: file, email }] of Object.entries(owners.contacts)) {
      const key = `owners.contacts.${owner}.webhookUrlFile`;
      if (email && !smtp)
        throw new Fault("bad-input", `owners.contacts.${owner}.email needs a mail server. Add smtp to the config.`);
      if (file) await readWebhookUrl(file, key);
      addresses.set(owner, { webhook: file ? { file, key } : undefined, email });
    }
    if (smtp) await (await import("./mailer")).readMailFiles(smtp);
    return new AddressBook(config, addresses);
  }

  channelsTo(owner: string | null): Channel[] {
    const addresses = owner === "" ? undefined : this.addresses.get(owner ?? "");
    return (["webhook", "email"] as const).filter((channel) => addresses?.[channel]);
  }

  /** One try. It fails as `refused` if another would be no use. */
  async send(message: MessageRow): Promise<void> {
    const { smtp, publicUrl } = this.config;
    const { webhook, email } = this.addresses.get(message.owner) ?? {};
    if (message.channel === "email" && email && smtp) return (await import("./mailer")).sendMail(smtp, email, message);
    if (message.channel === "webhook" && webhook) {
      const text = `${message.subject.replaceAll(/\s+/g, " ")}\n\n${message.text}`;
      return postWebhook(await readWebhookUrl(webhook.file, webhook.key), chatText(text, publicUrl));
    }
    // Not final: in a rolling update, another replica may have the address.
    throw new Fault("unavailable", `The config no longer says how to reach ${describeRecipient(message)}.`);
  }
}
