import { describe, expect, test } from "vitest";
import { claim, deployment, manifest, statefulSet } from "@/lab/manifests";
import { OwnerQuestions } from "@/server/inventory/owner-questions";
import { STOPPED_ANNOTATION } from "@/server/inventory/stopped-workloads";
import { LAST_APPLIED } from "@/server/model/kubernetes/object";
import { noteOn } from "@/server/model/notes";
import { DAY, MINUTE } from "@/server/model/words";
import { scriptFor } from "@/server/playbooks/script";
import { CLAIM, PV, swapStage } from "@/testing/swap-stage";
import { bound, uidOf, withFields } from "@/testing/world";
import { podOn } from "@/testing/world-parts";

const BINNED = "Released Retain moved quarantined-until saved-claim saved-policy";
const on = (name: string, fields: object) => (object: any) =>
  object.metadata.name === name ? withFields(object, fields) : object;
const deletes = (act: any, name = "data") => act.type === "delete" && act.target.name === name;
const creates = (act: any) => act.type === "create" && !act.dryRun;
const refuse = (matches: (act: any) => boolean) => (act: any) => {
  if (matches(act)) throw new Error("Denied.");
};

type Stage = ReturnType<typeof swapStage>;
const findingOf = ({ world }: Stage) => world.findings().find(({ rule }) => rule === "unfinished-move")!;
const planOf = ({ world }: Stage, { playbook, target, options }: any) => world.plan(playbook, target, options);
function takeRemedy(stage: Stage, remedy = findingOf(stage).remedies[0]) {
  const plan = planOf(stage, remedy);
  expect([plan.blockers, plan.steps.filter(({ destroysData }) => destroysData)]).toEqual([[], []]);
  expect(stage.run(plan.steps)).toBeNull();
  return plan;
}

