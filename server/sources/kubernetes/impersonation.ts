import type { ClusterConfig } from "@/server/config/clusters";
import { Fault } from "@/server/model/fault";
import { isRecord } from "@/server/model/json";
import type { Principal } from "@/server/model/principal";
import type { Headers } from "./credentials";
import type { Access } from "./kubeconfig";

/** Kubernetes keeps these names for itself, and `system:masters` may do anything. No sign-in can claim one. */
function isReserved(name: string): boolean {
  return name.startsWith("system:");
}

/** Headers carry bytes, which the API server reads as UTF-8. */
function asHeader(name: string): string {
  return Buffer.from(name).toString("latin1");
}

/** The headers that make a write the principal's own. Unberth's own work, such as a timed purge, has none. */
export function impersonating({ impersonate }: ClusterConfig, principal: Principal): Headers {
  if (!impersonate || principal.via === "system") return {};
  const user = impersonate.userPrefix + (principal.username ?? principal.name);
  if (isReserved(user)) throw new Fault("forbidden", `"${user}" is a name that Kubernetes reserves. Set a userPrefix.`);
  const groups = principal.groups.map((group) => impersonate.groupPrefix + group).filter((group) => !isReserved(group));
  return { "Impersonate-User": asHeader(user), "Impersonate-Group": groups.map(asHeader) };
}

function valuesIn(value: unknown): string[] {
  return [value].flat().flatMap((each) => (each == null || each === "" ? [] : asHeader(`${each as string}`)));
}

/** The API server reads a header's name in lower case, and then undoes the escapes. */
function extraHeader(key: string): string {
  return `Impersonate-Extra-${encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29")}`;
}

/** The headers for a kubeconfig's `as`, `as-uid`, `as-groups` and `as-user-extra`. */
export function impersonatedBy({ context, user }: Access): Headers {
  const extra = isRecord(user["as-user-extra"]) ? Object.entries(user["as-user-extra"]) : [];
  const asked: [string, unknown][] = [
    ["Impersonate-User", user.as],
    ["Impersonate-Uid", user["as-uid"]],
    ["Impersonate-Group", user["as-groups"]],
    ...extra.map(([key, values]): [string, unknown] => [extraHeader(key), values]),
  ];
  const given = asked.map(([name, value]) => [name, valuesIn(value)] as const).filter(([, { length }]) => length > 0);
  if (given.length > 0 && !user.as)
    throw new Fault(
      "bad-input",
      `The user of "${context}" has as-uid, as-groups or as-user-extra, but no "as". Repair the kubeconfig.`,
    );
  return Object.fromEntries(given);
}

/** A call that names a user of its own takes no part of the identity that the kubeconfig names. */
export function mergeHeaders(credential: Headers, call: Headers = {}): Headers {
  if (!("Impersonate-User" in call)) return { ...credential, ...call };
  const others = Object.entries(credential).filter(([name]) => !name.startsWith("Impersonate-"));
  return { ...Object.fromEntries(others), ...call };
}
