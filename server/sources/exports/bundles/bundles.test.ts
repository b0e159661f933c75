import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { bound, listOf, object, read, sample, tarGzOf, user } from "@/testing/exports";

const HIDDEN = "***HIDDEN***";
const SEARCH = "CustomResourceSearch";
const [usedClaim, usedPv] = bound("a/used");
const [idleClaim, idlePv] = bound("b/idle");
const released = object("PersistentVolume", "pv-left", {
  spec: {
    claimRef: { namespace: "gone", name: "old", uid: "old" },
    csi: { driver: "d", volumeHandle: "left" },
    persistentVolumeReclaimPolicy: "Retain",
  },
  status: { phase: "Released", lastPhaseTransitionTime: "2026-02-01T00:00:00Z" },
});

const apiVersionOf = (kind: string) =>
  /Set$|Deployment/.test(kind)
    ? "apps/v1"
    : kind.endsWith("Job")
      ? "batch/v1"
      : /^(Storage|Volume)/.test(kind)
        ? "storage.k8s.io/v1"
        : "v1";
const bare = (item: object) => ({ ...item, kind: undefined, apiVersion: undefined });
const typed = (kind: string, items: object[] | null = null) => ({
  kind: `${kind}List`,
  apiVersion: apiVersionOf(kind),
  metadata: { resourceVersion: "7" },
  items,
});

/** The lists of one namespace, in the order and under the names that kubectl gives them. */
const dumped = (pods: object[], events: object[] = []) => ({
  events: typed("Event", events),
  "replication-controllers": typed("ReplicationController", []),
  services: typed("Service", []),
  daemonsets: typed("DaemonSet", []),
  deployments: typed("Deployment", []),
  replicasets: typed("ReplicaSet", []),
  pods: typed("Pod", pods.map(bare)),
});