describe("a swap", () => {
  test("puts the claim on the new PV, and the old PV in the bin", () => {
    const stage = swapStage();
    expect(stage.run(stage.swaps().steps)).toBeNull();
    expect(stage.get(CLAIM, "data").spec).toMatchObject({ volumeName: "pv-new-data", storageClassName: "fast" });
    expect([stage.state("pv-new-data"), stage.state("pv-data"), stage.destroyed]).toEqual(["Bound Delete", BINNED, []]);
    expect(stage.get(CLAIM, "new-data")).toBeUndefined();
  });

  test("carries over the claim as it is then, without what ties it to the old volume or to an owner that is gone", () => {
    const [alive, gone] = [deployment("shop/alive"), deployment("shop/gone")];
    const unread = manifest("acme.example.test/v1", "Vault", "shop/vault", {});
    const ownerOf = (each: any) => ({
      apiVersion: each.apiVersion,
      kind: each.kind,
      name: each.metadata.name,
      uid: uidOf(each),
    });
    const stage = swapStage();
    stage.put(alive);
    const { steps } = stage.swaps();
    const annotations = {
      note: "kept",
      "volume.kubernetes.io/selected-node": "n1",
      "volume.beta.kubernetes.io/storage-class": "slow",
      "volume.kubernetes.io/storage-provisioner": "old",
      "pv.kubernetes.io/bind-completed": "yes",
    };
    const metadata = { labels: { added: "later" }, annotations, ownerReferences: [alive, gone, unread].map(ownerOf) };
    const spec = { dataSource: { kind: "VolumeSnapshot", name: "seed" }, selector: { matchLabels: { a: "b" } } };
    stage.put(gone);
    stage.put(withFields(stage.get(CLAIM, "data"), { metadata, spec }));
    expect(stage.run(steps, { onAct: (act) => deletes(act) && stage.remove(gone) })).toBeNull();
    const after = stage.get(CLAIM, "data");
    expect([after.metadata.labels, after.metadata.annotations]).toEqual([{ added: "later" }, { note: "kept" }]);
    expect(after.metadata.ownerReferences.map(({ name }) => name)).toEqual(["alive", "vault"]);
    expect([after.spec.dataSource, after.spec.selector]).toEqual([undefined, undefined]);
  });

  test("carries long annotations, and what kubectl last applied less what the claim no longer has", () => {
    const spec = { storageClassName: "slow", volumeName: "pv-data", dataSource: { name: "seed" } };
    const applied = (of: object) => JSON.stringify({ metadata: { name: "data", labels: { a: "b" } }, spec: of });
    const annotations = { long: "x".repeat(5000), dots: "To be continued…", [LAST_APPLIED]: applied(spec) };
    const stage = swapStage(["data"], on("data", { metadata: { annotations } }));
    const { steps, warnings } = stage.swaps();
    expect([stage.run(steps), warnings]).toEqual([null, []]);
    expect(stage.get(CLAIM, "data").metadata.annotations).toEqual({
      ...annotations,
      [LAST_APPLIED]: applied({ storageClassName: "fast" }),
    });
    // `kubectl apply --prune` would delete a claim that was restored with it under another name.
    expect(stage.get(PV, "pv-data").metadata.annotations["unberth.io/saved-claim"]).not.toContain(LAST_APPLIED);
  });

  test("stops at its first dry run if the annotations would not fit in the mark", () => {
    const stage = swapStage(["data"], on("data", { metadata: { annotations: { huge: '"'.repeat(100_000) } } }));
    expect(stage.run(stage.swaps().trials)).toMatch(/The longest is huge/);
  });

  test("waits for a quota to notice that the old claim has gone", () => {
    const stage = swapStage();
    const quota = (used: string) =>
      manifest("v1", "ResourceQuota", "shop/limit", {
        spec: { hard: { "requests.storage": "1Gi" } },
        status: { used: { "requests.storage": used } },
      });
    const { steps } = stage.swaps();
    stage.put(quota("1Gi"));
    expect(stage.run(steps)).toMatch(/ResourceQuota shop.limit/);
    expect(stage.get(CLAIM, "data")).toBeUndefined();
    stage.put(quota("0"));
    expect(stage.run(steps.slice(-2))).toBeNull();
  });

  test.each([
    ["pv-data", { spec: { persistentVolumeReclaimPolicy: "Retain" } }, "Bound Retain"],
    ["pv-data", { metadata: { annotations: { "unberth.io/keep": "audit" } } }, "Bound Retain keep"],
    ["data", { metadata: { annotations: { "unberth.io/keep": "audit" } } }, "Bound Retain"],
  ])("keeps the protection that %s has by %j, and says so", (name, fields, state) => {
    const stage = swapStage(["data"], on(name, fields));
    const { steps, warnings } = stage.swaps();
    expect([stage.run(steps), stage.state("pv-new-data")]).toEqual([null, state]);
    expect(warnings).toEqual([expect.stringContaining("set to Retain too")]);
  });

  test("carries an owner's Keep over to the new PV, as a keep mark", () => {
    const stage = swapStage();
    const answer = { choice: "keep", reason: "audit", until: null, by: "ada", at: 0 };
    stage.world.store.remember(noteOn<any>(OwnerQuestions, uidOf(stage.get(PV, "pv-data")), { owner: "shop", answer }));
    expect([stage.run(stage.swaps().steps), stage.state("pv-new-data")]).toEqual([null, "Bound Retain keep"]);
  });

  test("is blocked by another's finalizer and by a snapshot in progress, even one that comes late", () => {
    const finalizers = ["kubernetes.io/pvc-protection", "acme.example.test/backup"];
    expect(swapStage(["data"], on("data", { metadata: { finalizers } })).swaps().blockers).toEqual([
      { message: expect.stringContaining("has finalizer acme.example.test/backup") },
    ]);
    const stage = swapStage();
    const spec = { source: { persistentVolumeClaimName: "data" } };
    const snapshot = manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "shop/late", { spec });
    const why = stage.run(stage.swaps().steps, { onAct: (act, { group }) => group && stage.put(snapshot) });
    expect([why, stage.state("pv-data")]).toEqual([expect.stringContaining("is not ready yet"), "Bound Delete"]);
  });

  test("is put back if its delete is refused, with the new PV out of any claim's reach", () => {
    const stage = swapStage();
    expect(stage.run(stage.swaps().steps, { onAct: refuse(deletes) })).toBe("Denied.");
    expect([stage.state("pv-data"), stage.state("pv-new-data")]).toEqual(["Bound Delete", "Released Retain"]);
    expect(stage.get(PV, "pv-new-data").spec.claimRef.name).toBe("new-data");
  });

  test("leaves both PVs safe if someone else deletes the claim before it does", () => {
    const stage = swapStage();
    const onAct = (act: any) => {
      if (!deletes(act)) return;
      stage.put(podOn("shop/holder", "n1", ["data"]));
      stage.put(withFields(stage.get(CLAIM, "data"), { metadata: { deletionTimestamp: "2026-12-26T12:00:00Z" } }));
      throw new Error("Denied.");
    };
    expect(() => stage.run(stage.swaps().steps, { onAct })).toThrow(/pv-new-data is kept/);
    expect(stage.state("pv-data")).toBe(BINNED.replace("Released", "Bound"));
  });

  test("does not delete the claim after it has been held up", () => {
    const stage = swapStage();
    const onAct = (act: any) => act.target.name === "pv-data" && !act.dryRun && (stage.world.now += 3 * MINUTE);
    expect(stage.run(stage.swaps().steps, { onAct })).toMatch(/held up for minutes/);
    expect(stage.state("pv-data")).toBe("Bound Delete");
  });
});

