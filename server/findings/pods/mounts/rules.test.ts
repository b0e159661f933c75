import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { manifest, statefulSet, storageClass } from "@/lab/manifests";
import { VolumeReadings } from "@/server/model/kubernetes/readings";
import { GIB, MINUTE } from "@/server/model/words";
import { ago, bound, NOW, uidOf, withFields, worldOf } from "@/testing/world";
import { attachmentOf, deleted, downNode, liveNode, localOn, named, podOn, postgresOn } from "@/testing/world-parts";

const DRIVER = "disk.csi.lab.test";
const CLUSTER_WIDE = ["Node", "PersistentVolume", "VolumeAttachment", "CSINode", "CSIDriver", "StorageClass"];

/** What a 1.34 kubelet wrote. */
const recorded = (name: string) => JSON.parse(readFileSync(`testing/recordings/${name}.json`, "utf8")).items;

function worldWithout(unread: string[], objects: any[], options = {}) {
  return worldOf(
    objects.flat().filter(({ kind }) => !unread.includes(kind)),
    { unread, ...options },
  );
}

const stuck = (world: any) => world.findings().filter(({ verdict }) => verdict === "stuck");
const rulesOf = (objects: any[], options = {}) => stuck(worldOf(objects, options)).map(({ rule }) => rule);
const summariesOf = (objects: any[]) => stuck(worldOf(objects)).map(({ summary }) => summary);
const namesIn = ({ subject, related }: any) => [subject, ...related].map(({ name }) => name);

const csiNode = (name: string, ...drivers: string[]) =>
  manifest("storage.k8s.io/v1", "CSINode", name, { spec: { drivers: drivers.map((each) => ({ name: each })) } });

function waiting(key: string, node: string, claims: string[], { state = {}, sandbox = "False", ...options }: any = {}) {
  const pod = podOn(key, node, claims, { phase: "Pending", ...options });
  const conditions = [
    ...pod.status.conditions,
    ...(sandbox ? [{ type: "PodReadyToStartContainers", status: sandbox }] : []),
  ];
  const own = Object.keys(state).length > 0 ? state : { waiting: { reason: "ContainerCreating" } };
  return withFields(pod, { status: { conditions, containerStatuses: [{ name: "main", state: own }] } });
}

let events = 0;
function warning(pod: any, message: string, { reason = "FailedMount", minutes = 1, uid = uidOf(pod) } = {}) {
  const { name, namespace } = pod.metadata;
  const involvedObject = { kind: "Pod", namespace, name, uid };
  const body = { type: "Warning", reason, message, involvedObject, lastTimestamp: ago(minutes) };
  return manifest("v1", "Event", `${namespace}/${name}.${events++}`, body);
}

const app = waiting("shop/app", "n1", ["data"]);
const base = [liveNode("n1"), csiNode("n1", DRIVER), ...bound("shop/data")];
const failing = (error: string, pv = "pv-data") => `MountVolume.MountDevice failed for volume "${pv}" : ${error}`;
const BROKEN = failing("rpc error: code = Internal desc = something broke");
const UNREGISTERED = failing(`driver name ${DRIVER} not found in the list of registered CSI drivers`);

