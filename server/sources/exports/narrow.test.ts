import { expect, test } from "vitest";
import { registry } from "@/server/registry";
import { sourceHealth, sourceView } from "@/server/views/source-view";
import { AS_OF, bound, inputsOf, inventoryServiceOf, listOf, user } from "@/testing/exports";

const cluster = listOf(bound("shop/data"), user("shop/data"), bound("pay/old"), bound("other/old"));
const read = (namespaces: string[], file: unknown = cluster, complete = true) =>
  inventoryServiceOf(inputsOf([file]), { asOf: AS_OF, namespaces, complete });

test("only the namespaces that are named are kept, and nothing is absent from the rest", async () => {
  const { statuses, kind, gap } = await read(["shop", "pay"]);
  expect(statuses).toMatchObject([{ state: "ready", scope: { summary: "Only namespaces shop and pay are read." } }]);
  expect([kind("PersistentVolumeClaim").count, kind("PersistentVolume").count]).toEqual([2, 3]);
  expect(["pay", "other", undefined].map((where) => gap("Pod", where)?.state)).toEqual([
    undefined,
    "out-of-scope",
    "out-of-scope",
  ]);
});

test("a kind that the export lacks stays unread in those namespaces", async () => {
  const { statuses, gap } = await read(["pay"], listOf(bound("pay/old")), false);
  expect([statuses[0].state, gap("Pod", "pay").state]).toEqual(["partial", "not-exported"]);
});

test("a complete export of one namespace does not show that there are no PVs", async () => {
  const { statuses, gap } = await read(["shop"], listOf(bound("shop/data")[0], user("shop/data")));
  expect([statuses[0].state, gap("PersistentVolume").state]).toEqual(["ready", "out-of-scope"]);
});

test("a namespace that the export has nothing of is named", async () => {
  const [{ state, scope }] = (await read(["shop", "shpo"])).statuses;
  expect([state, scope.problems]).toEqual(["partial", ["The export has nothing in namespace shpo. Check the name."]]);
});

test("someone limited to one of the namespaces is not told the names of the others", async () => {
  const [status] = (await read(["shop", "pay", "payroll"])).statuses;
  const viewer = {
    sees: ({ namespace }) => namespace === "shop",
    originalsOf: () => [],
    inventoryService: { registry },
  };
  const shown = [sourceView(status, viewer), sourceHealth(status, viewer)];
  expect(shown).toMatchObject([{ namespaces: ["shop"] }, { scope: { read: ["shop"] } }]);
  expect(JSON.stringify(shown)).not.toContain("pay");
});