describe("a swap that just ends", () => {
  const names = ["data", "wal"];
  const actsIn = () => {
    const [stage, acts] = [swapStage(names), [] as any[]];
    stage.run(stage.swaps().steps, { onAct: (act) => act.dryRun || acts.push(act) });
    return acts.map(({ type, target }, i) => [i, type, target.name] as const).slice(1);
  };

  test.each(actsIn())("before act %i, %s %s, has a finding whose remedy ends it, and no orphan", (at) => {
    const stage = swapStage(names, undefined, { graceMs: 0 });
    let acts = 0;
    stage.run(stage.swaps().steps, { undo: false, onAct: refuse((act) => !act.dryRun && acts++ === at) });
    stage.world.now += 30 * DAY;
    const begun = names.filter((name) => stage.state(`pv-new-${name}`).includes("moving-in"));
    for (const name of begun)
      expect(stage.world.verdicts().join("\n")).not.toMatch(new RegExp(`orphan .* (pv-)?(new-)?${name}$`, "m"));
    const wasLost = names.filter((name) => stage.get(CLAIM, name)?.spec.volumeName !== `pv-${name}`);

    takeRemedy(stage);
    for (const name of names) {
      const pv = wasLost.includes(name) ? `pv-new-${name}` : `pv-${name}`;
      expect([stage.get(CLAIM, name).spec.volumeName, stage.state(pv)]).toEqual([pv, "Bound Delete"]);
    }
    for (const name of begun)
      expect(stage.state(wasLost.includes(name) ? `pv-${name}` : `pv-new-${name}`)).toMatch(
        /^Released Retain.* quarantined-until/,
      );
    expect([findingOf(stage), stage.destroyed]).toEqual([undefined, []]);
  });

  function withNoClaim() {
    const stage = swapStage(["data"], on("data", { metadata: { labels: { team: "a" } } }));
    stage.run(stage.swaps().steps, { onAct: refuse(creates) });
    return stage;
  }

  test("can be called off too, from any point of calling it off", () => {
    for (let at = 0, why: string | null = ""; why !== null; at++) {
      const stage = withNoClaim();
      const back = findingOf(stage).remedies[1]!;
      let acts = 0;
      why = stage.run(planOf(stage, back).steps, { onAct: refuse(() => acts++ === at) });
      if (why) takeRemedy(stage, back);
      expect(stage.get(CLAIM, "data")).toMatchObject({
        metadata: { labels: { team: "a" } },
        spec: { volumeName: "pv-data" },
      });
      expect([stage.state("pv-data"), stage.state("pv-new-data")]).toEqual([
        "Bound Delete",
        "Released Retain quarantined-until",
      ]);
    }
  });

  test("starts the workload that it stopped", () => {
    const stage = withNoClaim();
    const mark = { move: "t", claims: ["data"], running: { replicas: 2 }, stopped: { replicas: 0 } };
    stage.put(
      deployment("shop/web", {
        replicas: 0,
        claims: ["data"],
        annotations: { [STOPPED_ANNOTATION]: JSON.stringify(mark) },
      }),
    );
    const stopped = stage.world.findings().find(({ rule }) => rule === "workload-left-stopped")!;
    expect(planOf(stage, stopped.remedies[0]).steps.at(-1)?.title).toBe("Start Deployment shop/web again");
  });

  test.each(["restore-volume", "rebind-volume", "move-back", "delete-orphan", "quarantine"])(
    "keeps %s off both PVs",
    (playbook) => {
      const stage = withNoClaim();
      for (const name of ["pv-data", "pv-new-data"])
        expect(stage.world.plan(playbook, stage.get(PV, name)).blockers, name).not.toEqual([]);
    },
  );

  test.each([
    ["shop", "rescued"],
    ["other", "data"],
  ])("leaves the old PV alone once someone has given it to %s/%s", (namespace, name) => {
    const stage = withNoClaim();
    stage.put(withFields(stage.get(PV, "pv-data"), { spec: { claimRef: { namespace, name } } }));
    if (namespace === "shop") stage.create(claim(`shop/${name}`));
    const before = stage.get(PV, "pv-data");
    const plan = stage.world.plan("finish-move", stage.get(PV, "pv-new-data"), { onto: "old" });
    expect(plan).toMatchObject({ blockers: [{ message: expect.stringContaining("cannot go back") }], steps: [] });
    expect(takeRemedy(stage).confirmations).toHaveLength(1);
    expect([stage.get(PV, "pv-data"), stage.get(CLAIM, "data").spec.volumeName]).toEqual([before, "pv-new-data"]);
  });

  test("reserves an old PV whose claimRef was cleared for the claim's namespace too", () => {
    const stage = withNoClaim();
    stage.put(withFields(stage.get(PV, "pv-data"), { spec: { claimRef: undefined } }));
    takeRemedy(stage);
    expect(stage.get(PV, "pv-data").spec.claimRef).toMatchObject({ namespace: "shop", name: "data" });
  });

  test.each([{ deletionTimestamp: "2026-12-26T12:00:00Z" }, { uid: "restored" }])(
    "does not replace a claim that is still on its old PV, though that has %j",
    (metadata) => {
      const stage = swapStage();
      stage.run(stage.swaps().prepare);
      stage.put(withFields(stage.get(PV, "pv-data"), { metadata }));
      expect(takeRemedy(stage).title).toMatch(/^Call off/);
      expect(stage.get(CLAIM, "data").spec.volumeName).toBe("pv-data");
    },
  );

  test("has a script that makes the claim, and says first what it leaves to a person", () => {
    const stage = withNoClaim();
    const script = scriptFor(planOf(stage, findingOf(stage).remedies[0]), stage.world.inventory());
    expect(script).toMatch(/You must do step 2 yourself[^]* create -f - .*"volumeName":"pv-new-data"/);
  });

  test("only loses its mark if someone has given the new PV to another claim", () => {
    const stage = withNoClaim();
    stage.put(withFields(stage.get(PV, "pv-new-data"), { spec: { claimRef: { namespace: "other", name: "theirs" } } }));
    expect(takeRemedy(stage).steps).toHaveLength(1);
    expect(stage.state("pv-new-data")).toBe("Available Retain");
  });
});