describe("what a real kubelet wrote", () => {
  function verdictsOn(unread: string[]) {
    const world = worldWithout(unread, [recorded("mount-failures"), liveNode("n2")], {
      settings: { stuckAfterMs: MINUTE },
    });
    world.now = Date.parse("2026-12-31T17:55:00Z");
    world.findings();
    const findings = world.findingsCache.unmerged().filter(({ subject }) => subject.kind === "Pod");
    return Object.fromEntries(findings.map(({ subject, rule, cause }) => [subject.name, `${rule}: ${cause?.text}`]));
  }

  test("each pod gets its own cause, and a ConfigMap, a Secret, an image and an init container get none", () => {
    expect(verdictsOn([])).toMatchInlineSnapshot(`
      {
        "affinity": "mount-refused: It is on node n1, which the node affinity of PVC affinity rules out.",
        "badfs": "mount-failed: PVC badfs cannot be mounted on node n1: the node lacks the tools for this type of file system.",
        "blockasfs": "mount-refused: PVC blockdir is a raw block device, but is listed under volumeMounts.",
        "blockdir": "mount-failed: PVC blockdir cannot be mapped on node n1.",
        "blocknone": "missing-path: Its volume's path, /mnt/disks/nodev, does not exist on node n1.",
        "driver": "driver-not-registered: Its volume needs CSI driver absent.csi.test, which is not registered on any node.",
        "driverblock": "driver-not-registered: Its volume needs CSI driver absent.csi.test, which is not registered on any node.",
        "full": "out-of-space: PVC full is full.",
        "host": "missing-path: It mounts /mnt/disks/none3 from node n1, which has no such directory.",
        "hostfile": "missing-path: It mounts /mnt/disks/a from node n1, which has no such file.",
        "hostpv": "missing-path: Its volume's path, /mnt/disks/none2, is not a directory on node n1.",
        "init": "missing-path: Its volume's path, /mnt/disks/none4, does not exist on node n1.",
        "inline": "driver-not-registered: Its volume needs CSI driver absent.csi.test, which is not registered on any node.",
        "inline2": "driver-not-registered: Its volume needs CSI driver nowhere.csi.test, which is not installed.",
        "local": "missing-path: Its volume's path, /mnt/disks/none, does not exist on node n1.",
        "nfs": "mount-failed: PVC nfs cannot be mounted on node n1: the node lacks the tools for this type of file system.",
        "nowhere": "driver-not-registered: Its volume needs CSI driver nowhere.csi.test, which is not installed.",
        "rwop2": "mount-refused: PVC rwop is ReadWriteOncePod, and pod rwop1 has it mounted.",
        "sublink": "missing-path: The subPath link cannot be opened or created in PVC sublink.",
        "subpath": "missing-path: The subPath file/below cannot be opened or created in PVC subpath.",
        "subro": "missing-path: The subPath below cannot be opened or created in PVC subro.",
      }
    `);
  });

  test("with one namespace's rights the same pods are found, from their events", () => {
    const [all, own] = [verdictsOn([]), verdictsOn(CLUSTER_WIDE)];
    const rules = (verdicts: Record<string, string>) =>
      Object.fromEntries(Object.entries(verdicts).map(([pod, text]) => [pod, text.split(":")[0]]));
    expect(rules(own)).toEqual({ ...rules(all), nowhere: "attach-failed" });
  });

  test("with no events, the objects still show the causes that they can", () => {
    expect(
      Object.keys(verdictsOn(["Event"]))
        .sort()
        .join(" "),
    ).toBe("affinity blockasfs driver driverblock full inline inline2 nowhere rwop2 sublink subpath subro");
  });

  test.each([
    ["driver-not-registered", [], "driver-not-registered"],
    ["node-expansion-refused-at-mount", [], "expansion-failed"],
    ["node-expansion-refused-at-mount", CLUSTER_WIDE, "expansion-failed"],
  ])("%s gives one finding, which names the pod (%#)", (name, unread, rule) => {
    const world = worldWithout(
      ["CSINode", ...unread],
      [liveNode("n1", { labels: { "topology.hostpath.csi/node": "n1" } }), recorded(name)],
    );
    world.now = Date.parse("2026-12-26T09:36:00Z");
    expect(stuck(world).map((finding) => [finding.rule, namesIn(finding).includes("app")])).toEqual([[rule, true]]);
  });
});

