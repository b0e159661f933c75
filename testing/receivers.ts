import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer, json } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { generate } from "selfsigned";
import { SMTPServer } from "smtp-server";

/** A Slack-compatible webhook on loopback. Give `urlFile` to the config; `texts` are the posts that it accepted. */
export async function startWebhookReceiver() {
  const folder = mkdtempSync(join(tmpdir(), "unberth-webhook-"));
  const receiver = {
    urlFile: join(folder, "url"),
    texts: [] as string[],
    /** Every post, accepted or not. */
    posts: 0,
    /** Set it to refuse: 404 is final, and 503 is tried again. */
    status: 200,
    body: "ok",
    /** Each answer waits for this. */
    hold: Promise.resolve() as Promise<unknown>,
    stop() {
      server.close();
      server.closeAllConnections();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  const server = createServer(async (request, response) => {
    const { text } = (await json(request)) as { text: string };
    receiver.posts++;
    await receiver.hold;
    if (receiver.status === 200) receiver.texts.push(text);
    response.writeHead(receiver.status).end(receiver.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  writeFileSync(receiver.urlFile, `http://127.0.0.1:${(server.address() as AddressInfo).port}/secret-path\n`);
  return receiver;
}

export type ReceivedMail = Email & { recipients: string[]; secure: boolean; user?: string };

/** A mail server on loopback that relays nothing. Give `smtp` to the config. `options` are those of smtp-server. */
export async function startMailReceiver(options: object = {}) {
  const mails: ReceivedMail[] = [];
  /** Addresses to refuse, each with its reply code. */
  const refusals = new Map<string, number>();
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    disabledCommands: "key" in options ? [] : ["STARTTLS"],
    onRcptTo({ address }, _session, done) {
      const responseCode = refusals.get(address);
      done(responseCode ? Object.assign(new Error("No such mailbox here"), { responseCode }) : undefined);
    },
    async onData(stream, { envelope, secure, user }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      mails.push({ ...(await PostalMime.parse(await buffer(stream))), recipients, secure, user });
      done();
    },
    ...options,
  });
  // A client that distrusts the certificate hangs up.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address() as AddressInfo;
  return {
    smtp: { host: "127.0.0.1", port, tls: "none" as const, from: "unberth@example.com" },
    mails,
    refusals,
    stop: () => new Promise<void>((resolve) => server.close(resolve)),
  };
}

/** A certificate for 127.0.0.1 that is its own CA. */
export async function loopbackCertificate(folder: string) {
  const { private: key, cert } = await generate([{ name: "commonName", value: "mail" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }],
  });
  const [caFile, keyFile] = [join(folder, "ca.crt"), join(folder, "tls.key")];
  writeFileSync(caFile, cert);
  writeFileSync(keyFile, key);
  return { key, cert, caFile, keyFile };
}
