import { z } from "zod";
import { isRecord } from "@/server/model/json";
import type { OwnerSettings } from "@/server/model/owner";
import { NONE } from "@/server/model/page";
import { DAY } from "@/server/model/words";
import { duration, file } from "./fields";

/** As Kubernetes has it: an optional DNS name and a slash, then at most 63 characters. */
const METADATA_KEY =
  /^(?:(?=[^/]{1,253}\/)[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?\/)?[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?$/;

const metadataKey = z
  .string()
  .regex(METADATA_KEY, 'must be a key alone, such as "team" or "example.com/team"')
  .optional();

const ownerName = z
  .string()
  .refine(
    (name) => name !== "" && name !== NONE && name === name.trim(),
    "must be an owner's name, as its label has it",
  );

const contactConfig = z.strictObject({
  /** The sign-in group whose members may answer for this owner. */
  group: z.string().min(1).optional(),
  /** A Slack webhook's URL is a credential, so the config names a file that holds it. */
  webhookUrlFile: file
    .refine((path) => !/(^|[/\\])https?:/.test(path), "must be the path of a file that holds the URL, and not the URL")
    .optional(),
  email: z.email().optional(),
});

/** Through a Map, since a record would drop an owner called `__proto__`. With no prototype, `constructor` is nobody. */
const contactsConfig = z
  .preprocess(
    (value) => (isRecord(value) ? new Map(Object.entries(value)) : value),
    z.map(ownerName, contactConfig, { error: "must list each owner by name, with its group, email or webhookUrlFile" }),
  )
  .transform(
    (contacts) =>
      Object.setPrototypeOf(Object.fromEntries(contacts), null) as Record<string, z.output<typeof contactConfig>>,
  );

export const ownersConfig = z
  .strictObject({
    label: metadataKey,
    /** These two are the same as `label`, unless given. */
    annotation: metadataKey,
    tag: z.string().trim().min(1).max(512).optional(),
    requireRelease: z.boolean().default(false),
    answerWithin: duration.refine((ms) => ms > 0, "must be longer than 0s, or nobody could answer").default(7 * DAY),
    contacts: contactsConfig.prefault({}),
  })
  .superRefine(({ label, annotation, tag, requireRelease, contacts }, context) => {
    if (label ?? annotation ?? tag) return;
    const message = "needs owners.label, owners.annotation or owners.tag, since no volume has an owner without one";
    if (requireRelease) context.addIssue({ code: "custom", path: ["requireRelease"], message });
    if (Object.keys(contacts).length > 0) context.addIssue({ code: "custom", path: ["contacts"], message });
  });

export type OwnersConfig = z.output<typeof ownersConfig>;

export function ownerSettingsOf({ label, annotation, tag, requireRelease, contacts }: OwnersConfig): OwnerSettings {
  const keys = { label: label ?? null, annotation: annotation ?? label ?? null, tag: tag ?? label ?? null };
  return { ...keys, requireRelease, names: Object.keys(contacts) };
}