describe("a driver that is not registered", () => {
  const lacking = [liveNode("n1"), csiNode("n1"), ...bound("shop/data"), app];
  const csiDriver = manifest("storage.k8s.io/v1", "CSIDriver", DRIVER, { spec: {} });

  test.each([
    ["is not installed", []],
    ["is not registered on any node", [csiDriver]],
    ["is not registered on node n1", [csiNode("n2", DRIVER)]],
  ])("says that it %s", (clause, more) => {
    expect(summariesOf([lacking, more])).toEqual([
      `Pod shop/app cannot start. Its volume needs CSI driver ${DRIVER}, which ${clause}.`,
    ]);
  });

  test("40 pods on several nodes and in several namespaces are one finding, and their attachments none", () => {
    const nodes = ["n0", "n1", "n2"];
    const pods = Array.from({ length: 40 }, (_, i) => {
      const [space, node] = [`team-${i % 4}`, nodes[i % 3]];
      const attachError = { message: `CSINode ${node} does not contain driver ${DRIVER}` };
      return [
        ...bound(`${space}/data-${i}`),
        waiting(`${space}/app-${i}`, node, [`data-${i}`]),
        attachmentOf(`pv-data-${i}`, node, { name: `csi-${i}`, status: { attached: false, attachError } }),
      ];
    });
    for (const unread of [[], ["CSINode"]]) {
      const [finding, ...others] = stuck(
        worldWithout(unread, [...nodes.map((name) => [liveNode(name), csiNode(name)]), ...pods]),
      );
      expect(others).toEqual([]);
      expect(finding.summary).toMatch(/^40 pods cannot start\. Their volumes need CSI driver/);
      expect(finding.nextStep).not.toMatch(/team-|app-|n\d/);
      expect(finding.volumeIds).toHaveLength(40);
    }
  });

  test("an in-tree PV needs the driver that took it over", () => {
    const [claim, pv] = bound("shop/data");
    const annotations = { "pv.kubernetes.io/migrated-to": "ebs.csi.aws.com" };
    const spec = { csi: undefined, awsElasticBlockStore: { volumeID: "vol-1" } };
    const objects = [liveNode("n1"), csiNode("n1"), claim, withFields(pv, { metadata: { annotations }, spec }), app];
    expect(summariesOf(objects)).toEqual([expect.stringContaining("ebs.csi.aws.com, which is not installed")]);
  });

  test("a pod that is Running again after its node's reboot is found", () => {
    const state = { terminated: { reason: "Unknown", exitCode: 255 } };
    for (const sandbox of ["False", null])
      expect(
        rulesOf([lacking, waiting("shop/app", "n1", ["data"], { phase: "Running", ready: false, state, sandbox })]),
      ).toEqual(["driver-not-registered"]);
  });

  test("the kubelet's word outweighs the CSINode only while it is repeated", () => {
    expect(rulesOf([base, app, warning(app, UNREGISTERED)])).toEqual(["driver-not-registered"]);
    expect(rulesOf([base, app, warning(app, UNREGISTERED, { minutes: 10 })])).toEqual([]);
  });

  test.each([
    ["is not overdue", [waiting("shop/app", "n1", ["data"], { minutes: 2 })]],
    ["runs", [podOn("shop/app", "n1", ["data"])]],
    ["is being deleted", [deleted(app, 1)]],
    ["is on a node that is down", [downNode("n1")]],
    ["has got as far as its network", [warning(app, "no IP addresses", { reason: "FailedCreatePodSandBox" })]],
  ])("a pod that %s is not blamed on it", (_, changes) => {
    expect(rulesOf([lacking, changes])).toEqual([]);
  });

  test("a node with no CSINode proves nothing", () => {
    expect(rulesOf([liveNode("n1"), bound("shop/data"), app])).toEqual([]);
  });
});

