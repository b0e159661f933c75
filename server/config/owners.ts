import { z } from "zod";
import type { OwnerSettings } from "@/server/model/owner";
import { DAY } from "@/server/model/words";
import { duration, file } from "./fields";

const key = z.string().min(1).optional();

const contactConfig = z.strictObject({
  /** The sign-in group whose members may answer for this owner. */
  group: z.string().min(1).optional(),
  /** A Slack webhook's URL is a credential, so the config names a file that holds it. */
  webhookUrlFile: file.optional(),
  email: z.email().optional(),
});

export const ownersConfig = z.strictObject({
  label: key,
  /** These two are the same as `label`, unless given. */
  annotation: key,
  tag: key,
  requireRelease: z.boolean().default(false),
  answerWithin: duration.default(7 * DAY),
  contacts: z.record(z.string().min(1), contactConfig).default({}),
});

export type OwnersConfig = z.output<typeof ownersConfig>;

export function ownerSettingsOf({ label, annotation, tag, requireRelease, contacts }: OwnersConfig): OwnerSettings {
  const keys = { label: label ?? null, annotation: annotation ?? label ?? null, tag: tag ?? label ?? null };
  return { ...keys, requireRelease, names: Object.keys(contacts) };
}
