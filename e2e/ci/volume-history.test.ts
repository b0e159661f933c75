import { afterAll, beforeAll, expect, test } from "vitest";
import { claim, eventually, namespace } from "@/lab";
import { labForFile } from "@/e2e/support/lab";
import { BARE_LAB, onMagnum, type Magnum } from "@/e2e/support/magnum";
import { pinnedIdOf } from "@/server/model/volume-address";
import { productForFile } from "@/testing/product";

const CLAIM = "PersistentVolumeClaim";
let magnum: Magnum;
const lab = labForFile(BARE_LAB);
beforeAll(async () => {
  magnum = await onMagnum(lab);
  await lab.kube.apply(namespace("shop"));
});
const product = productForFile(lab, () => ({ config: magnum.config }));
afterAll(() => magnum?.stop());

const idOf = (name: string) => `${lab.name}|${CLAIM}|shop|${name}`;
const historyOf = (id: string) => product.all("/timeline/history", { id });
const recordOf = (id: string) => product.call("timeline.volume", { id });
const untilDeleted = (id: string) =>
  eventually(`${id} to be deleted`, async () => (await recordOf(id)).deleted && recordOf(id));

async function orphan(name: string) {
  await lab.kube.apply(claim(`shop/${name}`, { storageClass: "cinder-retain" }));
  const made = await lab.untilBound(`shop/${name}`);
  await eventually("its disk to be on record", async () =>
    (await recordOf(idOf(name))).links.some(({ kind }) => kind === "Disk"),
  );
  await product.untilOrphan(`shop/${name}`);
  return { ...made, ref: product.ref(CLAIM, `shop/${name}`) };
}

test.concurrent(
  "a volume that we deleted shows our run and its safety copy, and a namesake shows neither",
  async () => {
    const { ref, handle } = await orphan("cart");
    const { run } = await product.carryOut("delete-orphan", ref);
    const page = await untilDeleted(idOf("cart"));
    expect(page).toMatchObject({ diskId: handle, diskSeenDeleted: true, copies: [{ state: "usable" }] });
    expect(page.deletions.map((each) => [each.target.kind, each.run?.id]).sort()).toEqual([
      ["Disk", run.id],
      ["PersistentVolume", run.id],
      [CLAIM, run.id],
    ]);

    await orphan("cart");
    expect((await historyOf(idOf("cart"))).filter(({ kind }) => kind !== "event")).toEqual([]);
    expect(await recordOf(idOf("cart"))).toMatchObject({ liveId: idOf("cart"), copies: [] });
    expect((await product.call("timeline.namesakes", { id: idOf("cart") })).items).toMatchObject([{ id: page.id }]);
    expect((await historyOf(page.id)).filter(({ kind }) => kind === "run")).toMatchObject([{ id: run.id }]);
  },
);

test.concurrent(
  "a quarantine and a restore are one volume's history, and an outsider's change is not ours",
  async () => {
    const { ref, pv } = await orphan("uploads");
    const pvRef = product.ref("PersistentVolume", pv.metadata.name);
    await lab.kube.patch("PersistentVolume", pvRef.name, { spec: { persistentVolumeReclaimPolicy: "Delete" } });
    await eventually("the change", async () => (await recordOf(idOf("uploads"))).reclaimPolicy === "Delete");
    const first = pinnedIdOf((await recordOf(idOf("uploads"))).links.find(({ kind }) => kind === CLAIM)!);
    const quarantine = (await product.carryOut("quarantine", ref)).run.id;
    await eventually("the old address to lead to the PV", async () =>
      (await recordOf(first)).liveId?.endsWith(pvRef.name),
    );
    const restore = (await product.carryOut("restore-volume", pvRef)).run.id;
    await product.runtime.recorder.flush();

    const rows = (await historyOf(idOf("uploads"))).reverse();
    const causes = (type: string) => rows.flatMap((row) => (row.type === type ? [row.run?.id] : []));
    expect(rows.filter(({ kind }) => kind === "run").map(({ id }) => id)).toEqual([quarantine, restore]);
    expect(causes("policy-changed")).toEqual([undefined, quarantine, restore]);
    expect([causes("deleted"), causes("released")]).toEqual([[quarantine], [quarantine]]);
    expect([causes("bound"), causes("created").at(-1)]).toEqual([[undefined, restore], restore]);
  },
);
