import { describe, expect, test } from "vitest";
import { look } from "@/server/inventory/look";
import { KEEP_ANNOTATION, KEEP_TAG } from "@/server/model/marks";
import type { Check, Judgement, Plan } from "@/server/model/plan";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { cloudWorld, DRIVERS, makeCopies } from "@/testing/cloud-world";
import { released, withFields } from "@/testing/world";
import { attachmentOf, blockersOf, deleted, liveNode, localOn, podOn } from "@/testing/world-parts";
import { judge } from "../judge";

type World = ReturnType<typeof cloudWorld>;

const marked = (object: object): object =>
  withFields(object, { metadata: { annotations: { [KEEP_ANNOTATION]: "audit" } } });
const attachment = attachmentOf("pv-data", "n1");

/** The cache has seen none of what changed in `live`. */
async function lastLook(checks: Check[], cached: World, live: World): Promise<Judgement> {
  const { value } = await look((inventory) => judge(checks, inventory), {
    cache: cached.store,
    settings: DEFAULT_SETTINGS,
    read: async (query) => live.store.list(query),
  });
  return value;
}

describe.each([
  { playbook: "release-attachment", policy: "Delete", others: [attachment], target: () => attachment, options: {} },
  {
    playbook: "unblock-delete",
    policy: "Delete",
    others: [podOn("shop/web", "n1", ["data"], { phase: "Succeeded" })],
    target: ([claim]: object[]) => claim,
    options: {},
  },
  {
    playbook: "set-reclaim-policy",
    policy: "Retain",
    others: [],
    target: ([, pv]: object[]) => pv,
    options: { policy: "Delete" },
  },
])("$playbook", ({ playbook, policy, others, target, options }) => {
  function staged(local = false): { world: World; chain: object[]; plan: () => Plan } {
    const world = cloudWorld("aws");
    world.addSource("other");
    const [claim, ...rest] = local
      ? localOn("shop/data", "n1", { policy })
      : world.claim("shop/data", "vol-1", {}, { policy });
    const chain = [policy === "Delete" ? deleted(claim) : claim, ...rest];
    for (const object of [liveNode("n1"), ...chain, ...others]) world.put(object);
    return { world, chain, plan: () => world.plan(playbook, target(chain), options) };
  }

  test("is blocked by a keep mark on the disk", () => {
    const { world, plan } = staged();
    world.disk("vol-1", { tags: { [KEEP_TAG]: "audit" } });
    expect(blockersOf(plan())).toContain("marked to be kept");
  });

  test.each<[string, (world: World, chain: object[]) => unknown, boolean?]>([
    ["a mark on the PVC", (world, [claim]) => world.put(marked(claim))],
    ["a mark on the PV", (world, [, pv]) => world.put(marked(pv))],
    ["a mark on the disk", (world) => world.disk("vol-1", { tags: { [KEEP_TAG]: "audit" } })],
    ["a mark on the backend's object", (world, [, , backend]) => world.put(marked(backend)), true],
    ["a second PV", (world) => world.put(released("shop/twin", { handle: "vol-1", driver: DRIVERS.aws }))],
    ["a PV in another cluster", (world) => world.claim("shop/twin", "vol-1", null, { source: "other" })],
  ])("stops for %s that came after the plan", async (_what, change, local) => {
    const [cached, live] = [staged(local), staged(local)];
    const { steps, blockers } = cached.plan();
    makeCopies(live.world, { steps });
    const risky = steps.filter(({ destroysData }) => destroysData || steps.length === 1);
    const states = (): Promise<string[]> =>
      Promise.all(
        risky.map(async ({ preconditions }) => (await lastLook(preconditions, cached.world, live.world)).state),
      );
    expect([blockers, await states()]).toEqual([[], ["met"]]);
    change(live.world, live.chain);
    expect(await states()).toEqual([expect.not.stringMatching("met")]);
  });
});
