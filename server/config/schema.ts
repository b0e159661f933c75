import { z } from "zod";
import { perRegistry } from "@/server/inventory/registered";
import { DEFAULT_SETTINGS, type Settings } from "@/server/model/settings";
import { approvalsConfig } from "./approvals";
import { cloudConfigOf } from "./clouds";
import { clusterConfig } from "./clusters";
import { demoConfig } from "./demo";
import { extensionFieldsOf } from "./extension-sources";
import { duration, httpUrl } from "./fields";
import { helperImage, helpersConfig, helperSettingsOf } from "./helpers";
import { holderConfig, resourceName } from "./holders";
import { ownersConfig, ownerSettingsOf } from "./owners";
import { policiesConfigOf } from "./policies";
import { pricesConfigOf } from "./prices";
import { signInConfig } from "./sign-in";
import { smtpConfig } from "./smtp";
import { timelineConfig } from "./timeline";
import { webhookConfig } from "./webhook";

/** The config file. It names credentials and holds none. */
export const configSchemaOf = perRegistry((registry) =>
  z.strictObject({
    clusters: z.array(clusterConfig).default([]),
    clouds: z.array(cloudConfigOf(registry)).default([]),
    ...extensionFieldsOf(registry),
    grace: duration.default(DEFAULT_SETTINGS.graceMs),
    stuckAfter: duration.default(DEFAULT_SETTINGS.stuckAfterMs),
    quarantineFor: duration.default(DEFAULT_SETTINGS.quarantineMs),
    keepSafetyCopiesFor: duration.default(DEFAULT_SETTINGS.safetyCopyMs),
    strictClasses: z.boolean().default(DEFAULT_SETTINGS.strictClasses),
    snapshotsOutliveVolumes: z.array(z.string().min(1)).default([]),
    prices: pricesConfigOf(registry).prefault({}),
    holders: z.array(holderConfig).default([]),
    holdsNoClaims: z.array(resourceName).default([]),
    helperImage,
    helpers: helpersConfig.prefault({}),
    /** Where people reach the dashboard. Sign-in and webhook links need it. */
    publicUrl: httpUrl.optional(),
    signIn: signInConfig.optional(),
    approvals: approvalsConfig.prefault({}),
    webhook: webhookConfig.optional(),
    owners: ownersConfig.prefault({}),
    smtp: smtpConfig.optional(),
    policies: policiesConfigOf(registry),
    timeline: timelineConfig.prefault({}),
    demo: demoConfig.optional(),
  }),
);

export type Config = z.output<ReturnType<typeof configSchemaOf>>;
export type ConfigInput = z.input<ReturnType<typeof configSchemaOf>>;

export function settingsOf(config: Config): Settings {
  return {
    graceMs: config.grace,
    stuckAfterMs: config.stuckAfter,
    quarantineMs: config.quarantineFor,
    safetyCopyMs: config.keepSafetyCopiesFor,
    snapshotDrivers: config.snapshotsOutliveVolumes,
    prices: config.prices,
    strictClasses: config.strictClasses,
    holders: config.holders,
    holdsNoClaims: config.holdsNoClaims,
    helpers: helperSettingsOf(config.helperImage, config.helpers),
    owners: ownerSettingsOf(config.owners),
    policyLabels: config.policies.flatMap(({ match }) => Object.keys(match.labels ?? {})),
  };
}
