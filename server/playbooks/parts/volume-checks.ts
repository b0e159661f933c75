import { quote } from "shlex";
import { z } from "zod";
import { SUCCESSOR_HOLDER } from "@/server/holders/built-in/unbound-pvs";
import { usageOf } from "@/server/holders/usage";
import { volumeOf } from "@/server/inventory/chains";
import { handleOfPv } from "@/server/inventory/disk-handles";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { attachmentsOf, pvsNaming, pvsSharingDisk } from "@/server/inventory/links";
import type { Fact } from "@/server/model/fact";
import { Claims, PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef, type Ref } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import { oneTarget, storedRef, strings } from "../arguments";
import { defineCheck, failed, goneOrReplaced, met, pending } from "../check";
import { GRACE_HOLDER, idlenessBroken } from "./grace";
import { isOverruled, storedOverrules } from "./overrules";

const CLAIM_NAMES = 'jsonpath={range .items[*].spec.volumes[*]}{.persistentVolumeClaim.claimName}{"\\n"}{end}';
const ATTACHED_PVS = 'jsonpath={range .items[*]}{.spec.source.persistentVolumeName}{"\\n"}{end}';

function lacksLine(command: string, line: string): string {
  return `seen=$(${command}) && ! grep -qxF -e ${quote(line)} <<< "$seen"`;
}

function noAttachment(kubectl: string, pv: Ref): string {
  return lacksLine(`${kubectl} get volumeattachments.storage.k8s.io -o ${quote(ATTACHED_PVS)}`, pv.name);
}

/** A chain takes its backend object and its disks from the cache, which may not have a new mark yet. */
export function withStorageReadAgain(volume: Volume, inventory: Inventory): Volume {
  const again = <T extends Fact>(fact: T): T | undefined =>
    fact !== volume.head && inventory.source(fact.source)?.live ? inventory.resolve<T>(fact) : fact;
  return {
    ...volume,
    backend: volume.backend && again(volume.backend),
    disks: volume.disks.flatMap((disk) => again(disk) ?? []),
  };
}

const unwantedArgs = storedOverrules.extend({
  target: storedRef,
  /** For the old volume of a replica: the UIDs of the workloads that the plan rebuilds. */
  rebuilt: strings.optional(),
  /** When the plan was made, and whether it has acted on the volume by this step. `withDatedChecks` sets both. */
  asOf: z.number().optional(),
  disturbed: z.boolean().optional(),
  /** Under a policy: it stands in for the grace period, and the idle time must be known to exceed it. */
  idleForMs: z.number().optional(),
});

/** A rebuild is asked for in order that its workload makes a new claim, so neither counts against the old volume. */
function isSetAside(holder: Holder, { rebuilt, ...overrules }: z.infer<typeof unwantedArgs>): boolean {
  const expected = rebuilt !== undefined && (holder.id === SUCCESSOR_HOLDER || rebuilt.includes(holder.id));
  return expected || isOverruled(holder, overrules);
}

