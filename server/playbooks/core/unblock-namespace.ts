import type { Inventory } from "@/server/inventory/inventory";
import { namespaceConditions } from "@/server/inventory/namespace-blockers";
import type { Kind } from "@/server/model/fact";
import { Namespaces, type Namespace } from "@/server/model/kubernetes/cluster";
import { conditionOf, type KubeObject } from "@/server/model/kubernetes/object";
import type { Blocker } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { awaitGoneStep } from "../parts/steps";
import { refusal } from "../playbook";
import { unblockContents } from "./unblock-contents";
import type { Unblocker } from "./unblocker";

/** Their plans can reach into other namespaces, which typing this one's name must not cover. */
function settledApart(namespace: Namespace, kinds: readonly Kind<KubeObject>[], inventory: Inventory): Blocker[] {
  return kinds
    .flatMap((kind) => inventory.optional(() => inventory.at(namespace).list(kind, namespace.name)))
    .filter(({ deletedAt }) => deletedAt !== null)
    .map((object) => ({
      message: `It waits for ${describeRef(object)}, which has a plan of its own. Finish that delete first.`,
      remedy: { playbook: "unblock-delete", target: refOf(object), title: "Finish that delete" },
    }));
}

/** A namespace waits for what is in it, so its plan is the plans for those `contents`. What is `apart` goes first. */
export function namespaceUnblocker(contents: readonly Unblocker[], apart: readonly Unblocker[]): Unblocker<Namespace> {
  return {
    kind: Namespaces,
    plan(namespace, request, inventory) {
      const title = `Unblock the delete of ${describeRef(namespace)}`;
      const first = settledApart(
        namespace,
        apart.map(({ kind }) => kind),
        inventory,
      );
      if (first.length > 0) return refusal(title, ...first);
      const drafts = contents
        .filter(({ kind }) => kind.namespaced)
        .flatMap((unblocker) =>
          inventory
            .at(namespace)
            .list(unblocker.kind, namespace.name)
            .filter(({ deletedAt }) => deletedAt !== null)
            .map((object) => unblocker.plan(object, { ...request, target: refOf(object) }, inventory)),
        );
      const conditions = namespaceConditions(namespace);
      if (drafts.length === 0)
        return refusal(title, {
          message: `No storage is holding it up. ${conditions.join(" ") || "The namespace controller reports no cause."}`,
        });

      const discovery = conditionOf(namespace, "NamespaceDeletionDiscoveryFailure");
      const gone = awaitGoneStep(namespace, { reason: "Once it is empty, the namespace controller removes it." });
      if (discovery?.status !== "True") return unblockContents(namespace, drafts, [gone]);
      const draft = unblockContents(namespace, drafts, []);
      const warning = `It will stay until this is fixed too: ${discovery.message}`;
      return { ...draft, warnings: [...(draft.warnings ?? []), warning] };
    },
  };
}
