import { setsOf } from "@/server/inventory/claim-workloads";
import type { Scope } from "@/server/inventory/inventory";
import { stopFieldsOf, type StopFields } from "@/server/inventory/stopped-workloads";
import { minorVersionOf } from "@/server/inventory/versions";
import { isPodReady, Pods, type Pod, type StatefulSet } from "@/server/model/kubernetes/workloads";
import { describeRef } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import type { User } from "./users";

/** From this version on, `spec.ordinals` cannot be turned off. */
const ORDINALS_STABLE = 31;

interface Member {
  name: string;
  ordinal: number;
  pod?: Pod;
}

/** One way to stop some replicas of a StatefulSet. */
export interface ScaleDown {
  fields: StopFields;
  /** All the pods that stop, those that do not mount the claims included. */
  pods: Pod[];
  /** Why the set would never carry it out. */
  hitch?: string;
  /** Why some of the pods may not come back. */
  caution?: string;
}

const isUp = ({ pod }: Member): boolean => pod !== undefined && pod.deletedAt === null && isPodReady(pod);
const namesOf = (members: Member[]): string => listOf(members.map(({ name }) => name));

function membersOf(set: StatefulSet, cluster: Scope): Member[] {
  const { firstOrdinal, replicas } = stopFieldsOf(set);
  const pods = new Map(cluster.list(Pods, set.namespace).map((pod) => [pod.name, pod]));
  return Array.from({ length: replicas }, (_, at) => {
    const name = `${set.name}-${firstOrdinal + at}`;
    return { name, ordinal: firstOrdinal + at, pod: pods.get(name) };
  });
}

/** In order, a set stops a pod only while those that stay are ready, and one that is not ready only if it is the first. */
function orderProblems(set: StatefulSet, staying: Member[], stopping: Member[]): Pick<ScaleDown, "hitch" | "caution"> {
  if (set.spec.podManagementPolicy === "Parallel") return {};
  const ailing = stopping.filter((member) => member.pod && !isUp(member));
  const inTheWay = [...staying.filter((member) => !isUp(member)), ...ailing.slice(1)];
  if (inTheWay.length > 0)
    return {
      hitch: `${describeRef(set)} stops its pods in order, and would wait for ever for ${namesOf(inTheWay)} to be ready. Fix that first.`,
    };
  const first = stopping.find((member) => !isUp(member));
  const behind = stopping.filter((member) => first && member.ordinal > first.ordinal && isUp(member));
  return behind.length === 0
    ? {}
    : { caution: `${namesOf(behind)} will not start again until ${first?.name} is ready, which it is not now.` };
}

/** The fewest replicas that include those with the claims: from the highest down, or from the lowest up. */
export function scaleDownOf(set: StatefulSet, { claims }: User, toZero: boolean, cluster: Scope): ScaleDown | null {
  const members = membersOf(set, cluster);
  const ordinals = claims.flatMap((claim) => {
    const own = setsOf(cluster, claim).find((member) => member.set.uid === set.uid);
    // A claim that the pod template names is mounted by every replica.
    return !own ? members.map(({ ordinal }) => ordinal) : own.live ? own.ordinal : [];
  });
  if (ordinals.length === 0) return null;
  const keeping = (staying: Member[]): ScaleDown => {
    const stopping = members.filter((member) => !staying.includes(member));
    const fields: StopFields = {
      replicas: staying.length,
      ...(staying[0] && staying[0] !== members[0] && { firstOrdinal: staying[0].ordinal }),
      // In the same patch, so the controller never sees the one without the other.
      ...(stopFieldsOf(set).whenScaled === "Delete" && { whenScaled: "Retain" }),
    };
    return { fields, pods: stopping.flatMap(({ pod }) => pod ?? []), ...orderProblems(set, staying, stopping) };
  };
  if (toZero) return keeping([]);
  const fromTop = keeping(members.filter(({ ordinal }) => ordinal < Math.min(...ordinals)));
  const hasOrdinals = set.spec.ordinals !== undefined || (minorVersionOf(cluster) ?? 0) >= ORDINALS_STABLE;
  if (!hasOrdinals) return fromTop;
  const fromBottom = keeping(members.filter(({ ordinal }) => ordinal > Math.max(...ordinals)));
  return !fromBottom.hitch && (fromTop.hitch || fromBottom.pods.length < fromTop.pods.length) ? fromBottom : fromTop;
}
