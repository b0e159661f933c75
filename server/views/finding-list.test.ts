import { describe, expect, test } from "vitest";
import { GIB } from "@/server/model/words";
import { cinderTag, cloudWorld } from "@/testing/cloud-world";
import { readerOf } from "@/testing/views";
import { bound, released, withFields, worldOf } from "@/testing/world";

const sized = (key: string, gib: number) => withFields(released(key), { spec: { capacity: { storage: `${gib}Gi` } } });
const nameOf = ({ group, finding }: any) => group?.name ?? `${finding.label.namespace}/${finding.label.name}`;

const fleet = () => [
  ["ci-1041/a", "ci-1042/b", "ci-1043/c", "ci-1043/d"].map((key) => sized(key, 3)),
  ["logging/es-0", "logging/es-1", "logging/es-2"].map((key, at) => sized(key, 1 + at)),
  ["team-a/e", "team-b/f", "team-c/g", "team-c/h"].map((key, at) => sized(key, 7 + at)),
  bound("ci-1044/unused"),
];

describe("the list of findings", () => {
  const read = readerOf(worldOf(fleet()));
  const names = async (input = {}) => (await read("findings.browse", input)).items.map(nameOf);

  test("has one row for a rule in a namespace or a pattern, placed by its total size", async () => {
    expect(await names({ rule: "released-pv" })).toEqual([
      "4 PVs in ci-* (3 namespaces)",
      "team-c/h",
      "team-c/g",
      "team-b/f",
      "team-a/e",
      "3 PVs in logging",
    ]);
    expect(await names()).toContain("ci-1044/unused");
  });

  test("pages by rows, while its totals and the API count findings", async () => {
    const { items, total, sum, tally } = await read("findings.browse", { limit: 1 });
    expect([total, sum.count, tally.orphan.count]).toEqual([7, 12, 12]);
    expect(items).toMatchObject([{ group: { count: 4, bytes: 12 * GIB, selectable: 4, eachRemedy: "Quarantine" } }]);
    expect((await read("findings.list")).items).toHaveLength(12);
  });

  test("groups only what a search leaves, and sorts by the names that it shows", async () => {
    expect(await names({ q: "es-1" })).toEqual(["logging/es-1"]);
    expect((await names({ sort: "name" })).slice(1, 4)).toEqual(["ci-1044/unused", "3 PVs in logging", "team-a/e"]);
  });

  test("opens a group to its findings, in the order asked for", async () => {
    const [{ group }] = (await read("findings.browse", { namespace: "logging" })).items;
    const { items, total } = await read("findings.members", { group: group.id, sort: "size", limit: 2 });
    expect([total, ...items.map(({ label }: any) => label.name)]).toEqual([3, "es-0", "es-1"]);
  });
});

test("a group never spans clusters", async () => {
  const world = worldOf([]);
  world.addSource("other", "kubernetes");
  for (const source of ["lab", "other"])
    for (const at of [1, 2, 3])
      for (const object of [released(`ci-${at}/${source}-${at}`)].flat()) world.put(object, source);
  const { items } = await readerOf(world)("findings.browse");
  expect(items.map(({ group }: any) => [group.cluster, group.count]).sort()).toEqual([
    ["lab", 3],
    ["other", 3],
  ]);
});

test("no finding whose idle time is unknown is selected with its group", async () => {
  const read = readerOf(worldOf(["a", "b", "c"].map((name) => bound(`shop/${name}`))));
  const [{ group }] = (await read("findings.browse")).items;
  expect(group).toMatchObject({ name: "3 PVCs in shop", selectable: 0, idleUnknown: 3, idle: { known: false } });
  expect(await read("findings.selectAll", { group: group.id })).toMatchObject({
    items: [],
    leftOut: { idleUnknown: 3 },
  });
});

test("two volumes of one former PVC go by its name, and are told apart by their PVs", async () => {
  const twin = (name: string) =>
    withFields(released(`shop/${name}`), {
      spec: { claimRef: { namespace: "shop", name: "data", uid: `gone-${name}` } },
    });
  const { items } = await readerOf(worldOf([twin("a"), twin("b")]))("findings.browse");
  expect(items.map(({ finding }: any) => finding.label)).toEqual(
    ["pv-a", "pv-b"].map((name) => ({
      kind: "PV of deleted PVC",
      namespace: "shop",
      name: "data",
      ownName: name,
    })),
  );
});

test("a row that shows only part of a cause lacks the button that takes in all of it", async () => {
  const world = cloudWorld("openstack");
  for (const name of ["logs-1", "logs-2", "ledger"]) world.disk(name, { tags: cinderTag("shop-abcdefghijkl") });
  const rowFor = async (input: object) => (await readerOf(world)("findings.browse", input)).items[0].group;
  expect(await rowFor({ verdict: "orphan" })).toMatchObject({ count: 3, remedy: { playbook: "sweep-cluster" } });
  expect(await rowFor({ q: "logs-" })).toMatchObject({ count: 2, remedy: null, eachRemedy: "Quarantine" });
});
