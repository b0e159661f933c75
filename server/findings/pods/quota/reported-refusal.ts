import type { Scope } from "@/server/inventory/inventory";
import { quotaHeadroomOf } from "@/server/inventory/quotas";
import { Quotas } from "@/server/model/kubernetes/classes";
import type { ClusterEvent } from "@/server/model/kubernetes/cluster";
import { LimitRanges } from "@/server/model/kubernetes/limits";
import { parseQuantity } from "@/server/model/quantity";
import type { Blockage } from "../blocked";
import { limitWords, outsideLimitRange, quotaWords } from "./refusal";

const FORBIDDEN = /persistentvolumeclaims "([^"]+)" is forbidden: (.*(?:exceeded quota|storage usage per).*)/;
const OVER_QUOTA = /exceeded quota: ([^,]+), requested: ([^=]+)=([^,]+)/;
const OUTSIDE_RANGE = /(min|max)imum storage usage per PersistentVolumeClaim is \S+, but request is ([\w.]+)/;

/** The name of the claim that an event says a quota or a LimitRange refused. */
export function refusedClaimIn({ message = "" }: ClusterEvent): string | undefined {
  return FORBIDDEN.exec(message)?.[1];
}

/** An event outlasts its cause, so it does not count where the limit is seen to have room now, or to be gone. */
export function reportedRefusal({ namespace, message = "" }: ClusterEvent, cluster: Scope): Blockage | undefined {
  const [, name = "", said = ""] = FORBIDDEN.exec(message) ?? [];
  const facts = { claims: [], evidence: [{ text: `The API server refused PVC ${name}: ${said}.` }] };
  const [, bound, storage = ""] = OUTSIDE_RANGE.exec(said) ?? [];
  if (bound && !cluster.hasRead(LimitRanges, namespace))
    return { ...limitWords(namespace, bound === "max" ? "max" : "min"), ...facts };
  if (bound)
    return outsideLimitRange({ name, namespace, spec: { resources: { requests: { storage } } }, status: {} }, cluster);

  const [, quotaName, resource = "", requested] = OVER_QUOTA.exec(said) ?? [];
  if (!quotaName) return undefined;
  const quota = cluster.inventory.optional(() => cluster.get(Quotas, quotaName, namespace));
  const limit = quota && quotaHeadroomOf(quota).find((each) => each.resource === resource);
  const stands = limit
    ? limit.used + (parseQuantity(requested) ?? 0) > limit.hard
    : !cluster.hasRead(Quotas, namespace);
  return stands ? { ...quotaWords(namespace, quotaName, resource), ...facts, related: quota && [quota] } : undefined;
}
