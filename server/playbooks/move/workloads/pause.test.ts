import { split } from "shlex";
import { describe, expect, test } from "vitest";
import { disruptionBudget, job, manifest } from "@/lab/manifests";
import { SCRATCH_LABEL } from "@/server/model/marks";
import { autoscalerOf, nightly, patched, runningDeployment, runningSet, shopWith } from "@/testing/workloads";
import { bound, withFields } from "@/testing/world";
import {
  attachmentOf,
  blockersOf,
  deleted,
  downNode,
  localOn,
  ownerOf,
  podOn,
  postgresOn,
  typedOf,
} from "@/testing/world-parts";
import { byWorkload } from ".";

const titles = (steps: any[]) => steps.map(({ title }) => title);
const said = ({ warnings }: any): string => warnings.join("\n");
const WAIT = "Wait until no pod has PVC shop/data";

/** A Deployment, as planned and then as its stop leaves it once the pods have gone. */
function stoppedDeployment(options = {}) {
  const [web, set, ...pods] = runningDeployment("web", ["data"], { replicas: 2, ...options });
  const world = shopWith([web, set, pods]);
  const pause = world.pause();
  const stopped = patched(web, pause.stop[0]!.act);
  for (const pod of [set, ...pods]) world.remove(pod);
  world.put(stopped);
  return { world, pause, web, stopped, undo: pause.stop[0]!.undo![0]! };
}

describe("a Deployment", () => {
  test("is stopped with its own consent, and started as it was", () => {
    const { world, pause, web, stopped } = stoppedDeployment();
    expect(titles(pause.stop)).toEqual(["Stop Deployment shop/web", WAIT]);
    expect(typedOf(pause)).toEqual(["web"]);
    expect(pause.trials).toMatchObject([{ act: { dryRun: true } }]);
    expect(stopped.spec.replicas).toBe(0);
    expect(world.judge(pause.stillStopped).state).toBe("met");

    const [start] = pause.start;
    const started = patched(stopped, world.select(start!.select)[0]);
    expect([started.spec, started.metadata.annotations]).toEqual([web.spec, {}]);
    world.put(started);
    expect(world.judge(start!.done!)).toMatchObject({ state: "pending", note: expect.stringContaining("0 of 2") });
    world.put(withFields(started, { status: { observedGeneration: 6 } }));
    expect(world.judge(start!.done!).state).toBe("met");
    expect(world.select(start!.select)).toEqual([]);
  });

  test("that was started and stopped again meanwhile no longer counts as stopped", () => {
    const { world, pause, stopped } = stoppedDeployment();
    world.put(withFields(stopped, { metadata: { generation: 7 } }));
    expect(world.judge(pause.stillStopped).state).toBe("failed");
  });

  test("keeps a replica count that someone has set since, and loses only the mark", () => {
    const { world, stopped, undo } = stoppedDeployment();
    const scaled = withFields(stopped, { spec: { replicas: 5 } });
    world.put(scaled);
    expect(patched(scaled, world.select(undo.select)[0])).toMatchObject({ spec: { replicas: 5 } });
    expect(world.select(undo.select)[0].edits).toHaveLength(1);
  });

  test("is not started by the undo of a stop that was never made", () => {
    const { world, web, undo } = stoppedDeployment();
    world.put(withFields(web, { spec: { replicas: 0 } }));
    expect(world.select(undo.select)).toEqual([]);
    expect(world.judge(undo.done!).state).toBe("met");
  });

  test("is not started while its claim is missing", () => {
    const { world, pause } = stoppedDeployment();
    world.remove(bound("shop/data")[0]);
    expect(world.judge(pause.start[0]!.meanwhile!).state).toBe("pending");
  });

  test("need be no readier afterwards than it was before", () => {
    const { world, pause, web } = stoppedDeployment({ ready: 0 });
    expect(said(pause)).toContain("0 of 2 pods ready now");
    world.put(web);
    expect(world.judge(pause.start[0]!.done!).state).toBe("met");
  });

  test("at zero is left alone, but watched", () => {
    const [web] = runningDeployment("web", ["data"], { replicas: 0 });
    const world = shopWith([web]);
    const pause = world.pause();
    expect([titles(pause.stop), pause.start, pause.confirmations]).toEqual([[WAIT], [], []]);
    expect(world.judge(pause.stillStopped).state).toBe("met");
    world.put(withFields(web, { metadata: { generation: 6 } }));
    expect(world.judge(pause.stillStopped).state).toBe("failed");
  });
});

