import { pipeline, type Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { request, type Dispatcher } from "undici";
import type { WebSocket } from "ws";
import packageJson from "@/package.json" with { type: "json" };
import { Fault } from "@/server/model/fault";
import { MINUTE, SECOND } from "@/server/model/words";
import { ServerClock } from "./clock";
import type { Credential, Credentials, Headers } from "./credentials";
import { isRefusal, networkFault, Refusal, statusIn } from "./faults";
import { mergeHeaders } from "./impersonation";
import { openWebSocket, type Upgrade } from "./websocket";

/** Without one, the API server indents its answers, which doubles their size. */
const USER_AGENT = `unberth/${packageJson.version}`;
const MOST_ATTEMPTS = 4;
const TIMEOUT_MS = MINUTE + 5 * SECOND;
const LONGEST_PAUSE_MS = 5 * SECOND;

export interface Call {
  method?: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  query?: Record<string, string | undefined>;
  headers?: Headers;
  body?: unknown;
  signal?: AbortSignal;
  /** How long to wait for the answer to begin. */
  timeoutMs?: number;
  /** How long the answer may then pause. Zero is for ever. */
  silenceMs?: number;
  /** The API server passes the call on, so the answer says nothing of its clock, or of our credentials. */
  proxied?: boolean;
}

export interface Download {
  bytes: Buffer;
  parse(): unknown;
}

/** Raw JSON calls to one API server. Every failure is a Fault. */
export class Client {
  readonly clock = new ServerClock();
  private wasAnswered = false;

  constructor(private readonly credentials: Credentials) {}

  async json<T>(call: Call): Promise<T> {
    return (await this.download(call)).parse() as T;
  }

  /** The whole of a JSON answer, for a caller with something to do before it is parsed. */
  async download(call: Call): Promise<Download> {
    const { body, server } = await this.open(call);
    const fail = (error: unknown): never => {
      throw networkFault(server, error);
    };
    const bytes = Buffer.concat(await body.toArray().catch(fail));
    return {
      bytes,
      parse() {
        try {
          return JSON.parse(bytes.toString()) as unknown;
        } catch (error) {
          return fail(error);
        }
      },
    };
  }

  /** Hands over each line of the answer as JSON, and resolves when the server ends it. */
  async lines<T>(call: Call, onOpen: () => void, onLine: (value: T) => void): Promise<void> {
    const { body, server } = await this.open(call);
    onOpen();
    try {
      let rest = "";
      // undici's own `setEncoding` garbles a character that spans two chunks.
      const decoder = new StringDecoder();
      for await (const chunk of body) {
        const lines = (rest + decoder.write(chunk as Buffer)).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines) if (line) onLine(JSON.parse(line) as T);
      }
    } catch (error) {
      throw networkFault(server, error);
    }
  }

  /** It starts paused. */
  async webSocket(upgrade: Upgrade): Promise<WebSocket> {
    const headers = { "User-Agent": USER_AGENT, ...upgrade.headers };
    return (await this.untilAnswered({}, (credential) => openWebSocket(credential, { ...upgrade, headers }))).body;
  }

  private open(call: Call): Promise<{ body: Readable; server: string }> {
    return this.untilAnswered(call, (credential) => send(credential, call, this.clock));
  }

  private async untilAnswered<Body>(
    call: Pick<Call, "method" | "timeoutMs" | "proxied">,
    ask: (credential: Credential) => Promise<Body | Refusal>,
  ): Promise<{ body: Body; server: string }> {
    for (let attempt = 1; ; attempt++) {
      // Only the first call waits for a person to sign in. A later one may be an act, whose last look would grow old.
      const credential = await this.credentials.current(this.wasAnswered ? (call.timeoutMs ?? TIMEOUT_MS) : undefined);
      const answer = await ask(credential).catch((error: unknown) => {
        throw proxyFault(credential, error) ?? networkFault(credential.server, error);
      });
      this.wasAnswered ||= !isRefusal(answer, 401);
      if (!(answer instanceof Refusal)) return { body: answer, server: credential.server };
      if (call.proxied) throw answer;
      if (answer.httpCode === 401) this.credentials.reject(credential);
      if (answer.httpCode === 401 && attempt === 1) continue;
      // A throttled call was not carried out, so even a write can be sent again.
      const repeatable = answer.httpCode === 429 || (answer.httpCode >= 500 && !call.method);
      const soon = answer.retryAfterMs > 0 && answer.retryAfterMs <= LONGEST_PAUSE_MS;
      if (!repeatable || !soon || attempt === MOST_ATTEMPTS) throw answer;
      await sleep(answer.retryAfterMs);
    }
  }
}

/** With a proxy, the only connection that we make ourselves is the one to it. */
function proxyFault({ server, proxy }: Credential, error: unknown): Fault | undefined {
  const { code = "", message } = error as NodeJS.ErrnoException;
  const status = /^Proxy response \((\d+)\)/.exec(message)?.[1];
  if (!proxy || !(status || /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|PRX_CONN|SOCKS/.test(code))) return undefined;
  return new Fault(
    "unavailable",
    `The proxy ${proxy} could not connect to ${server} (${status ? `status ${status}` : code}). Check HTTPS_PROXY and NO_PROXY, or the kubeconfig's proxy-url.`,
    { cause: error },
  );
}

function bodyOf({ body, headers }: Dispatcher.ResponseData): Readable {
  // An error reaches the reader through the last stream.
  return headers["content-encoding"] === "gzip" ? pipeline(body, createGunzip(), () => undefined) : body;
}

async function send(
  { server, headers, dispatcher }: Credential,
  call: Call,
  clock: ServerClock,
): Promise<Readable | Refusal> {
  const { method = "GET", path, query = {}, body, signal, timeoutMs = TIMEOUT_MS, silenceMs = MINUTE } = call;
  const search = new URLSearchParams(
    Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
  const sentAt = Date.now();
  const response = await request(`${server}${path}${search.size > 0 ? `?${search}` : ""}`, {
    method,
    dispatcher,
    signal,
    headersTimeout: timeoutMs,
    bodyTimeout: silenceMs,
    body: body === undefined ? undefined : JSON.stringify(body),
    headers: {
      "User-Agent": USER_AGENT,
      Accept: "application/json",
      ...(body !== undefined && { "Content-Type": `application/${method === "PATCH" ? "merge-patch+json" : "json"}` }),
      ...mergeHeaders(headers, call.headers),
    },
  });
  if (!call.proxied) clock.note(response.headers.date, sentAt, Date.now());
  if (response.statusCode < 300) return bodyOf(response);
  const status = statusIn(Buffer.concat(await bodyOf(response).toArray()).toString());
  return new Refusal(response.statusCode, status, Number(response.headers["retry-after"]) * SECOND || undefined);
}
