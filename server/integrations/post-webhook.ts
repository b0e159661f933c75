import { hasCredentials } from "@/server/config/fields";
import { readSecretFile } from "@/server/config/secret-file";
import { Fault } from "@/server/model/fault";
import { valueAt } from "@/server/model/json";
import { SECOND } from "@/server/model/words";

const TIMEOUT_MS = 10 * SECOND;

/** A webhook's URL is a credential, and appears in no error. `key` is the config key that named the file. */
export async function readWebhookUrl(path: string, key: string): Promise<string> {
  const url = await readSecretFile(path, key);
  if (!/^https?:\/\/\S+$/i.test(url) || !URL.canParse(url) || hasCredentials(url))
    throw new Fault("bad-input", `${key} must hold one http or https URL, with no user name or password.`);
  return url;
}

function unreachable(error: unknown): Fault {
  if (error instanceof Error && error.name === "TimeoutError")
    return new Fault("unavailable", "The webhook did not answer within 10 seconds.");
  const code = valueAt(error instanceof Error ? error.cause : null, ["code"]);
  return new Fault("unavailable", `The webhook could not be reached${typeof code === "string" ? ` (${code})` : ""}.`);
}

/** One try. It fails as `refused` if another would be no use, and otherwise as `unavailable`. */
export async function postWebhook(url: string, text: string): Promise<void> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ text, mrkdwn: false, unfurl_links: false }),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: unknown) => {
    throw unreachable(error);
  });
  const { ok, status } = response;
  // Slack names the cause in a word, such as channel_is_archived. Any other body may quote the URL.
  const body = await response.text().catch(() => "");
  if (ok) return;
  const cause = /^[a-z_]{1,60}$/.test(body) ? ` (${body})` : "";
  const passes = status === 408 || status === 429 || status >= 500;
  throw new Fault(passes ? "unavailable" : "refused", `The webhook answered ${status}${cause}.`);
}
