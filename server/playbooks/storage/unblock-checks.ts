import { z } from "zod";
import { finalizedKindsIn } from "@/server/holders/finalizers";
import { pairOf } from "@/server/holders/finalizers/snapshot-pair";
import { isLastResort } from "@/server/holders/finalizers/wait";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { SnapshotContents, type Snapshot, type SnapshotContent } from "@/server/model/kubernetes/snapshots";
import { describeRef, kindId } from "@/server/model/ref";
import { describeHold } from "@/server/model/volume";
import { oneTarget, storedRef } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { isOverruled, storedOverrules } from "../parts/overrules";
import { objectionsTo } from "./snapshot-objections";

export const finalizerIsIdle = defineCheck({
  type: "finalizer-idle",
  args: z.object({ target: storedRef, finalizer: z.string() }),
  text: ({ target, finalizer }) =>
    `Finalizer ${finalizer} on ${describeRef(target)} guards nothing that Unberth can see.`,
  judge({ target, finalizer }, inventory) {
    const object = inventory.resolve<KubeObject>(target);
    const finalized = finalizedKindsIn(inventory.registry).find(({ kind }) => kind.id === kindId(target));
    if (!object || !finalized) return met();
    const guarding = finalized
      .waits(object, inventory.at(object))
      // A content whose snapshot this run has just let go is left with no mark, which changes nothing that it guards.
      .find((wait) => wait.finalizer === finalizer && !isLastResort(wait) && wait.type !== "signal");
    return guarding ? failed(guarding.text) : met();
  },
});

export const snapshotMayGo = defineCheck({
  type: "snapshot-may-go",
  args: z.object({ target: storedRef, destroys: z.boolean(), ...storedOverrules.shape }),
  text: ({ target, destroys }) =>
    `Nothing is being restored from ${describeRef(target)}, and ${destroys ? "nothing keeps its stored snapshot" : "its stored snapshot is retained"}.`,
  judge({ target, destroys, ...overrules }, inventory) {
    const object = inventory.resolve<Snapshot | SnapshotContent>(target);
    if (!object) return met();
    const pair = pairOf(object, inventory.at(object));
    if (!destroys && pair.content?.spec.deletionPolicy === "Delete")
      return failed(`The policy of ${describeRef(pair.content)} is now Delete.`);
    const { final, holders } = objectionsTo(pair, destroys, inventory.at(object));
    const [why] = [...final, ...holders.filter((holder) => !isOverruled(holder, overrules)).map(describeHold)];
    return why ? failed(why) : met();
  },
});

/** Retain may be all that a content was waiting for, so it can be gone before the policy is read back. */
export const contentIsRetained = defineCheck({
  type: "content-retained",
  args: oneTarget,
  text: ({ target }) => `The policy of ${describeRef(target)} is Retain, or it is deleted.`,
  judge({ target }, inventory) {
    const content = inventory.resolve(target, SnapshotContents);
    if (!content)
      return met("It is deleted. Its stored snapshot stays, unless the driver's own delete got through first.");
    return content.spec.deletionPolicy === "Retain" ? met() : failed("Its policy has been set back to Delete.");
  },
});
