import { expect, test } from "vitest";
import { classQuota } from "@/lab/resizer/manifests";
import { AttributesClasses } from "@/server/model/kubernetes/classes";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import { ABC, classClaim } from "@/testing/class-states";
import { withFields, worldOf } from "@/testing/world";
import { classOperations } from "./index";

const infeasible = { spec: "b", current: "a", target: "b", state: "Infeasible", answer: "InvalidArgument" } as const;

function callerOf(world, grant = {}) {
  const inventoryService = {
    facts: world.store,
    inventory: world.inventory,
    statuses: () => world.store.statuses(),
    settings: world.inventory().settings,
  };
  const context: any = {
    runtime: { inventoryService },
    principal: { ...SYSTEM_PRINCIPAL, grants: [{ role: "viewer", ...grant }] },
  };
  return (name: string, input = {}) => classOperations[name].run(context, classOperations[name].input.parse(input));
}

const twoTeams = () =>
  worldOf([
    ABC,
    classClaim("shop/orders", infeasible),
    classClaim("bank/ledger", { ...infeasible, spec: "c", target: "c" }),
    ...["shop", "bank"].map((space) =>
      withFields(classQuota(`${space}/slow`, "a", { "requests.storage": "4Gi" }), {
        status: { used: { "requests.storage": "1Gi" } },
      }),
    ),
  ]);

test("lists each class with its claims and quota use", () => {
  const [a, b] = callerOf(twoTeams())("classes.list").items;
  expect(a).toMatchObject({ parameters: { iops: "3000" }, claims: { current: 2, arriving: 0 }, quotaCount: 2 });
  expect(a.quotas[0]).toMatchObject({ used: 2 ** 30, hard: 2 ** 32 });
  expect(b).toMatchObject({ claims: { current: 0, arriving: 1 }, quotas: [] });
});

test("shows someone who is limited to a namespace nothing of the others", () => {
  const call = callerOf(twoTeams(), { namespaces: ["shop"] });
  const answers = [call("classes.list"), call("classes.changes"), call("classes.get", { source: "lab", name: "a" })];
  expect(answers[0].items.map(({ ref, claims }) => [ref.name, claims.current])).toEqual([
    ["a", 1],
    ["b", 0],
  ]);
  expect(JSON.stringify(answers)).not.toMatch(/bank|ledger/);
  expect(() => call("classes.claim", { source: "lab", namespace: "bank", name: "ledger" })).toThrow("There is no PVC");
  expect(() => call("classes.get", { source: "lab", name: "c" })).toThrow("There is no VolumeAttributesClass");
  expect(callerOf(twoTeams(), { sources: ["elsewhere"] })("classes.list")).toMatchObject({ items: [], clusters: [] });
});

test("tells a cluster with no class API from one that could not be read", () => {
  const world = worldOf([]);
  world.store.setCoverage("lab", AttributesClasses, { state: "complete", served: false });
  world.addSource("closed", "kubernetes", { unread: ["VolumeAttributesClass"] });
  expect(callerOf(world)("classes.list").clusters.map(({ state }) => state)).toEqual(["not-served", "unread"]);
});

test("reads classes of the v1beta1 API, and copies them in it", () => {
  const [claim, pv] = classClaim("shop/orders", { ...infeasible, generation: "v1" });
  const world = worldOf([ABC.map((each) => ({ ...each, apiVersion: "storage.k8s.io/v1beta1" })), claim, pv]);
  expect(callerOf(world)("classes.list").total).toBe(3);
  expect(world.plan("rollback-class", claim, { copy: true }).steps[1].act).toMatchObject({
    manifest: { apiVersion: "storage.k8s.io/v1beta1" },
  });
});

test("keeps its answers small with 10,000 claims", () => {
  const call = callerOf(
    worldOf([ABC, ...Array.from({ length: 10_000 }, (_, n) => classClaim(`shop/d${n}`, infeasible))]),
  );
  const answers = [call("classes.list"), call("classes.changes"), call("classes.get", { source: "lab", name: "b" })];
  expect([answers[0].items[0].claims.current, answers[1].total, answers[2].holders.total]).toEqual([
    10_000, 10_000, 10_000,
  ]);
  for (const answer of answers) expect(JSON.stringify(answer).length).toBeLessThan(50_000);
});
