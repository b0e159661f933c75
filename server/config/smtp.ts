import { z } from "zod";
import { isLoopback } from "@/server/model/loopback";
import { file } from "./fields";

export const smtpConfig = z
  .strictObject({
    host: z
      .string()
      .regex(/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i, "must be a host name or an address, with no scheme or port"),
    port: z.int().min(1).max(65_535).optional(),
    tls: z.enum(["starttls", "implicit", "none"]).default("starttls"),
    caFile: file.optional(),
    username: z.string().min(1).optional(),
    passwordFile: file.optional(),
    from: z.email(),
    /** The people who run Unberth. They are told when a policy pauses. */
    operators: z.email().optional(),
  })
  .refine(({ username, passwordFile }) => !username || passwordFile, {
    path: ["username"],
    error: "needs passwordFile beside it",
  })
  .refine(({ username, passwordFile }) => username || !passwordFile, {
    path: ["passwordFile"],
    error: "needs username beside it",
  })
  .refine(({ tls, caFile }) => tls !== "none" || !caFile, { path: ["caFile"], error: "has no use with tls: none" })
  .refine(({ tls, host, username }) => tls !== "none" || !username || isLoopback(host), {
    path: ["tls"],
    error: "must not be none with a login, since the password would cross the network in the clear",
  });

export type SmtpConfig = z.output<typeof smtpConfig>;