describe("a support bundle", () => {
  const FOLDERS = {
    pods: "Pod",
    pvcs: "PersistentVolumeClaim",
    statefulsets: "StatefulSet",
    deployments: "Deployment",
    replicasets: "ReplicaSet",
    daemonsets: "DaemonSet",
    jobs: "Job",
    cronjobs: "CronJob",
    events: "Event",
    "resource-quota": "ResourceQuota",
  };
  const definition = {
    metadata: { name: "things.example.test" },
    spec: { group: "example.test", names: { kind: "Thing" } },
  };
  const thing = (key: string, claimName: string) => ({
    ...object("Thing", key, { spec: { volumes: [{ persistentVolumeClaim: { claimName } }], password: HIDDEN } }),
    apiVersion: "example.test/v1",
  });
  const RESOURCES = {
    ...Object.fromEntries(
      Object.entries(FOLDERS).flatMap(([folder, kind]) =>
        ["a", "b"].map((ns) => [`${folder}/${ns}.json`, typed(kind)]),
      ),
    ),
    "namespaces.json": typed("Namespace", [object("Namespace", "a"), object("Namespace", "b")]),
    "nodes.json": typed("Node", [object("Node", "n", { spec: {} })]),
    "pvs.json": typed("PersistentVolume", [usedPv, idlePv, released]),
    "pvcs/a.json": typed("PersistentVolumeClaim", [usedClaim]),
    "pvcs/b.json": typed("PersistentVolumeClaim", [idleClaim]),
    "pods/a.json": typed("Pod", [user("a/used")]),
    "pods/logs/a/used-user/app.log": JSON.stringify(user("b/idle")),
    "storage-classes.json": typed("StorageClass"),
    "volumeattachments.json": typed("VolumeAttachment"),
    "configmaps/a.json": typed("ConfigMap"),
    "custom-resource-definitions.json": { metadata: {}, items: [definition] },
    "custom-resources/things.example.test/a.json": [thing("a/thing", "used")],
    "resources.json": [
      { groupVersion: "v1", resources: [{ name: "replicationcontrollers", kind: "ReplicationController" }] },
      { groupVersion: "storage.k8s.io/v1", resources: [{ name: "csidrivers", kind: "CSIDriver" }] },
      { groupVersion: "example.test/v1", resources: [{ name: "things", kind: "Thing" }] },
    ],
  };

  /** An undefined file is left out. */
  function bundle(changes: Record<string, unknown> = {}, others: Record<string, unknown> = {}) {
    const resources = Object.entries({ ...RESOURCES, ...changes }).filter(([, content]) => content !== undefined);
    return tarGzOf({
      "sb/version.yaml": "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n",
      "sb/analysis.json": "[]",
      "sb/dns/debug.json": '{"cut": ',
      ...Object.fromEntries(resources.map(([path, content]) => [`sb/cluster-resources/${path}`, content])),
      ...others,
    });
  }

  /** What a bundle never holds, so that only the change under test can leave a claim in doubt. */
  const controllers = listOf(["a/rc", "b/rc"].map((key) => object("ReplicationController", key, { spec: {} })));
  const whole = async (...args: Parameters<typeof bundle>) => read(await bundle(...args), controllers);

  test("is read, with what it skipped", async () => {
    const { kind, orphans, skipped } = await whole();
    expect(orphans.sort()).toEqual(["idle", "pv-left"]);
    expect([kind("Pod"), kind("Job.batch")]).toMatchObject([
      { state: "complete", count: 1 },
      { state: "complete", count: 0 },
    ]);
    expect(Object.keys(skipped).sort()).toEqual(
      [
        "analysis.json",
        "cluster-resources/configmaps/a.json",
        "cluster-resources/pods/logs/a/used-user/app.log",
        "dns/debug.json",
        "version.yaml",
      ].map((path) => `file-0/sb/${path}`),
    );
  });

  test("a kind that it does not collect is unread, even with --complete", async () => {
    const { kind, orphans, unknown, warnings } = await read(await bundle());
    expect(kind("ReplicationController")).toMatchObject({
      state: "not-exported",
      fix: expect.not.stringContaining("--complete"),
    });
    expect([orphans, unknown]).toEqual([["pv-left"], ["idle"]]);
    expect(warnings).toEqual([expect.stringMatching(/not taken as complete.*support bundle/)]);
  });

  test("a kind that the cluster does not serve is empty", async () => {
    expect((await whole()).kind("VirtualMachine.kubevirt.io")).toMatchObject({ state: "complete", served: false });
    const blind = await whole({ "resources.json": undefined, "custom-resource-definitions.json": undefined });
    expect(blind.kind("VirtualMachine.kubevirt.io").state).toBe("not-exported");
  });

  test.each([
    ["lists and items with no kind", (list) => ({ metadata: {}, items: list.items?.map(bare) ?? null })],
    ["bare arrays", (list) => list.items?.map(bare) ?? []],
  ])("from an older collector, with %s, reads the same", async (_, older) => {
    const lists = Object.entries(RESOURCES).filter(([path, list]) => list.kind && path !== "namespaces.json");
    const { counts, orphans } = await whole({
      ...Object.fromEntries(lists.map(([path, list]) => [path, older(list)])),
      "custom-resources/things.example.test/a.json": undefined,
      "custom-resources/things.example.test/a.yaml": stringify([thing("a/thing", "used")]),
    });
    expect([counts, orphans.sort()]).toEqual([(await whole()).counts, ["idle", "pv-left"]]);
  });

  const refused = 'pods is forbidden: User "u" cannot list resource "pods"';
  const hiddenPod = typed("Pod", [
    { ...user("b/idle"), spec: { volumes: [{ persistentVolumeClaim: { claimName: HIDDEN } }] } },
  ]);
  test.each([
    ["is missing", { "pods/b.json": undefined }, "no list of them in b"],
    ["failed", { "pods/b.json": undefined, "pods-errors.json": { b: refused } }, refused],
    ["failed, though it has a file", { "pods-errors.json": { b: refused } }, refused],
    ["is empty", { "pods/b.json": "" }, "pods/b.json"],
    ["was broken by redaction", { "pods/b.json": `{"items": [{"a": ${HIDDEN}}]}` }, "pods/b.json, line 1"],
    ["is not a list", { "pods/b.json": { error: "timeout" } }, "pods/b.json"],
    ["is of another kind", { "pods/b.json": typed("Service") }, "pods/b.json"],
    ["has an item that is no object", { "pods/b.json": typed("Pod", [{}]) }, "pods/b.json"],
    ["has a redacted PVC", { "pods/b.json": hiddenPod }, "redacted"],
  ])("a namespace whose list of pods %s is unread, and no other", async (_, changes, reason) => {
    const { gap, orphans, unknown } = await whole(changes);
    expect([gap("Pod", "a"), gap("Pod", "b")?.reason]).toEqual([null, expect.stringContaining(reason)]);
    expect([orphans.includes("idle"), unknown.includes("idle")]).toEqual([false, true]);
  });

  test.each([
    ["a whole kind is missing", { "statefulsets/a.json": undefined, "statefulsets/b.json": undefined }],
    ["an error names no namespace", { "cronjobs-errors.json": { "": "discovery failed" } }],
    ["a file of errors is damaged", { "pods-errors.json": '{"b": ' }],
    ["a custom resource holds it", { "custom-resources/things.example.test/b.json": [thing("b/t", "idle")] }],
    [
      "a custom resource names a redacted PVC",
      { "custom-resources/things.example.test/b.json": [thing("b/t", HIDDEN)] },
    ],
    ["a custom resource's file is damaged", { "custom-resources/things.example.test/b.json": "[{" }],
    ["a custom kind failed", { "custom-resources/custom-resources-errors.json": { "things.example.test": "no" } }],
    ["the custom kinds failed", { "custom-resources/custom-resources-errors.json": { crdList: "no" } }],
    ["no custom resource was collected", { "custom-resources/things.example.test/a.json": undefined }],
    ["the definitions are missing", { "custom-resource-definitions.json": undefined }],
    [
      "the cluster has DeploymentConfigs",
      {
        "resources.json": [
          ...RESOURCES["resources.json"],
          {
            groupVersion: "apps.openshift.io/v1",
            resources: [{ name: "deploymentconfigs", kind: "DeploymentConfig" }],
          },
        ],
      },
    ],
  ])("an unused claim is no orphan when %s", async (_, changes) => {
    expect((await whole(changes)).orphans).not.toContain("idle");
  });

  test("one of some namespaces says nothing of the others", async () => {
    const others = Object.keys(RESOURCES).filter((path) => path.endsWith("/b.json"));
    for (const namespaces of [[bare(object("Namespace", "a"))], object("Namespace", "a")]) {
      const changes = { ...Object.fromEntries(others.map((path) => [path, undefined])), "namespaces.json": namespaces };
      const { gap, kind, orphans } = await whole(changes);
      expect([gap("Pod", "a"), gap(SEARCH, "a"), kind("Namespace").state, orphans]).toEqual([
        null,
        null,
        "partial",
        [],
      ]);
      for (const id of ["Pod", "PersistentVolumeClaim", SEARCH]) expect(gap(id, "b"), id).not.toBeNull();
    }
  });

  test.each([
    ["failed to list", { "pvs.json": "", "pvs-errors.json": ["persistentvolumes is forbidden"] }, "forbidden"],
    ["are missing", { "pvs.json": undefined }, "not-exported"],
    [
      "have a redacted handle",
      { "pvs.json": typed("PersistentVolume", [{ ...usedPv, spec: { csi: { driver: "d", volumeHandle: HIDDEN } } }]) },
      "partial",
    ],
  ])("PVs that %s are unread", async (_, changes, state) => {
    const { kind, counts } = await whole(changes, { "sb/disks.json": sample("aws.json") });
    expect([kind("PersistentVolume").state, counts.aws]).toEqual([state, 2]);
  });

  test("redaction of what no verdict reads does no harm", async () => {
    const pod = user("a/used");
    pod.metadata.annotations = { "cni.example.test/ip": HIDDEN };
    pod.spec.containers = [{ name: "app", env: [{ name: "PASSWORD", value: HIDDEN }] }];
    expect((await whole({ "pods/a.json": typed("Pod", [pod]) })).kind("Pod")).toMatchObject({
      state: "complete",
      count: 1,
    });
  });

  test("another collector's pods do not stand in for the list", async () => {
    const { gap } = await whole({ "pods/b.json": undefined }, { "sb/run/pods.json": typed("Pod", [user("b/other")]) });
    expect(gap("Pod", "b")).not.toBeNull();
  });
});

