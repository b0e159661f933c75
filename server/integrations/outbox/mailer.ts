import { X509Certificate } from "node:crypto";
import { Socket } from "node:net";
import { createTransport } from "nodemailer";
import { readSecretFile } from "@/server/config/secret-file";
import type { SmtpConfig } from "@/server/config/smtp";
import { Fault, messageOf } from "@/server/model/fault";
import { MINUTE, SECOND } from "@/server/model/words";
import type { MessageRow } from "./message";

const PORTS = { starttls: 587, implicit: 465, none: 25 };
const LONGEST_SEND_MS = MINUTE;
const LONGEST_ERROR = 300;

async function readCa(path: string): Promise<string> {
  const pem = await readSecretFile(path, "smtp.caFile");
  try {
    // oxlint-disable-next-line no-new -- it throws on anything but a certificate
    new X509Certificate(pem);
  } catch {
    throw new Fault("bad-input", `smtp.caFile must hold a certificate in PEM form: ${path}`);
  }
  return pem;
}

export async function readMailFiles({ caFile, passwordFile }: SmtpConfig): Promise<{ ca?: string; password?: string }> {
  return {
    ca: caFile && (await readCa(caFile)),
    password: passwordFile && (await readSecretFile(passwordFile, "smtp.passwordFile")),
  };
}

/** Only a refusal of this recipient or this message is final. A bad login or certificate is mended in the config. */
function faultOf(error: unknown, password: string | undefined): Fault {
  const { responseCode = 0, command = "" } = error as { responseCode?: number; command?: string };
  const final = responseCode >= 500 && ["RCPT TO", "DATA"].includes(command);
  const said = password ? messageOf(error).replaceAll(password, "…") : messageOf(error);
  // A server may quote the login that it refuses, in base64.
  const cause = command.startsWith("AUTH")
    ? `it refused the login of smtp.username (${responseCode})`
    : said.replaceAll(/[\p{Cc} ]+/gu, " ").slice(0, LONGEST_ERROR);
  return new Fault(final ? "refused" : "unavailable", `The mail server did not take it: ${cause.trim()}`);
}

/** One try. It fails as `refused` if another would be no use. */
export async function sendMail(config: SmtpConfig, to: string, message: MessageRow): Promise<void> {
  const { host, tls, port = PORTS[tls], username, from } = config;
  const { ca, password } = await readMailFiles(config);
  // Our own socket, since nodemailer's time-outs let a slow server go on for longer than the message is ours to send.
  const socket = new Socket().on("error", () => {});
  const deadline = setTimeout(() => socket.destroy(new Error("it took more than a minute")), LONGEST_SEND_MS).unref();
  const transport = createTransport({
    host,
    port,
    socket,
    secure: tls === "implicit",
    requireTLS: tls === "starttls",
    ignoreTLS: tls === "none",
    tls: { ca },
    auth: username ? { user: username, pass: password } : undefined,
    dnsTimeout: 10 * SECOND,
    connectionTimeout: 10 * SECOND,
    socketTimeout: 30 * SECOND,
  });
  try {
    // With one recipient, a rejection fails the whole send.
    await transport.sendMail({
      from: { name: "Unberth", address: from },
      to: { name: "", address: to },
      subject: message.subject.replaceAll(/[\p{Cc}\u2028\u2029]+/gu, " "),
      text: message.text,
      // The same on every try, so that a mailbox can drop a repeat.
      messageId: `<${message.id}@${from.split("@").at(-1)}>`,
      headers: { "Auto-Submitted": "auto-generated" },
    });
  } catch (error) {
    throw faultOf(error, password);
  } finally {
    clearTimeout(deadline);
  }
}
