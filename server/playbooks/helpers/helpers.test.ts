import { describe, expect, test } from "vitest";
import { claim, deployment, manifest, namespace, storageClass } from "@/lab/manifests";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { ago, bound, NOW, uidOf, withFields, worldOf } from "@/testing/world";
import { attachmentOf, deleted, liveNode, localOn, podOn } from "@/testing/world-parts";
import { select } from "../judge";
import { helperBlockers, helperManifest, helperRuns, removeHelpersStep, taskStep } from ".";

const spec = { cluster: "lab", namespace: "shop", name: "helper", token: "t0", source: "data" };
const worldWith = (objects: any[], helpers = {}) =>
  worldOf(objects, { settings: { helpers: { ...DEFAULT_SETTINGS.helpers, ...helpers } } });
const manifestOf = (more = {}, helpers = {}, objects: any[] = []): any =>
  helperManifest({ ...spec, ...more }, worldWith(objects, helpers).inventory());

describe("the manifest", () => {
  test("has no token, privilege, host path or fsGroup, and its source is read-only twice over", () => {
    const { spec: pod } = manifestOf({ target: "new" });
    expect(pod).toMatchObject({ automountServiceAccountToken: false, activeDeadlineSeconds: 86_400 });
    expect(JSON.stringify(pod)).not.toMatch(/fsGroup|hostPath|nodeName|"privileged":true/);
    expect(pod.volumes[0].persistentVolumeClaim).toEqual({ claimName: "data", readOnly: true });
    expect(pod.containers[0].volumeMounts[0]).toEqual({ name: "source", mountPath: "/source", readOnly: true });
    expect(manifestOf().spec.containers[0].securityContext.capabilities).toEqual({
      drop: ["ALL"],
      add: ["DAC_OVERRIDE"],
    });
  });

  test("lives as long as it is needed, within the config's deadline", () => {
    const lives = [{}, { deadlineMs: 90_000 }].map((helpers) => manifestOf({ seconds: 60 }, helpers).spec);
    expect(lives.map((pod) => pod.activeDeadlineSeconds)).toEqual([660, 90]);
  });

  test("holds every term of a given affinity to its node and zone, by the label that the nodes have", () => {
    const terms = ["a", "b"].map((key) => ({ matchExpressions: [{ key, operator: "Exists" }] }));
    const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } };
    const nodes = [liveNode("n1", { labels: { "topology.disk.test/zone": "z" } })];
    const { affinity } = manifestOf({ node: "n1", zone: "z", nodeAffinity }, {}, nodes).spec;
    expect(affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms).toMatchObject(
      ["a", "b"].map((key) => ({
        matchExpressions: [{ key }, { key: "kubernetes.io/os" }, { key: "topology.disk.test/zone", values: ["z"] }],
        matchFields: [{ key: "metadata.name", values: ["n1"] }],
      })),
    );
  });

  test("opts out of sidecars unless the config says otherwise, and with its labels is never Ready", () => {
    expect(manifestOf()).toMatchObject({ metadata: { annotations: { "linkerd.io/inject": "disabled" } } });
    expect(manifestOf({}, { labels: { "sidecar.istio.io/inject": "true" } })).toMatchObject({
      metadata: { labels: { "sidecar.istio.io/inject": "true", "unberth.io/scratch": "t0" } },
      spec: { readinessGates: [{}] },
    });
  });
});

describe("planning", () => {
  const quota = (hard: object, used: object, scopes?: string[]) =>
    manifest("v1", "ResourceQuota", "shop/q", { spec: { hard, scopes }, status: { used } });
  const blockers = (objects: any[], helpers = {}) => helperBlockers(spec, worldWith(objects, helpers).inventory());
  const enforcing = (level: string) => namespace("shop", { labels: { "pod-security.kubernetes.io/enforce": level } });

  test("with helpers off, gives the reason and leaves the plan to be read", () => {
    expect(blockers([], { enabled: false, disabledReason: "Ask Sam." })).toEqual([
      { message: "This takes a helper pod, and those are turned off. Ask Sam.", onlyForRuns: true },
    ]);
  });

  test.for([
    ["restricted", enforcing("restricted"), /Pod Security level "restricted"/],
    ["terminating", deleted(namespace("shop")), /is being deleted/],
    ["out of pods", quota({ pods: "2" }, { pods: "2" }), /Of pods it allows 2, has 2 in use/],
    ["out of CPU", quota({ cpu: "1" }, { cpu: "951m" }, ["Terminating"]), /the helper takes 50m/],
    [
      "selected",
      deployment("shop/web", { spec: { selector: { matchLabels: { team: "a" } } } }),
      /Deployment shop\/web/,
    ],
  ] as const)("is blocked in a namespace that is %s", ([, object, message]) => {
    expect(blockers([object], { labels: { team: "a" } })).toEqual([
      expect.objectContaining({ message: expect.stringMatching(message) }),
    ]);
  });

  test("needs room for all the helpers that run at once", () => {
    const twoIn = (hard: string) =>
      helperBlockers(spec, worldWith([quota({ cpu: hard }, { cpu: "900m" })]).inventory(), 2);
    expect(twoIn("999m")).toMatchObject([{ message: expect.stringMatching(/2 helper pods at once.*each takes 50m/) }]);
    expect(twoIn("1")).toEqual([]);
  });

  test("is not blocked by what leaves room, or does not count a helper", () => {
    const quotas = [quota({ cpu: "1" }, { cpu: "950m" }), quota({ pods: "0" }, {}, ["NotTerminating"])];
    for (const each of quotas) expect(blockers([each, enforcing("baseline"), deployment("shop/web")])).toEqual([]);
  });
});