describe("kubectl cluster-info dump", () => {
  const nodes = typed("Node", [bare(object("Node", "n", { spec: {} }))]);
  const event = bare(object("Event", "quiet/e", { type: "Normal" }));
  const namespaces = { a: dumped([user("a/used")]), quiet: dumped([], [event]), c: dumped([user("c/x")]) };
  const marker = (word: string) => `==== ${word} logs for container app of pod a/used-user ====\n`;
  const logs = `${marker("START")}{"cut": [\n${JSON.stringify(user("b/idle"))}\nError from server: pods\n\0no line end${marker("END")}`;
  const volumes = listOf(usedClaim, usedPv, idleClaim, idlePv);

  const WRITERS = {
    json: (list: object) => `${JSON.stringify(list, null, 4)}\n`,
    yaml: (list: object) => `${stringify(list, { sortMapEntries: true })}---\n`,
  };
  const toStdout = (write) =>
    [
      write(nodes),
      ...Object.entries(namespaces).flatMap(([name, lists]) => [
        ...Object.values(lists).map(write),
        name === "a" ? logs : "",
      ]),
    ].join("");
  const filesOf = (write, extension) => ({
    [`dump/nodes.${extension}`]: write(nodes),
    "dump/a/used-user/logs.txt": logs,
    ...Object.fromEntries(
      Object.entries(namespaces).flatMap(([name, lists]) =>
        Object.entries(lists).map(([file, list]) => [`dump/${name}/${file}.${extension}`, write(list)]),
      ),
    ),
  });

  describe.each([
    ["JSON on standard output", async () => toStdout(WRITERS.json)],
    ["YAML on standard output", async () => toStdout(WRITERS.yaml)],
    ["JSON in a folder", () => tarGzOf(filesOf(WRITERS.json, "json"))],
    ["YAML in a folder", () => tarGzOf(filesOf(WRITERS.yaml, "yaml"))],
  ])("as %s", (_, dump) => {
    test("is read without its logs", async () => {
      const { kind, skipped } = await read(await dump());
      expect([kind("Pod").count, kind("Node").state]).toEqual([2, "complete"]);
      expect(Object.values(skipped)).toEqual([expect.stringMatching(/^Logs/)]);
    });

    test("speaks only for its namespaces and kinds, even with --complete", async () => {
      const { gap, orphans, unknown } = await read(await dump(), volumes);
      expect([gap("Pod", "a"), gap("Pod", "quiet"), gap("Deployment.apps", "a")]).toEqual([null, null, null]);
      expect([gap("Pod", "b").state, gap("Pod").state]).toEqual(["partial", "partial"]);
      expect(gap("StatefulSet.apps", "a").state).toBe("not-exported");
      expect([orphans, unknown]).toEqual([[], ["idle"]]);
      expect((await read(await dump(), sample("aws.json"))).kind("PersistentVolume").state).toBe("not-exported");
    });
  });

  test("a damaged list leaves its kind unread in its namespace", async () => {
    const { gap } = await read(await tarGzOf({ ...filesOf(WRITERS.json, "json"), "dump/c/pods.json": '{"kind": ' }));
    expect([gap("Pod", "a"), gap("Pod", "c").reason]).toEqual([null, expect.stringContaining("c/pods.json")]);
  });

  test("one that stops in a pod's logs is refused", async () => {
    const text = toStdout(WRITERS.json);
    await expect(read(text.slice(0, text.indexOf("no line end")))).rejects.toThrow(/logs that start here never end/);
  });
});