describe("a pod that takes the claim just as it is deleted", () => {
  function raced() {
    const stage = swapStage();
    const pod = podOn("shop/late", "n1", ["data"]);
    const why = stage.run(stage.swaps().steps, { onAct: (act) => deletes(act) && stage.put(pod) });
    return { stage, pod, why };
  }

  test("stops the swap, and no claim can get the copy", () => {
    const { stage, why } = raced();
    expect(why).toMatch(/^Pod shop\/late used PV pv-data after the copy was made/);
    expect(stage.state("pv-new-data")).toBe("Released Retain moving-in");
    expect(findingOf(stage).remedies[0]?.playbook).toBe("rescue-volume");
  });

  test("leaves the old PV as the way on, and the copy only with a consent that says so", () => {
    const { stage, pod } = raced();
    stage.remove(pod);
    const [back, finish] = findingOf(stage).remedies;
    expect(planOf(stage, finish).confirmations).toMatchObject([
      { prompt: expect.stringContaining("Pod shop/late used") },
    ]);
    expect(stage.world.plan("finish-move", back!.target).title).toMatch(/^Call off/);
    takeRemedy(stage, back);
    expect(stage.get(CLAIM, "data").spec.volumeName).toBe("pv-data");
  });

  test("is suspected, though nobody saw it, when the claim went late", () => {
    const stage = swapStage();
    const why = stage.run(stage.swaps().steps, { onAct: (act) => deletes(act) && (stage.world.now += 10 * MINUTE) });
    expect([why, findingOf(stage).remedies[0]?.options]).toEqual([
      expect.stringMatching(/took minutes to be deleted/),
      { onto: "old" },
    ]);
  });
});

