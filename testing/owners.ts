import { ownersConfig, ownerSettingsOf } from "@/server/config/owners";
import { withFields } from "./world";

/** Options for `worldOf`, with owners read from `team`. */
export const byTeam = (config: object = {}, options: object = {}) => ({
  settings: { owners: ownerSettingsOf(ownersConfig.parse({ label: "team", ...config })) },
  ...options,
});

export const ofTeam = (team: string, object: any) =>
  withFields(object, { metadata: { labels: { ...object.metadata.labels, team } } });