describe("an event", () => {
  test("that is current and about this pod is its cause", () => {
    expect(rulesOf([base, app, warning(app, BROKEN)])).toEqual(["mount-failed"]);
  });

  const pulling = waiting("shop/app", "n1", ["data"], { minutes: 6 });
  const pod = (options: any) => waiting("shop/app", "n1", ["data"], options);
  test.each([
    ["about an earlier pod of that name", [app, warning(app, BROKEN, { uid: "earlier" })]],
    ["that is no longer repeated", [app, warning(app, BROKEN, { minutes: 35 })]],
    ["from the first seconds of a pod that pulls a large image", [pulling, warning(app, BROKEN, { minutes: 5.5 })]],
    ["on a pod that has its sandbox", [pod({ sandbox: "True" }), warning(app, BROKEN)]],
    [
      "on a pod that now waits for an image",
      [pod({ sandbox: null, state: { waiting: { reason: "ImagePullBackOff" } } }), warning(app, BROKEN)],
    ],
    [
      "that a network failure followed",
      [app, warning(app, BROKEN, { minutes: 2 }), warning(app, "no IP", { reason: "FailedCreatePodSandBox" })],
    ],
    [
      "that times out on a ConfigMap alone",
      [
        app,
        warning(
          app,
          "Unable to attach or mount volumes: unmounted volumes=[config], unattached volumes=[volume-0 config]: timed out waiting for the condition",
        ),
      ],
    ],
  ])("%s is none of ours", (_, objects) => {
    expect(rulesOf([base, objects])).toEqual([]);
  });

  test("stops counting as time passes", () => {
    const world = worldOf([base, app, warning(app, BROKEN)]);
    expect(stuck(world)).toHaveLength(1);
    world.now += 40 * MINUTE;
    expect(stuck(world)).toEqual([]);
  });

  test("of a long failure counts in an export that was copied later, unless other warnings came long after it", () => {
    const old = pod({ minutes: 200 });
    const rulesIn = (objects: any[], isAsOfGuessed = true) => {
      const world = worldOf([base, old, objects]);
      world.addSource("lab", "kubernetes", { live: false, asOf: NOW, isAsOfGuessed });
      return stuck(world).map(({ rule }) => rule);
    };
    const lasting = warning(old, BROKEN, { minutes: 120 });
    expect(rulesIn([lasting])).toEqual(["mount-failed"]);
    expect(rulesIn([lasting], false)).toEqual([]);
    expect(rulesIn([lasting, warning(old, "unready", { uid: "another" })])).toEqual([]);
    expect(rulesIn([warning(old, BROKEN, { minutes: 199 })])).toEqual([]);
  });

  test("with a huge error is quoted in brief, in the evidence alone", () => {
    const error = `\u001b[31mfirst ${"mount.nfs: volume x\n".repeat(200_000)} last`;
    const [finding] = stuck(worldOf([base, app, warning(app, failing(error))]));
    expect(JSON.stringify(finding).length).toBeLessThan(2500);
    expect(finding.evidence[0].text).toMatch(/^\P{C}*first\P{C}*…\P{C}*last$/u);
    expect(finding.summary + finding.nextStep).not.toContain("first");
  });
});