describe("a claim that something else makes in the gap", () => {
  function raced(make: (stage: Stage) => void) {
    const stage = swapStage(["data"], on("data", { metadata: { labels: { team: "a", tier: "old" } } }));
    const { steps } = stage.swaps();
    const gap = steps.findIndex(({ commits }) => commits) + 1;
    stage.run(steps.slice(0, gap));
    make(stage);
    return { stage, why: stage.run(steps.slice(gap).map((step) => ({ ...step, preconditions: [] }))) };
  }

  test("is fine on the new PV, and gains the labels that it lacks", () => {
    const { stage, why } = raced(({ create }) =>
      create(claim("shop/data", { size: "256Mi", labels: { tier: "theirs" } })),
    );
    expect([why, stage.state("pv-new-data")]).toEqual([null, "Bound Delete"]);
    expect(stage.get(CLAIM, "data").metadata.labels).toEqual({ team: "a", tier: "theirs" });
  });

  test("stops the run on an empty volume, which the remedy puts in the bin", () => {
    const { stage, why } = raced(({ put }) => {
      const [theirs, pv] = bound("shop/data");
      put(withFields(theirs, { metadata: { uid: "theirs" }, spec: { volumeName: "pv-empty" } }));
      const spec = {
        claimRef: { namespace: "shop", name: "data", uid: "theirs" },
        csi: { driver: "d", volumeHandle: "empty" },
      };
      put(withFields(pv, { metadata: { name: "pv-empty" }, spec }));
    });
    const mark = JSON.stringify({ move: "t", claims: ["data"], running: { replicas: 2 }, stopped: { replicas: 0 } });
    const users = [
      deployment("shop/web", { replicas: 0, claims: ["data"], annotations: { [STOPPED_ANNOTATION]: mark } }),
      podOn("shop/debug", "n1", ["data"]),
    ];
    users.forEach((each) => stage.put(each));
    const inUse = planOf(stage, findingOf(stage).remedies[0]);
    expect([inUse.blockers, inUse.steps[0]?.act?.type, inUse.steps.at(-1)?.title]).toEqual([
      [],
      "manual",
      "Start Deployment shop/web again",
    ]);
    users.forEach((each) => stage.remove(each));

    const [running, stopped] = [
      { replicas: 1, whenScaled: "Delete" },
      { replicas: 0, whenScaled: "Retain" },
    ];
    const annotations = { [STOPPED_ANNOTATION]: JSON.stringify({ move: "t", claims: ["data"], running, stopped }) };
    const restarted = statefulSet("shop/db", { replicas: 1, claims: ["data"], annotations });
    const its = [restarted, podOn("shop/db-0", "n1", ["data"], { owner: restarted, labels: { app: "db" } })];
    its.forEach((each) => stage.put(each));
    const again = planOf(stage, findingOf(stage).remedies[0]);
    expect([again.blockers, again.confirmations.map(({ expected }) => expected)]).toEqual([[], ["db"]]);
    its.forEach((each) => stage.remove(each));

    expect(why).toMatch(/has PV pv-empty. It does not have the data, so do not start the workload/);
    takeRemedy(stage);
    expect([stage.get(CLAIM, "data").spec.volumeName, stage.destroyed]).toEqual(["pv-new-data", []]);
    expect(stage.state("pv-empty")).toMatch(/^Released Retain quarantined-until/);
  });
});