describe("the wait for a helper", () => {
  const secondsAgo = (seconds: number) => new Date(NOW - seconds * 1000).toISOString();
  const helper = (status: object, nodeName?: string, seconds = 1) =>
    withFields(manifestOf(), { metadata: { creationTimestamp: secondsAgo(seconds) }, spec: { nodeName }, status });
  const unschedulable = (reasons: string, seconds: number) => {
    const message = `0/1 nodes are available: ${reasons}. preemption: none.`;
    const condition = { type: "PodScheduled", status: "False", reason: "Unschedulable", message };
    return helper({ phase: "Pending", conditions: [condition] }, undefined, seconds);
  };
  const inState = (state: object, phase = "Pending", seconds = 1) =>
    helper({ phase, containerStatuses: [{ name: "helper", state }] }, "n1", seconds);
  const creating = (seconds: number) => inState({ waiting: { reason: "ContainerCreating" } }, "Pending", seconds);
  const warning = (about: any, reason: string, message: string, seconds = 0) =>
    manifest("v1", "Event", `shop/${reason}`, {
      involvedObject: { uid: uidOf(about) },
      type: "Warning",
      reason,
      message,
      lastTimestamp: secondsAgo(seconds),
    });
  const judged = (...objects: any[]) => {
    const { state, note } = worldOf(objects).judge([helperRuns(spec)]);
    return `${state}: ${note}`;
  };
  const [data, local] = [bound("shop/data"), localOn("shop/data", "n1")];
  const taints = [{ key: "gpu", effect: "NoSchedule" }];
  const TAINTED = "1 node(s) had untolerated taint {gpu: }";

  test.for([
    ["is gone", [], /^failed: .* is gone/],
    ["is another's", [withFields(helper({ phase: "Running" }), { metadata: { labels: {} } })], /^failed: .* is gone/],
    ["runs", [helper({ phase: "Running" }, "n1")], /^met/],
    ["is being deleted", [deleted(helper({ phase: "Running" }, "n1"))], /^failed: .* was deleted/],
    ["timed out", [helper({ phase: "Failed", reason: "DeadlineExceeded" }, "n1")], /^failed: .*helpers\.deadline/],
    [
      "was evicted",
      [helper({ phase: "Failed", reason: "Evicted", message: "Low on disk." }, "n1")],
      /evicted.*Low on disk/,
    ],
    [
      "was killed for memory",
      [inState({ terminated: { reason: "OOMKilled" } }, "Failed")],
      /^failed: .*limits\.memory/,
    ],
    ["left only a sidecar", [inState({ terminated: { exitCode: 137 } }, "Running")], /^failed: .*exit code 137/],
    [
      "cannot pull",
      [inState({ waiting: { reason: "ErrImagePull", message: "denied" } })],
      /^failed: .*helperImage.*denied/,
    ],
    [
      "waits its turn to pull",
      [inState({ waiting: { reason: "ErrImagePull", message: "pull QPS exceeded" } })],
      /^pending/,
    ],
  ] as const)("that %s", ([, objects, answer]) => expect(judged(data, ...objects)).toMatch(answer));

  test("tells an eviction by its warning, which comes before the status has it", () => {
    const pod = inState({ terminated: { exitCode: 0 } }, "Running");
    expect(judged(data, pod, warning(pod, "Evicted", "Low on disk."))).toMatch(/^failed: .*was evicted.*Low on disk/);
  });

  test("ends within seconds on a node that it must have and cannot, and shows why until then", () => {
    const node = liveNode("n1", { providerID: "cloud://n1", spec: { taints } });
    expect(judged(local, node, unschedulable(TAINTED, 1))).toMatch(/^pending: .*unschedulable.*helpers\.tolerations/);
    expect(judged(local, node, unschedulable(TAINTED, 6))).toMatch(/^failed: .*unschedulable.*helpers\.tolerations/);
  });

  test("gives an autoscaler time only where there can be one", () => {
    const states = (node: any) =>
      [60, 301].map((seconds) => judged(data, node, unschedulable("1 Insufficient cpu", seconds)).split(":")[0]);
    expect(states(liveNode("n1", { providerID: "cloud://n1" }))).toEqual(["pending", "failed"]);
    expect(states(liveNode("n1"))).toEqual(["failed", "failed"]);
  });

  test("outlasts a slow provisioner, but not one that keeps failing or is not there", () => {
    const fresh = withFields(claim("shop/data", { storageClass: "fast" }), { status: { phase: "Pending" } });
    const objects = [fresh, unschedulable("pod has unbound immediate PersistentVolumeClaims", 120)];
    const withError = (error: string) =>
      judged(objects, storageClass("fast"), warning(fresh, "ProvisioningFailed", error));
    expect(withError("rpc error: code = DeadlineExceeded desc = slow")).toMatch(/^pending: .* is making the volume/);
    expect(withError("rpc error: code = ResourceExhausted desc = no quota")).toMatch(/^failed: .*no quota/);
    expect(judged(objects, storageClass("fast", { driver: "kubernetes.io/no-provisioner" }))).toMatch(
      /^failed: .*no PV/,
    );
  });

  test("outlasts a pod that is leaving a ReadWriteOncePod claim, but not one that stays", () => {
    const single = [withFields(data[0], { spec: { accessModes: ["ReadWriteOncePod"] } }), data[1], liveNode("n1")];
    const waiting = unschedulable(
      "1 node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode",
      30,
    );
    const app = podOn("shop/app", "n1", ["data"]);
    expect(judged(single, waiting, deleted(app, 0))).toMatch(/^pending/);
    expect(judged(single, waiting, app)).toMatch(/^failed: .*pod app has it/);
  });

  test("outlasts a detach, but not a pod that keeps the disk on another node", () => {
    const objects = [data, creating(400), attachmentOf("pv-data", "n2")].flat();
    expect(judged(objects)).toBe("pending: PVC data has yet to be detached from node n2.");
    expect(judged(objects, podOn("shop/app", "n2", ["data"]))).toMatch(/^failed: .*Pod app has it on node n2/);
  });

  test("ends on an attach that has failed for minutes", () => {
    const failing = attachmentOf("pv-data", "n1", { status: { attached: false, attachError: { message: "no slot" } } });
    expect(judged(data, failing, creating(20))).toMatch(/^pending: .*no slot/);
    expect(judged(data, failing, creating(200))).toMatch(/^failed: .*no slot/);
  });

  test("ends on a mount error that keeps coming, and not on one that has stopped", () => {
    const pod = creating(60);
    const error = 'MountVolume.MountDevice failed for volume "pv-data" : bad superblock';
    expect(judged(data, pod, warning(pod, "FailedMount", error, 55))).toMatch(/^pending/);
    expect(judged(data, pod, warning(pod, "FailedMount", error, 5))).toMatch(/^failed: .*file system is damaged/);
  });
});

describe("steps", () => {
  const running = withFields(manifestOf(), { status: { phase: "Running", startTime: ago(1) } });
  const details = { title: "Measure", reason: "" };

  test("a task whose helper has gone is not skipped, but named with no UID for the runner to refuse", () => {
    const step = taskStep(spec, { name: "measure", volume: "source" }, details);
    const uids = [[running], []].map((objects) =>
      select(step.select!, worldOf(objects).inventory()).map((act) => act.target.uid),
    );
    expect(uids).toEqual([[uidOf(running)], [undefined]]);
  });

  test("a removal leaves alone a namesake that is not the plan's", () => {
    const step = removeHelpersStep([spec], worldOf([]).inventory(), details);
    expect(step.command).toMatch(/^kubectl --context=lab delete pod\/helper --namespace=shop/);
    const namesake = withFields(running, { metadata: { labels: { "unberth.io/scratch": "other" } } });
    expect([running, namesake].map((pod) => select(step.select!, worldOf([pod]).inventory()).length)).toEqual([1, 0]);
  });
});
