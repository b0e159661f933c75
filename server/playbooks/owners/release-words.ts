import { addUnder } from "@/server/model/lists";
import type { OwnerStanding } from "@/server/model/owner";
import { describeStanding } from "@/server/model/owner-words";
import type { Blocker } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { listOf, sentences } from "@/server/model/words";

export interface Unreleased {
  volume: Volume;
  owner: string;
  standing: OwnerStanding;
}

const WHAT_TO_DO: Partial<Record<OwnerStanding["state"], string>> = {
  "not-asked": "Ask the owner first.",
  lapsed: "Ask the owner again.",
  waiting: "Wait for the answer, or for the deadline to pass.",
  undelivered: "Open the question to send it again, or to record an answer that you got yourself.",
  kept: "Only the owner can change that answer.",
};

function namesOf(entries: readonly { volume: Volume }[]): string {
  return listOf(entries.map(({ volume }) => describeRef(volume.head)));
}

/** One for the volumes of an owner that stand alike. */
export function releaseBlockers(unreleased: readonly Unreleased[]): Blocker[] {
  const groups = new Map<string, Unreleased[]>();
  for (const each of unreleased) addUnder(groups, JSON.stringify([each.owner, each.standing]), each);
  return [...groups.values()].flatMap((group) => {
    if (!group[0]) return [];
    const { owner, standing } = group[0];
    return {
      message: sentences(
        `The owner, ${owner}, has not released ${namesOf(group)}.`,
        standing.state === "not-asked" ? undefined : describeStanding(standing),
        WHAT_TO_DO[standing.state],
      ),
    };
  });
}

export function unreadOwnerBlocker(unread: readonly { volume: Volume }[], causes: readonly string[]): Blocker {
  const lead = `Unberth cannot tell who owns ${namesOf(unread)}, and an owner must release data before it is destroyed.`;
  const wayOut = unread.some(({ volume }) => volume.claim)
    ? "An owner label on the PVC itself needs no other read."
    : "";
  return { message: sentences(lead, ...causes, wayOut) };
}

export function purgeWarning({ volume, owner, standing }: Unreleased): string {
  const until = standing.state === "kept" ? "releases it" : "releases it, or lets a question's deadline pass";
  return `The purge of ${describeRef(volume.head)} will wait until its owner, ${owner}, ${until}.`;
}
