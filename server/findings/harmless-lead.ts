import type { Registry } from "@/server/extension-points/registry";
import { extensionsIn } from "@/server/inventory/registered";
import { Disks } from "@/server/model/cloud";
import type { Fact } from "@/server/model/fact";
import type { Remedy } from "@/server/model/finding";
import { isKubeObject } from "@/server/model/kubernetes/object";
import type { PlaybookId } from "@/server/model/playbook-id";

const HARMLESS: readonly PlaybookId[] = ["keep", "inspect-volume", "recreate-pv", "dismiss-deleted-pv"];

/** What is not listed counts as destructive, so that a new playbook cannot lead by oversight. */
function isHarmless(remedy: Remedy, registry: Registry): boolean {
  return (
    HARMLESS.includes(remedy.playbook) ||
    remedy.playbook.startsWith("settle-") ||
    extensionsIn(registry).some(({ rules }) => rules?.isHarmless?.(remedy))
  );
}

/** The remedies of an `unknown` finding. What we cannot prove unwanted is never first offered for destruction. */
export function withHarmlessLead(remedies: readonly Remedy[], subject: Fact, registry: Registry): Remedy[] {
  const harmless = remedies.filter((remedy) => isHarmless(remedy, registry));
  const others = remedies.filter((remedy) => !harmless.includes(remedy));
  if (harmless.length > 0 || others.length === 0) return [...harmless, ...others];
  if (!isKubeObject(subject) && subject.kind !== Disks.kind)
    return others.map((remedy) => ({ ...remedy, caution: "It may still be wanted." }));
  return [
    { playbook: "keep", target: subject, title: "Keep it", options: { reason: "It is still wanted." } },
    ...others,
  ];
}