describe("a failed mount", () => {
  const TIMED_OUT =
    "Unable to attach or mount volumes: unmounted volumes=[volume-0], unattached volumes=[]: timed out waiting for the condition";

  test.each([
    ["mount.nfs: Stale file handle", "stale-handle", "gone stale"],
    ["stat /x: transport endpoint is not connected", "stale-handle", "gone stale"],
    ["rpc error: code = NotFound desc = volume v-1 not found", "stale-handle", "does not have the volume"],
    ["rpc error: code = NotFound desc = Failed to find device path for volume v-1: not found", "mount-failed", "n1."],
    ["mount.nfs: mounting a:/b failed, reason given by server: No such file or directory", "missing-path", "NFS"],
    ["mount.nfs: Connection timed out", "mount-failed", "cannot be reached"],
    ["mount.nfs: access denied by server while mounting a:/b", "mount-failed", "refuses access"],
    ["wrong fs type, bad option, bad superblock on /dev/sdb", "mount-failed", "damaged"],
    ["code = Unavailable desc = dial unix /csi.sock: connect: connection refused", "mount-failed", "node plugin"],
    ["rpc error: code = DeadlineExceeded desc = context deadline exceeded", "mount-timeout", "times out"],
    ["rpc error: code = Aborted desc = An operation with the given Volume ID exists", "mount-timeout", "times out"],
  ])("%s is %s", (error, rule, words) => {
    const findings = stuck(worldOf([base, app, warning(app, failing(error))]));
    expect(findings).toMatchObject([{ rule, summary: expect.stringContaining(words), volumeIds: [expect.anything()] }]);
  });

  test("a stale mount that fails only as the container is made is found in the pod's status", () => {
    const message =
      'failed to stat "/var/lib/kubelet/pods/1/volumes/kubernetes.io~csi/pv-data/mount": stale NFS file handle';
    const state = { waiting: { reason: "CreateContainerError", message } };
    expect(rulesOf([base, waiting("shop/app", "n1", ["data"], { state, sandbox: "True" })])).toEqual(["stale-handle"]);
  });

  test("a timeout is the cause only where no error is behind it", () => {
    expect(rulesOf([base, app, warning(app, TIMED_OUT)])).toEqual(["mount-timeout"]);
    expect(rulesOf([base, app, warning(app, TIMED_OUT), warning(app, BROKEN, { minutes: 45 })])).toEqual([
      "mount-failed",
    ]);
  });

  test("a local volume that no node fits is that finding's alone", () => {
    const findings = stuck(worldOf([liveNode("n1"), localOn("shop/data", "gone"), app]));
    expect(findings.map((each) => [each.rule, namesIn(each).includes("app")])).toEqual([
      ["local-volume-without-node", true],
    ]);
  });

  test("a slow change of ownership says how to skip it", () => {
    const message =
      "Setting volume ownership for /var/lib/kubelet/pods/1/volumes/kubernetes.io~csi/pv-data/mount is taking longer than expected";
    const findings = stuck(worldOf([base, app, warning(app, message, { reason: "VolumePermissionChangeInProgress" })]));
    expect(findings).toMatchObject([{ rule: "mount-timeout", summary: expect.stringContaining("fsGroup") }]);
  });

  test("one error on many volumes is one finding, and another error is another", () => {
    const pods = ["a", "b", "c"].map((name, i) => {
      const pod = waiting(`${name}/app`, "n1", [name]);
      const error = name === "c" ? "the key is wrong" : `no session for disk-${i} at /mnt/${name}`;
      return [...bound(`${name}/${name}`), pod, warning(pod, failing(error, `pv-${name}`))];
    });
    expect(summariesOf([liveNode("n1"), ...pods])).toEqual([
      "2 pods cannot start. Their volumes cannot be mounted, all with the same error.",
      "Pod c/app cannot start. PVC c cannot be mounted on node n1.",
    ]);
  });
});

describe("a volume that does not attach", () => {
  const attachFails = (error: string) =>
    warning(app, `AttachVolume.Attach failed for volume "pv-data" : ${error}`, { reason: "FailedAttachVolume" });
  const multiAttach = warning(app, 'Multi-Attach error for volume "pv-data" Volume is already used by pod(s) old', {
    reason: "FailedAttachVolume",
    minutes: 59,
  });
  const timeout = warning(
    app,
    "Unable to attach or mount volumes: unmounted volumes=[volume-0]: timed out waiting for the condition",
  );
  const own = (status: object) => attachmentOf("pv-data", "n1", { status: { attached: false, ...status } });
  const [old, elsewhere] = [podOn("shop/old", "n2", ["data"]), attachmentOf("pv-data", "n2")];

  test.each([
    ["attach-failed", [own({})]],
    ["stuck-attachment", [own({ attachError: { message: "quota" } }), attachFails("quota")]],
    ["multi-attach", [liveNode("n2"), old, elsewhere, multiAttach]],
    ["dead-node", [downNode("n2"), deleted(old), elsewhere, multiAttach]],
    ["stuck-attachment", [elsewhere, multiAttach]],
  ])("gives one finding, by %s, which names the pod (%#)", (rule, objects) => {
    const findings = stuck(worldOf([base, app, timeout, objects]));
    expect(findings.map((finding) => [finding.rule, namesIn(finding).includes("app")])).toEqual([[rule, true]]);
  });

  test("an attachment whose volume the storage does not know says what to check", () => {
    const attachError = { message: "rpc error: code = NotFound desc = volume v-1 not found" };
    expect(stuck(worldOf([base, app, own({ attachError })]))[0].nextStep).toContain("volumeHandle");
  });

  test("an attach error is over once the attachment says so", () => {
    expect(rulesOf([base, app, own({ attached: true }), attachFails("quota")])).toEqual([]);
  });

  test.each([
    ["fails to attach to node n1", [attachFails("quota")]],
    ["pod old has it on node n2", [old, multiAttach]],
  ])("with one namespace's rights, the event says that %s", (words, objects) => {
    expect(stuck(worldWithout(CLUSTER_WIDE, [base, app, objects]))).toMatchObject([
      { rule: "attach-failed", summary: expect.stringContaining(words) },
    ]);
  });
});

