import { namespace, pod, statefulSet } from "@/lab/manifests";
import { cinderTag, cloudWorld, uuid } from "./cloud-world";
import { uidOf, withFields } from "./world";

export const STACK = "shop-abcdefghijkl";
export const tags = cinderTag(STACK);
export const KEPT = { ...tags, "unberth-keep": "kept from cluster lab", "janitor.capi.azimuth-cloud.com/keep": "true" };
export const expected = ({ confirmations }) => confirmations.map((each) => each.expected);
export const messages = ({ blockers }) => blockers.map(({ message }) => message);
export const teardown = (world, options = {}) => world.plan("teardown-cluster", KUBE_SYSTEM, options);
/** A volume's forecast, and its outcome with the plan. */
export const rowOf = ({ tables }, label: string) =>
  tables[0].rows.find(({ cells }) => cells[0] === label).cells.slice(3);

export const KUBE_SYSTEM = namespace("kube-system");

/** A Magnum cluster with one node, a Retain volume, and a Delete volume that a StatefulSet uses. */
export function cluster(options = {}) {
  const world = cloudWorld("openstack", options);
  world.put(KUBE_SYSTEM);
  world.magnum(STACK);
  world.node(`${STACK}-control-plane-abcde`, uuid(1));
  world.disk("root", { on: uuid(1), boot: true });
  world.claim("a/results", "results", { tags }, { policy: "Retain" });
  const [scratch, scratchPv] = world.claim("a/scratch", "scratch", { tags });
  const set = statefulSet("a/app");
  const ownerReferences = [
    { apiVersion: "apps/v1", kind: "StatefulSet", name: "app", uid: uidOf(set), controller: true },
  ];
  world.put(set);
  world.put(
    withFields(pod("a/app-0", { claims: ["scratch"] }), {
      metadata: { ownerReferences },
      spec: { nodeName: "n" },
      status: { phase: "Running" },
    }),
  );
  return {
    world,
    scratch,
    scratchPv,
    ownScratch: () => world.put(withFields(scratch, { metadata: { ownerReferences } })),
  };
}
