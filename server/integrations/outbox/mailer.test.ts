import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, type TestContext } from "vitest";
import { smtpConfig } from "@/server/config/smtp";
import { loopbackCertificate, startMailReceiver } from "@/testing/receivers";
import { sendMail } from "./mailer";

const folder = mkdtempSync(join(tmpdir(), "unberth-mail-"));
afterAll(() => rmSync(folder, { recursive: true }));
const { caFile, key, cert } = await loopbackCertificate(folder);
const login = { username: "unberth", passwordFile: join(folder, "password") };
writeFileSync(login.passwordFile, "hunter2\n");

async function server({ onTestFinished }: TestContext, options: object = {}) {
  const logins: string[] = [];
  const onAuth = ({ username, password }, _session, done) => {
    logins.push(password);
    done(username === "unberth" ? null : new Error(`Wrong: ${btoa(password)}`), { user: username });
  };
  const receiver = await startMailReceiver({ key, cert, onAuth, allowInsecureAuth: true, ...options });
  onTestFinished(receiver.stop);
  const send = (smtp: object, message: object = {}) =>
    sendMail(smtpConfig.parse({ ...receiver.smtp, tls: undefined, ...smtp }), "shop@example.com", {
      id: "id-1",
      subject: "Hello",
      text: "Hello",
      ...message,
    } as never);
  return { ...receiver, logins, send };
}

describe.concurrent("mail", () => {
  test.for(["starttls", "implicit"])("logs in over %s, and only to a server that it trusts", async (tls, context) => {
    const { send, mails, logins } = await server(context, { secure: tls === "implicit" });
    await expect(send({ tls, ...login })).rejects.toMatchObject({
      code: "unavailable",
      message: expect.stringContaining("certificate"),
    });
    await send({ tls, caFile, ...login });
    expect([mails, logins]).toMatchObject([[{ secure: true, user: "unberth" }], ["hunter2"]]);
  });

  test("sends nothing, by default, to a server with no STARTTLS", async (context) => {
    const { send, mails, logins } = await server(context, { disabledCommands: ["STARTTLS"] });
    await expect(send(login)).rejects.toMatchObject({
      code: "unavailable",
      message: expect.stringContaining("STARTTLS"),
    });
    expect([mails, logins]).toEqual([[], []]);
  });

  test("keeps text as text, in any script, under one Message-ID", async (context) => {
    const { send, mails } = await server(context);
    const text = "Größe: 5 GiB データ\n.\nRCPT TO:<other@example.com>\n<b>x</b>\n";
    await send({ tls: "none" }, { subject: "Équipe 🚀\r\nBcc: other@example.com", text });
    expect(mails).toMatchObject([
      {
        subject: "Équipe 🚀 Bcc: other@example.com",
        text,
        recipients: ["shop@example.com"],
        messageId: "<id-1@example.com>",
      },
    ]);
    expect([mails[0].bcc, mails[0].html]).toEqual([undefined, undefined]);
  });

  test("tells a refusal that is final from one that passes, and never quotes the password", async (context) => {
    const { send, refusals } = await server(context);
    await expect(send({ caFile, ...login, username: "nobody" })).rejects.toMatchObject({
      code: "unavailable",
      message: "The mail server did not take it: it refused the login of smtp.username (535)",
    });
    for (const [reply, code] of [
      [450, "unavailable"],
      [550, "refused"],
    ] as const) {
      refusals.set("shop@example.com", reply);
      await expect(send({ tls: "none" })).rejects.toMatchObject({ code });
    }
  });
});

test.for([
  [{ tls: "none", ...login }, "tls"],
  [{ username: "unberth" }, "username"],
  [{ passwordFile: "password" }, "passwordFile"],
  [{ tls: "none", caFile }, "caFile"],
  [{ host: "mail.example.com:587" }, "host"],
  [{ from: "a@example.com\r\nBcc: b@example.com" }, "from"],
  [{ host: "::1", tls: "none", ...login }, undefined],
] as const)("the config %j is faulted at %s", ([smtp, faulted]) => {
  const { error } = smtpConfig.safeParse({ host: "mail.example.com", from: "unberth@example.com", ...smtp });
  expect(error?.issues.map(({ path }) => path.join()).join()).toBe(faulted);
});
