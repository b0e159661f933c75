import { z } from "zod";
import { MINUTE } from "@/server/model/words";
import { duration, file, httpUrl, sourceId } from "./fields";

const name = z.string().trim().min(1);
/** Goes into URLs and host names. */
const word = z.string().regex(/^\w[\w.:-]*$/, "must hold only letters, digits, dots, colons and dashes");

const common = {
  /** Defaults to the type and the account, such as "aws:prod". Each of several regions adds its name. */
  id: sourceId.optional(),
  pollEvery: duration.refine((ms) => ms >= 100, "must be at least 100ms").default(MINUTE),
  readOnly: z.boolean().default(false),
};

const rest = {
  /** For a private or sovereign endpoint. */
  endpoint: httpUrl.optional(),
  /** Holds a bearer token and is read again for each call, in place of the credential library. */
  accessTokenFile: file.optional(),
};

const openstack = z.strictObject({
  type: z.literal("openstack"),
  ...common,
  /** An entry of clouds.yaml. Defaults to OS_CLOUD, then to the OS_* variables. */
  cloud: name.optional(),
  cloudsFile: file.optional(),
  secureFile: file.optional(),
  /** Defaults to the entry's region. */
  regions: z.array(name).default([]),
  /** A clone is for clouds that run no backup service. It frees no quota. */
  copyAs: z.enum(["backup", "clone"]).default("backup"),
});

const aws = z.strictObject({
  type: z.literal("aws"),
  ...common,
  regions: z.array(word).min(1, 'must name a region, such as "us-east-1"'),
  profile: name.optional(),
  credentialsFile: file.optional(),
  configFile: file.optional(),
  endpoint: rest.endpoint,
});

const gcp = z.strictObject({
  type: z.literal("gcp"),
  ...common,
  ...rest,
  // Handles name a project by its id, so disks read by its number would join nothing.
  project: word.regex(/^[a-z]/, "must be the project's id, not its number"),
  /** Defaults to the application default credentials. */
  credentialsFile: file.optional(),
});

const azure = z.strictObject({
  type: z.literal("azure"),
  ...common,
  ...rest,
  subscription: word,
  tenant: word.optional(),
  /** Name them where the role covers only these: Azure leaves out what you may not read, without saying so. */
  resourceGroups: z.array(name).default([]),
  /** For safety copies. By default the disk's own group, or for an AKS node resource group, its cluster's. */
  copyResourceGroup: name
    .regex(/^[\p{L}\p{N}_.()-]+(?<!\.)$/u, "must be a resource group's name, not its id")
    .optional(),
});

export const cloudConfig = z.discriminatedUnion("type", [openstack, aws, gcp, azure], {
  error: 'must be "openstack", "aws", "gcp" or "azure"',
});

export type CloudConfig = z.output<typeof cloudConfig>;
export type CloudConfigOf<Type extends CloudConfig["type"]> = Extract<CloudConfig, { type: Type }>;
