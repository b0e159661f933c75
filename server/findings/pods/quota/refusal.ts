import type { Scope } from "@/server/inventory/inventory";
import { chargeOf, quotaHeadroomOf, quotasCounting, type ClaimRequest } from "@/server/inventory/quotas";
import { LimitRanges } from "@/server/model/kubernetes/limits";
import { isDefaultClass, StorageClasses } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { count, formatBytes, listOf } from "@/server/model/words";
import type { Blockage } from "../blocked";

type Words = Pick<Blockage, "id" | "text" | "textForMany" | "nextStep">;

/** A controller backs off for up to 1,000 seconds between tries. */
const RETRY = "The controller tries again by itself, within 17 minutes.";

export function quotaWords(namespace: string | undefined, quota: string, resource: string): Words {
  return {
    id: `quota:${namespace}/${quota}:${resource}`,
    text: `ResourceQuota ${quota} has no room for its PVC under ${resource}.`,
    textForMany: `ResourceQuota ${quota} has no room for their PVCs under ${resource}.`,
    nextStep: `Raise ${resource} in ResourceQuota ${namespace}/${quota}, or delete PVCs in that namespace that are no longer needed. ${RETRY}`,
  };
}

export function limitWords(namespace: string | undefined, bound: "min" | "max", name?: string): Words {
  const [range, than] = [name ? `LimitRange ${name}` : "a LimitRange", bound === "max" ? "more" : "less"];
  return {
    id: `limit:${namespace}/${name}:${bound}`,
    text: `Its PVC asks for ${than} storage than ${range} allows.`,
    textForMany: `Their PVCs ask for ${than} storage than ${range} allows.`,
    nextStep: `${bound === "max" ? "Raise" : "Lower"} ${bound}.storage in ${range} of namespace ${namespace}, or change the size in the PVC template. A StatefulSet's template cannot be edited: delete the set with --cascade=orphan, and apply it again.`,
  };
}

/** The API server fills in the default class before it asks the quotas. */
function withDefaultClass(request: ClaimRequest, cluster: Scope): ClaimRequest {
  if (request.spec.storageClassName !== undefined) return request;
  const defaults = cluster.list(StorageClasses).filter(isDefaultClass);
  const [newest] = defaults.sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
  return { ...request, spec: { ...request.spec, storageClassName: newest?.name } };
}

export function outsideLimitRange({ name, namespace, spec }: ClaimRequest, cluster: Scope): Blockage | undefined {
  const asked = parseQuantity(spec.resources?.requests?.storage);
  if (asked === null) return undefined;
  for (const range of cluster.list(LimitRanges, namespace))
    for (const limit of range.spec.limits?.filter(({ type }) => type === "PersistentVolumeClaim") ?? [])
      for (const bound of ["min", "max"] as const) {
        const allowed = parseQuantity(limit[bound]?.storage) ?? asked;
        if (bound === "max" ? asked <= allowed : asked >= allowed) continue;
        const text = `PVC ${name} would ask for ${formatBytes(asked)}, and the ${bound}imum is ${formatBytes(allowed)}.`;
        return {
          ...limitWords(namespace, bound, range.name),
          claims: [],
          related: [range],
          evidence: [{ text, ref: range }],
        };
      }
  return undefined;
}

function overQuota(requests: readonly ClaimRequest[], cluster: Scope): Blockage | undefined {
  for (const quota of new Set(requests.flatMap((request) => quotasCounting(cluster, request))))
    for (const limit of quotaHeadroomOf(quota)) {
      const charged = requests.filter(
        (each) => quotasCounting(cluster, each).includes(quota) && chargeOf(each, limit) > 0,
      );
      const needed = charged.reduce((sum, each) => sum + chargeOf(each, limit), 0);
      if (needed === 0 || limit.used + needed <= limit.hard) continue;
      const amount = (n: number): string => (limit.unit === "bytes" ? formatBytes(n) : count(n, "PVC"));
      return {
        ...quotaWords(quota.namespace, quota.name, limit.resource),
        claims: [],
        related: [quota],
        evidence: [
          { text: `It allows ${amount(limit.hard)}, and the namespace uses ${amount(limit.used)}.`, ref: quota },
          { text: `To make ${listOf(charged.map(({ name }) => name))}, it must allow ${amount(limit.used + needed)}.` },
        ],
      };
    }
  return undefined;
}

/** What the API server would say to these new claims of one namespace. Reads are optional: a hit is enough. */
export function refusalOf(requests: readonly ClaimRequest[], cluster: Scope): Blockage | undefined {
  return cluster.inventory.optional(() => {
    const complete = requests.map((request) => withDefaultClass(request, cluster));
    return complete.map((request) => outsideLimitRange(request, cluster)).find(Boolean) ?? overQuota(complete, cluster);
  });
}
