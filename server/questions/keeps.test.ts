import { expect, test } from "vitest";
import { eventually } from "@/lab/eventually";
import { DAY } from "@/server/model/words";
import { pruneNotes } from "@/server/runtime/prune-notes";
import { purgeBin } from "@/server/runtime/purge-bin";
import { databasesForFile } from "@/testing/database";
import { ofTeam } from "@/testing/owners";
import { stagePolicies } from "@/testing/policy-bench";
import { claimId, member, questionBenchesForFile } from "@/testing/questions";
import { spreadKeeps } from "./spread-keeps";

const [bench, databases] = [questionBenchesForFile("sqlite"), databasesForFile("sqlite")];
const ada = member("ada", "shop-devs");
const KEEP = { choice: "keep", reason: "Tax audit" } as const;

test("an operator cannot cut the time short where silence would let them delete", async (context) => {
  const product = await bench(context, { "shop/a": "shop" }, { owners: { label: "team", requireRelease: true } });
  await expect(product.ask(["shop/a"], { answerWithin: "1m" })).rejects.toThrow("at least 7 days");
  expect(await product.call("questions.preview", { volumeIds: [claimId("shop/a")] })).toMatchObject({
    shortestMs: 7 * DAY,
  });
  expect((await product.ask(["shop/a"], { answerWithin: "8d" })).questions).toHaveLength(1);
});

test("an operator cannot end a team's Keep by giving the volume an owner that they answer for", async (context) => {
  const product = await bench(context, { "shop/a": "shop" });
  const [claim] = product.objects.get("shop/a")!;
  const askAs = async (team: string) => {
    product.world.put(ofTeam(team, claim));
    await product.entry("a");
    return (await product.ask(["shop/a"])).questions[0].id;
  };
  await product.as(ada).call("questions.answer", { id: await askAs("shop"), ...KEEP });
  const id = await askAs("made-up");
  for (const answer of [{ choice: "release" } as const, { ...KEEP, until: "2999-01-01" }])
    await expect(product.call("questions.answer", { id, ...answer })).rejects.toThrow("shop keeps it");
  expect((await product.get(id)).items[0].cannotAnswer).toContain("shop keeps it");
  expect(await product.standing("a")).toBe("kept");

  await product.as(member("bo", "ml-devs")).call("questions.answer", { id: await askAs("ml"), choice: "release" });
  expect(await product.standing("a")).toBe("released");
});

test("a Keep reaches a disk that was out of sight when it was given, and can be released there", async (context) => {
  const product = await bench(context, { "shop/a": "shop" });
  const { world, objects, runtime } = product;
  const [disk] = (await product.entry("a")).volume.disks;
  world.store.remove("cloud", world.inventory().kindOf(disk)!, undefined, disk.name);
  await product.entry("a");
  const [{ id }] = (await product.ask(["shop/a"])).questions;
  await product.as(ada).call("questions.answer", { id, ...KEEP });
  world.store.put(disk);
  await product.entry("a");
  await spreadKeeps(runtime);

  for (const object of objects.get("shop/a")!) world.remove(object);
  world.put(ofTeam("shop", world.claim("shop/new", "vol-a", null)[0]));
  await pruneNotes(runtime);
  expect(await product.standing("new")).toBe("kept");
  await product.as(ada).call("questions.answer", { id, choice: "release" });
  expect(await product.standing("new")).toBe("lapsed");
});

test.concurrent.for(["the first patch", "the PVC's delete", "the bin"])(
  "a Keep that comes at %s of a policy's quarantine saves the data",
  async (moment, context) => {
    const { cluster, start } = await stagePolicies(context, databases);
    cluster.addClaim("ci-a/data", 7, { team: "web" });
    const product = await start({ notice: "1d", purgeAfter: "1ms" });
    await product.look();
    const id = (await product.rowOn("data")).questionId!;
    await product.call("questions.answer", { id, choice: "release" });
    const keep = () => product.call("questions.answer", { id, ...KEEP });
    if (moment === "the first patch") cluster.onAct = keep;
    if (moment === "the PVC's delete") cluster.onAct = ({ type }) => type === "delete" && keep();
    await product.look();
    if (moment === "the bin") await keep();
    const stops = async () => (await purgeBin(product.runtime), (await product.trail("purge.stop")).length);
    if (moment !== "the first patch") {
      await eventually("the purge to be stopped", stops, { intervalMs: 50 });
      await product.call("questions.answer", { id, choice: "release" });
      expect(await stops()).toBe(1);
    }
    expect(cluster.claims()).toEqual(moment === "the first patch" ? ["data"] : []);
    expect(cluster.get("PersistentVolume", "pv-data").spec.persistentVolumeReclaimPolicy).toBe("Retain");
  },
);

test("a skipped PV is listed by the PVC that it had", async (context) => {
  const product = await bench(context, { "shop/nobody": null });
  const [claim, pv] = product.objects.get("shop/nobody")!;
  product.world.remove(claim);
  product.world.put({ ...pv, status: { phase: "Released" } });
  const { volume } = await product.entry(pv.metadata.name);
  const { skipped } = await product.call("questions.preview", { volumeIds: [volume.id] });
  expect(skipped).toMatchObject([{ name: "shop/nobody" }]);
});