/** All that planning asked of a volume, asked again: its users, its holders and its idle time. */
export const isUnwanted = defineCheck({
  type: "unwanted",
  args: unwantedArgs,
  text: ({ target }) => `Nothing uses or wants ${describeRef(target)}.`,
  judge(args, inventory) {
    const { target, overruled = [], rebuilt, asOf, disturbed = false, idleForMs } = args;
    const name = capitalize(describeRef(target));
    const fact = inventory.resolve(target);
    const volume = fact && volumeOf(fact, inventory);
    if (!fact) return goneOrReplaced(target);
    if (!volume || volume.head.uid !== fact.uid)
      return failed(`${name} now belongs to ${volume ? describeRef(volume.head) : "another object"}.`);
    const usage = inventory.withGrace(idleForMs, () => usageOf(withStorageReadAgain(volume, inventory), inventory));
    if (usage.state === "in-use")
      return failed(
        `${name} is now in use by ${listOf(volume.users.flatMap(({ active, ref }) => (active ? describeRef(ref) : [])))}.`,
      );
    if (usage.state !== "unwanted") for (const gap of usage.gaps) inventory.addGap(gap);
    const holder = usage.state === "held" && usage.holders.find((each) => !isSetAside(each, args));
    if (holder) return failed(`${name} is now wanted. ${holder.title}: ${holder.reason}`);
    // A verdict can do without the attachments. A delete cannot.
    const attachment = volume.pv && attachmentsOf(inventory.at(fact), volume.pv.name)[0];
    if (attachment) return failed(`${name} is attached to node ${attachment.spec.nodeName}.`);
    // A replica is in use until its plan stops it.
    if (asOf === undefined || rebuilt) return met();
    const held = overruled.some((id) => id !== GRACE_HOLDER);
    const broken = inventory.withGrace(idleForMs, () =>
      idlenessBroken(volume, { asOf, disturbed, held, mustBeKnown: idleForMs !== undefined }, inventory),
    );
    return broken ? failed(`${name} ${broken}`) : met();
  },
  shell({ target }, kubectl) {
    if (target.kind === PersistentVolumes.kind) return noAttachment(kubectl(target.source), target);
    if (target.kind !== Claims.kind) return null;
    const unfinished = "--field-selector=status.phase!=Succeeded,status.phase!=Failed";
    return lacksLine(
      `${kubectl(target.source)} get pods ${quote(`--namespace=${target.namespace}`)} ${quote(unfinished)} -o ${quote(CLAIM_NAMES)}`,
      target.name,
    );
  },
});

/** A verdict takes other clusters from the cache. Before a cloud disk is destroyed, those that answer are asked. */
function sharersElsewhere(pv: PersistentVolume, inventory: Inventory): PersistentVolume[] {
  const handle = handleOfPv(pv, inventory.registry);
  const answers = (cluster: Scope): boolean =>
    cluster.source !== pv.source &&
    inventory.source(cluster.source)?.live === true &&
    cluster.hasRead(PersistentVolumes);
  return handle
    ? inventory
        .peers(pv, "kubernetes")
        .filter(answers)
        .flatMap((cluster) => pvsNaming(cluster, handle))
    : [];
}

export const ownsItsDisk = defineCheck({
  type: "owns-its-disk",
  args: oneTarget,
  text: ({ target }) => `No other PV uses the disk of ${describeRef(target)}.`,
  judge({ target }, inventory) {
    const pv = inventory.resolve(target, PersistentVolumes);
    const sharer = pv && (pvsSharingDisk(inventory, pv)[0] ?? sharersElsewhere(pv, inventory)[0]);
    if (!pv) return goneOrReplaced(target);
    return sharer
      ? failed(`PV ${sharer.name} in ${sharer.source} uses the same disk as ${describeRef(target)}.`)
      : met();
  },
  shell({ target }, kubectl) {
    const handles = `${kubectl(target.source)} get persistentvolumes -o ${quote('jsonpath={range .items[*]}{.spec.csi.volumeHandle}{"\\n"}{end}')}`;
    const own = `${kubectl(target.source)} get ${quote(`persistentvolume/${target.name}`)} -o ${quote("jsonpath={.spec.csi.volumeHandle}")}`;
    return `own=$(${own}) && seen=$(${handles}) && { [ -z "$own" ] || [ "$(grep -cxF -e "$own" <<< "$seen")" = 1 ]; }`;
  },
});

export const isDetached = defineCheck({
  type: "pv-detached",
  args: oneTarget,
  text: ({ target }) => `No attachment names ${describeRef(target)}.`,
  judge({ target }, inventory) {
    const attachment = attachmentsOf(inventory.at(target), target.name)[0];
    return attachment ? pending(`It is still attached to node ${attachment.spec.nodeName}.`) : met();
  },
  shell: ({ target }, kubectl) => noAttachment(kubectl(target.source), target),
});