describe("a full disk", () => {
  function crashing(pod: any, terminated: object, status = {}) {
    const state = { waiting: { reason: "CrashLoopBackOff" } };
    const containerStatuses = [{ name: "main", restartCount: 9, state, lastState: { terminated }, ...status }];
    const conditions = [{ type: "Ready", status: "False", lastTransitionTime: ago(1) }];
    return withFields(pod, { status: { phase: "Running", conditions, containerStatuses } });
  }
  const [claim, pv] = bound("shop/data");
  const sized = withFields(claim, { spec: { storageClassName: "ssd" }, status: { capacity: { storage: "1Gi" } } });
  function saying(message: string, mounts: object[] = [], status = {}) {
    const containers = [{ name: "main", volumeMounts: [{ name: "volume-0", mountPath: "/data" }, ...mounts] }];
    const pod = crashing(withFields(app, { spec: { containers } }), { exitCode: 1, message }, status);
    return [liveNode("n1"), sized, pv, storageClass("ssd"), pod];
  }
  const FULL = "write /data/db/1.log: no space left on device";
  const scratch = [{ name: "tmp", mountPath: "/data/tmp" }];

  test("offers an expansion where the class allows one, and says why not elsewhere", () => {
    expect(stuck(worldOf(saying(FULL)))).toMatchObject([
      { summary: "Pod shop/app cannot start. PVC data is full.", remedies: [{ playbook: "expand-volume" }] },
    ]);
    const set = statefulSet("shop/db");
    const ofSet = JSON.parse(JSON.stringify(saying(FULL)).replaceAll('"data"', '"data-db-0"'));
    expect(stuck(worldOf([ofSet, set]))[0].nextStep).toMatch(/^Give the PVC more room\. StatefulSet shop\/db /);
    expect(stuck(worldOf([saying(FULL), { ...storageClass("ssd"), allowVolumeExpansion: false }]))).toMatchObject([
      { remedies: [], nextStep: expect.stringContaining("does not allow expansion") },
    ]);
  });

  test.each([
    [FULL, scratch, 1],
    ["/bin/sh: can't create 1.log: No space left on device", [], 1],
    ["can't create 1.log: No space left on device", scratch, 0],
    ["write /data/tmp/1: no space left on device", scratch, 0],
    ["write /database/1: no space left on device", [], 0],
    ["inotify_add_watch /data/a: no space left on device", [], 0],
    ["open /data/a: permission denied", [], 0],
  ])("%s is tied to the PVC or not (%#)", (message, mounts, findings) => {
    expect(rulesOf(saying(message, mounts))).toHaveLength(findings);
  });

  test.each([
    [0.1, []],
    [0.99, ["out-of-space"]],
  ])("with no path to go by, a volume that is read to be %d full gives %j", (share, rules) => {
    const world = worldOf(saying('pq: could not extend file "base/5/1": No space left on device'));
    const identity = { source: "lab", kind: VolumeReadings.kind, namespace: "shop", name: "data", uid: uidOf(claim) };
    const bytes = { usedBytes: share * GIB, availableBytes: (1 - share) * GIB, capacityBytes: GIB, claimBytes: GIB };
    const unknown = { createdAt: null, inodes: null, inodesUsed: null, bytesPerHour: null, inodesPerHour: null };
    world.store.put({ ...identity, ...bytes, ...unknown, at: NOW, from: "kubelet" });
    expect(stuck(world).map(({ rule }) => rule)).toEqual(rules);
  });

  test("a container that has stayed up since is recovering", () => {
    expect(rulesOf(saying(FULL, [], { state: { running: { startedAt: ago(0.1) } } }))).toEqual(["out-of-space"]);
    expect(rulesOf(saying(FULL, [], { state: { running: { startedAt: ago(2) } } }))).toEqual([]);
  });

  test("CloudNativePG's report names the instance that is full, and its WAL's PVC", () => {
    const database = (phase: string, ...exitCodes: number[]) => {
      const objects = postgresOn(["n1", "n2"], { status: { phase } });
      const pods = exitCodes.map((exitCode, i) => crashing(named(objects, "Pod", `pg-${i + 1}`), { exitCode }));
      return summariesOf([liveNode("n1"), liveNode("n2"), objects, pods]);
    };
    const full = (name: string) => [`Pod db/${name} cannot start. PVC ${name}-wal is full.`];
    expect(database("Not enough disk space", 1, 4)).toEqual(full("pg-2"));
    expect(database("Not enough disk space", 1)).toEqual(full("pg-1"));
    expect(database("Waiting for the instances to become active", 1)).toEqual([]);
  });

  test("an image that CDI cannot fit needs a new DataVolume", () => {
    const annotations = {
      "cdi.kubevirt.io/storage.condition.running.message": "DataVolume too small to contain image",
    };
    expect(stuck(worldOf([saying("failed"), withFields(sized, { metadata: { annotations } })]))).toMatchObject([
      { rule: "out-of-space", remedies: [], nextStep: expect.stringContaining("DataVolume") },
    ]);
  });
});

