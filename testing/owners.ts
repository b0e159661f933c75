import { ownersConfig, ownerSettingsOf } from "@/server/config/owners";
import { OwnerQuestions } from "@/server/inventory/owner-questions";
import { askedAbout } from "@/server/inventory/since-asked";
import { noteOn } from "@/server/model/notes";
import { chainOf } from "@/server/model/volume";
import { DAY } from "@/server/model/words";
import { NOW, withFields } from "./world";

/** Options for `worldOf`, with owners read from `team`. */
export const byTeam = (config: object = {}, options: object = {}) => ({
  settings: { owners: ownerSettingsOf(ownersConfig.parse({ label: "team", ...config })) },
  ...options,
});

export const ofTeam = (team: string, object: any) =>
  withFields(object, { metadata: { labels: { ...object.metadata.labels, team } } });

/** Puts on record that `owner` was asked about the volume with this UID. By default the deadline is still to come. */
export function asked(world: any, uid: string, owner: string, fields: object = {}) {
  const question = { questionId: "q1", owner, askedAt: NOW - DAY, askedBy: "olga", deadline: NOW + DAY, answer: null };
  world.findings();
  const { volume } = world.findingsCache
    .volumes()
    .find((each) => chainOf(each.volume).some((link) => link.uid === uid));
  world.store.remember(
    noteOn(OwnerQuestions, uid, { ...question, was: askedAbout(volume), place: "cluster-uid", ...fields }),
  );
}

export const RELEASE = { answer: { choice: "release", by: "dana", at: NOW - 1000 } };
export const KEEP = { answer: { choice: "keep", by: "dana", at: NOW - 1000, reason: "Audit", until: null } };