describe("the claim counts as in use", () => {
  const helper = (readOnly: boolean) =>
    withFields(podOn("shop/helper", "n1", [], { labels: { [SCRATCH_LABEL]: "x" } }), {
      spec: { volumes: [{ name: "source", persistentVolumeClaim: { claimName: "data", readOnly } }] },
    });
  test.each([
    ["by a pod that is shutting down", [deleted(podOn("shop/p", "n1", ["data"]))], "pending"],
    ["by a pod with no node yet", [podOn("shop/p", undefined, ["data"])], "pending"],
    ["by a finished pod", [podOn("shop/p", "n1", ["data"], { phase: "Succeeded" })], "pending"],
    ["by a new workload with no pod yet", [runningDeployment("new", ["data"])[0]], "pending"],
    ["by a dead node that has it attached", [downNode("n2"), attachmentOf("pv-data", "n2")], "pending"],
    ["by a pod with a helper's label that can write", [helper(false)], "pending"],
    ["but not by a helper that reads", [helper(true)], "met"],
  ])("%s", (_name, objects, state) => {
    const { world, pause } = stoppedDeployment();
    for (const object of objects) world.put(object);
    expect(world.judge(pause.stillStopped).state).toBe(state);
  });
});

describe("a StatefulSet", () => {
  const DELETING = { spec: { persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete", whenDeleted: "Delete" } } };
  const stop = (objects: any[], claim: string, options = {}) => {
    const world = shopWith(objects, options);
    const pause = world.pause([claim]);
    return { world, pause, stopped: patched(objects[0], pause.stop.find(({ act }) => act?.type === "patch")!.act) };
  };

  test("is scaled down only as far as the replica, and the plan names the others that stop", () => {
    const { pause, stopped } = stop(runningSet(4), "data-db-2");
    expect(stopped.spec.replicas).toBe(2);
    expect(said(pause)).toContain("db-3 will stop too");
    expect(pause.confirmations[0]!.prompt).toContain("db-2 and db-3");
  });

  test("loses its lowest replica alone where the cluster can move the first ordinal", () => {
    const objects = runningSet(4);
    expect(stop(objects, "data-db-0").stopped.spec.replicas).toBe(0);
    const { world, pause, stopped } = stop(objects, "data-db-0", { version: "v1.31.2" });
    expect(stopped.spec).toMatchObject({ replicas: 3, ordinals: { start: 1 } });
    expect(said(pause)).not.toContain("stop too");
    world.put(stopped);
    expect(patched(stopped, world.select(pause.start[0]!.select)[0]).spec).toEqual(objects[0].spec);
  });

  test("goes to zero under an autoscaler, which would undo anything less", () => {
    const objects = runningSet(3);
    const { pause, stopped } = stop([...objects, autoscalerOf(objects[0])], "data-db-2");
    expect(stopped.spec.replicas).toBe(0);
    expect(said(pause)).toContain("HorizontalPodAutoscaler shop/hpa scales");
  });

  test("that deletes claims on scale-down has Retain in the same patch, and Delete again only with all its replicas", () => {
    const objects = runningSet(3, DELETING);
    const { world, pause, stopped } = stop(objects, "data-db-1");
    expect(stopped.spec.persistentVolumeClaimRetentionPolicy).toEqual({ whenScaled: "Retain", whenDeleted: "Delete" });
    const startedFrom = (replicas: number) => {
      const now = withFields(stopped, { spec: { replicas } });
      world.put(now);
      const { spec } = patched(now, world.select(pause.start[0]!.select)[0]);
      return [spec.replicas, spec.persistentVolumeClaimRetentionPolicy.whenScaled];
    };
    expect([1, 2, 4].map(startedFrom)).toEqual([
      [3, "Delete"],
      [2, "Retain"],
      [4, "Delete"],
    ]);
  });

  test("is not scaled down under Delete by the start's command, if someone has scaled it up", () => {
    const { world, pause, stopped } = stop(runningSet(3, DELETING), "data-db-1");
    const patchOf = ({ command }: any) => JSON.parse(split(command).at(-1)!);
    expect(patchOf(pause.start[0])).toContainEqual({ op: "test", path: "/spec/replicas", value: 1 });
    world.put(withFields(stopped, { spec: { replicas: 5 } }));
    const patch = patchOf(world.plan("start-workload", stopped).steps[0]);
    expect(patch).toContainEqual({ op: "test", path: "/spec/replicas", value: 5 });
    expect(patch.filter(({ op }) => op !== "test").map(({ path }) => path)).toEqual([
      "/spec/persistentVolumeClaimRetentionPolicy/whenScaled",
      "/metadata/annotations/unberth.io~1stopped",
    ]);
  });

  test("is not shifted back under a Delete policy that someone has restored", () => {
    const { world, pause, stopped } = stop(runningSet(3, DELETING), "data-db-0", { version: "v1.33.0" });
    const now = withFields(stopped, { spec: { ...DELETING.spec, replicas: 1 } });
    world.put(now);
    expect(patched(now, world.select(pause.start[0]!.select)[0]).spec).toEqual(now.spec);
  });

  test("is not stopped while a sibling's claim is owned by its pod", () => {
    const objects = runningSet(3, DELETING);
    const { world, pause } = stop(objects, "data-db-1");
    const [pod, claim] = objects.slice(-3);
    world.put(withFields(claim, { metadata: { ownerReferences: ownerOf(pod) } }));
    expect(world.judge(pause.stop[0]!.preconditions!).state).toBe("failed");
    expect(blockersOf(world.pause(["data-db-1"]))).toContain("would delete PVC shop/data-db-2");
  });

  test("that an operator runs is refused while scaling it down would delete claims", () => {
    const owner = manifest("acme.io/v1", "Store", "shop/store");
    const pause = shopWith(runningSet(2, { ...DELETING, ownerReferences: ownerOf(owner) })).pause(["data-db-1"]);
    expect(blockersOf(pause)).toContain("Have Store shop/store set persistentVolumeClaimRetentionPolicy.whenScaled");
  });

  test("that keeps order is refused if it would never stop the pod, and says who may not come back", () => {
    const ordered = (ailing: number[]) => runningSet(3, { ailing, spec: { podManagementPolicy: "OrderedReady" } });
    expect(blockersOf(stop(ordered([0]), "data-db-2").pause)).toContain("for db-0 to be ready");
    const { pause } = stop(ordered([1]), "data-db-1");
    expect(pause.blockers).toEqual([]);
    expect(said(pause)).toContain("db-2 will not start again until db-1 is ready");
  });

  test("is not touched for the claim of a replica that it no longer has", () => {
    const pause = shopWith([...runningSet(1), bound("shop/data-db-3")]).pause(["data-db-3"]);
    expect(pause.stop.map(({ act }) => act)).toEqual([undefined]);
  });

  test("has a template that will disagree, only if it does", () => {
    const world = shopWith(runningSet(1, { templates: { data: { size: "1Gi" } } }));
    expect(said(world.pause(["data-db-0"], { size: "1024Mi" }))).toBe("");
    expect(said(world.pause(["data-db-0"], { storageClass: "fast", size: "2Gi" }))).toMatch(
      /--cascade=orphan.*storageClassName: fast and storage: 2Gi/,
    );
  });
});

describe("other users", () => {
  test("a CronJob is suspended, and its Job waited for, before what serves goes down", () => {
    const cron = nightly(["data"]);
    const running = job("shop/nightly-1", { claims: ["data"], ownerReferences: ownerOf(cron) });
    const world = shopWith([runningDeployment("web", ["data"]), cron, running]);
    const pause = world.pause();
    expect(titles(pause.stop)).toEqual(["Suspend CronJob shop/nightly", "Stop Deployment shop/web", WAIT]);
    expect(titles(pause.start)).toEqual(["Start Deployment shop/web again", "Resume CronJob shop/nightly"]);
    world.put(patched(cron, pause.stop[0]!.act));
    expect(world.judge(pause.stop[0]!.done!).note).toContain("Job shop/nightly-1 is still running");
    world.put(withFields(running, { status: { conditions: [{ type: "Complete", status: "True" }] } }));
    expect(world.judge(pause.stop[0]!.done!).state).toBe("met");
  });

  test("finished pods are named and deleted, and no others", () => {
    const world = shopWith([
      runningDeployment("web", ["data"]),
      podOn("shop/done", "n1", ["data"], { phase: "Failed" }),
    ]);
    const pause = world.pause();
    expect(said(pause)).toContain("1 finished pod will be deleted, logs and all: done");
    expect(world.select(pause.stop.at(-1)!.repair).map(({ target }) => target.name)).toEqual(["done"]);
  });

  const daemons = manifest("apps/v1", "DaemonSet", "shop/agent");
  test.each([
    ["pod shop/bare", [podOn("shop/bare", undefined, ["data"])], "delete pod/bare"],
    ["DaemonSet shop/agent", [daemons, podOn("shop/a", "n1", ["data"], { owner: daemons })], "nodeSelector"],
    ["Job shop/once", [job("shop/once", { claims: ["data"] })], '"suspend":true'],
  ])("a person stops and starts %s", (name, objects, command) => {
    const { stop, start } = shopWith(objects).pause();
    expect(titles([...stop, ...start])).toEqual([`Stop ${name} yourself`, WAIT, `Start ${name} again yourself`]);
    expect(stop[0]).toMatchObject({ act: { type: "manual" }, command: expect.stringContaining(command) });
    expect(stop[0]!.undoByHand).toBe((start[0]!.act as any).instructions);
  });

  test("what a person starts is seen to be ready", () => {
    const bare = podOn("shop/bare", "n1", ["data"]);
    const world = shopWith([bare]);
    const { done } = world.pause().start[0]!;
    expect(world.judge(done!).state).toBe("met");
    world.remove(bare);
    expect(world.judge(done!).state).toBe("pending");
  });

  test("a suspended Job is left alone, but watched", () => {
    const held = (generation: number) =>
      withFields(job("shop/once", { claims: ["data"], spec: { suspend: true } }), { metadata: { generation } });
    const world = shopWith([held(1)]);
    const { stop, stillStopped } = world.pause();
    expect([titles(stop), world.judge(stillStopped).state]).toEqual([[WAIT], "met"]);
    world.put(held(3));
    expect(world.judge(stillStopped).state).toBe("failed");
  });

  test("an operator's own way to stop is given, where it is known", () => {
    const objects = JSON.parse(JSON.stringify(postgresOn(["n1"])).replaceAll('"db"', '"shop"'));
    const world = shopWith(objects);
    expect(world.pause(["pg-1"]).stop[0]!.command).toContain("cnpg.io/hibernation=on");
  });

  test("an ephemeral claim is refused", () => {
    const pod = withFields(podOn("shop/p", "n1", []), { spec: { volumes: [{ name: "tmp", ephemeral: {} }] } });
    expect(blockersOf(shopWith([pod, bound("shop/p-tmp")]).pause(["p-tmp"]))).toContain("is an ephemeral volume");
  });

  test("a pod on a dead node blocks the move", () => {
    const { blockers } = shopWith([downNode("n2"), podOn("shop/p", "n2", ["data"])]).pause();
    expect(blockers).toMatchObject([{ remedy: { playbook: "fence-node" } }]);
  });

  test("a broken disruption budget is told", () => {
    const budget = withFields(disruptionBudget("shop/web", { app: "web" }, { minAvailable: 1 }), {
      status: { disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1 },
    });
    expect(said(shopWith([runningDeployment("web", ["data"]), budget]).pause())).toContain(
      "PodDisruptionBudget shop/web",
    );
  });

  test("autoscalers that may not be read give a warning and no gap", () => {
    const world = shopWith(runningDeployment("web", ["data"]), { unread: ["HorizontalPodAutoscaler"] });
    expect(said(world.pause())).toContain("Autoscalers could not be read");
  });
});

test("claims are grouped by the workloads that they share, if only through another claim", () => {
  const names = ["a", "b", "c", "d", "e"];
  const world = shopWith([
    ...names.map((name) => bound(`shop/${name}`)),
    runningDeployment("one", ["a", "d"]),
    runningDeployment("two", ["d", "c"]),
    runningDeployment("three", ["b"]),
  ]);
  const groups = byWorkload(names.map(world.claim), world.inventory());
  expect(groups.map((group) => group.map(({ name }) => name).join(""))).toEqual(["acd", "b", "e"]);
});

test("the placement is what every user allows, beside the volumes that stay", () => {
  const gpu = { key: "gpu", operator: "Exists" };
  const world = shopWith([
    localOn("shop/logs", "n1"),
    runningDeployment("web", ["data", "logs"], {
      nodeSelector: { pool: "a" },
      podSpec: { tolerations: [gpu, { key: "spot" }] },
    }),
    runningDeployment("worker", ["data"], { podSpec: { tolerations: [gpu] } }),
  ]);
  const keysFor = (moving: string[]) => {
    const [{ tolerations, affinity }] = world.pause(moving).placements(world.claim("data"));
    const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
    return [tolerations, terms?.map(({ matchExpressions }) => matchExpressions?.map(({ key }) => key))];
  };
  expect(keysFor(["data"])).toEqual([[gpu], [["pool", "kubernetes.io/hostname"]]]);
  expect(keysFor(["data", "logs"])).toEqual([[gpu], [["pool"]]]);
});