describe("errors as drivers word them", () => {
  const mounting = (source: string, output: string) =>
    `rpc error: code = Internal desc = mount failed: exit status 32\nMounting command: mount\nMounting arguments: -t any -o hard ${source} /var/lib/kubelet/a\nOutput: ${output}`;

  test.each([
    ['HTTPStatusCode: 403, RawError: {"error":{"code":"AuthorizationFailed"}}', "attach-failed"],
    ["HTTPStatusCode: 429, RawError: too many requests", "attach-failed"],
    ["HTTPStatusCode: 0, RawError: context deadline exceeded", "attach-failed"],
    ['HTTPStatusCode: 404, RawError: {"error":{"code":"ResourceNotFound"}}', "stale-handle"],
  ])("NotFound over %s is %s", (error, rule) => {
    const message = `AttachVolume.Attach failed for volume "pv-data" : rpc error: code = NotFound desc = Volume not found, failed with error: ${error}`;
    expect(rulesOf([base, app, warning(app, message, { reason: "FailedAttachVolume" })])).toEqual([rule]);
  });

  test("a retry that finds the last try still going does not hide its error", () => {
    const busy = warning(app, failing("rpc error: code = Aborted desc = an operation with this id already exists"));
    expect(rulesOf([base, app, busy])).toEqual(["mount-timeout"]);
    expect(rulesOf([base, app, busy, warning(app, BROKEN, { minutes: 2 })])).toEqual(["mount-failed"]);
  });

  test.each([
    ["nas-1:/a", "nas-1:/b", 1],
    ["nas-1:/a", "nas-2:/a", 2],
    ["//files-1/a", "//files-2/a", 2],
  ])("%s and %s, both out of reach, are %d findings", (first, second, findings) => {
    const other = waiting("shop/other", "n1", ["more"]);
    const [one, two] = [first, second].map((source) => mounting(source, "mount.nfs: Connection timed out"));
    const said = [warning(app, failing(one)), warning(other, failing(two, "pv-more"))];
    expect(rulesOf([base, bound("shop/more"), app, other, said])).toHaveLength(findings);
  });

  test.each(['Failed to resolve "fs-1.example.test" - check the id', "mount error(112): Host is down"])(
    "%s is a server out of reach",
    (output) => {
      const [summary] = summariesOf([base, app, warning(app, failing(mounting("fs-1:/", output)))]);
      expect(summary).toContain("the file server cannot be reached");
    },
  );
});
