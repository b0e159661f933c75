import { z } from "zod";
import { file } from "./fields";

export const smtpConfig = z.strictObject({
  host: z.string().min(1),
  port: z.int().min(1).max(65_535).optional(),
  tls: z.enum(["starttls", "implicit", "none"]).default("starttls"),
  caFile: file.optional(),
  username: z.string().min(1).optional(),
  passwordFile: file.optional(),
  from: z.email(),
  /** The people who run Unberth. They are told when a policy pauses. */
  operators: z.email().optional(),
});

export type SmtpConfig = z.output<typeof smtpConfig>;
