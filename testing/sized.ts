import { ofTeam } from "./owners";
import { released, withFields } from "./world";

/** An orphan of this size: a released PV and, where it has a team, the namespace that says so. */
export function sizedOrphan(key: string, gib: number, storageClassName = "fast", team?: string) {
  const pv = withFields(released(key), { spec: { capacity: { storage: `${gib}Gi` }, storageClassName } });
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: key.split("/")[0] } };
  return team === undefined ? [pv] : [pv, ofTeam(team, namespace)];
}
