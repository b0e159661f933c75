import { claim, manifest, namespace, pv, type Lab } from "@/lab";
import { storedFormOf, type Fill, type StoredForm } from "./stored-form";

const DRIVER = "ebs.csi.aws.com";
const NAMESPACES = 100;
/** Stand for a namespace's, a node's and an object's number in the samples. */
const [TEAM, NODE, N] = ["xteamx", "xnodex", "xnumberx"];
const CLAIM_UID = "xclaimx";
const MARKS = /x(team|node|number|slot|uid|claim|handle)x/g;

type Sample = { json: string; stored: StoredForm };

export const LISTS = {
  persistentvolumes: "/api/v1/persistentvolumes",
  persistentvolumeclaims: "/api/v1/persistentvolumeclaims",
  pods: "/api/v1/pods",
  volumeattachments: "/apis/storage.k8s.io/v1/volumeattachments",
  nodes: "/api/v1/nodes",
};

export const isReleased = (volume: number) => volume % 50 === 0;
export const teamOf = (volume: number) => `team-${volume % NAMESPACES}`;

function samplePod(suffix: string, volumes: object[]) {
  const name = `app-${N}-${suffix}`;
  const containers = ["app", "sidecar"].map((container) => ({
    name: container,
    image: `example.test/${container}:1.2.3`,
    env: Array.from({ length: 8 }, (_, k) => ({ name: `SETTING_${k}`, value: `value-${k}-${name}` })),
    resources: { requests: { cpu: "100m", memory: "128Mi" } },
  }));
  const spec = { nodeName: `node-${NODE}`, containers, volumes };
  return manifest("v1", "Pod", `team-${TEAM}/${name}`, { spec }, { labels: { app: name, tier: "backend" } });
}

/** One object of each sort as the API server stores it, defaults and managed fields included. */
export async function takeSamples(lab: Lab) {
  const { kube } = lab;
  async function sample(object, status?: object): Promise<Sample> {
    const { name, namespace } = (await kube.create(object)).metadata;
    const key = namespace ? `${namespace}/${name}` : name;
    const { metadata, ...rest } = status
      ? await kube.status(object.kind, key, status)
      : await kube.get(object.kind, key);
    const root = object.apiVersion === "v1" ? "/api/v1" : `/apis/${object.apiVersion}`;
    const path = `${root}${namespace ? `/namespaces/${namespace}` : ""}/${object.kind.toLowerCase()}s/${name}`;
    const stored = await storedFormOf(lab, path, new RegExp(`${MARKS.source}|${metadata.uid}`));
    if (object.kind !== "Namespace") {
      await kube.patch(object.kind, key, { metadata: { finalizers: null } });
      await kube.remove(object.kind, key, { force: true });
    }
    const { apiVersion, kind, ...body } = rest;
    const json = JSON.stringify({
      kind,
      apiVersion,
      metadata: { ...metadata, uid: "xuidx", resourceVersion: undefined },
      ...body,
    });
    return { json, stored: (fill) => stored((text) => fill(text.replace(metadata.uid, "xuidx"))) };
  }
  const shape = { size: "10Gi", storageClass: "gp3" };
  const claimKey = `team-${TEAM}/data-${N}`;
  const volume = pv(`pv-${N}`, {
    ...shape,
    driver: DRIVER,
    handle: "vol-xhandlex",
    claim: claimKey,
    claimUid: CLAIM_UID,
  });
  const attaching = { attacher: DRIVER, nodeName: `node-${NODE}`, source: { persistentVolumeName: `pv-${N}` } };
  const conditions = [{ type: "Ready", status: "True" }];
  const mount = { name: "data", persistentVolumeClaim: { claimName: `data-${N}` } };
  return {
    namespace: await sample(namespace(`team-${TEAM}`, { labels: { team: `owner-${TEAM}` } })),
    node: await sample(manifest("v1", "Node", `node-${NODE}`), { conditions }),
    claim: await sample(claim(claimKey, { ...shape, volumeName: `pv-${N}` }), {
      phase: "Bound",
      capacity: { storage: "10Gi" },
    }),
    bound: await sample(volume, { phase: "Bound" }),
    released: await sample(volume, { phase: "Released" }),
    attachment: await sample(manifest("storage.k8s.io/v1", "VolumeAttachment", `csi-${N}`, { spec: attaching }), {
      attached: true,
    }),
    mounting: await sample(samplePod("xslotx", [mount]), { phase: "Running", conditions }),
    bare: await sample(samplePod("xslotx", []), { phase: "Running", conditions }),
  };
}

export type Samples = Awaited<ReturnType<typeof takeSamples>>;
export type Member = { resource: keyof typeof LISTS | "namespaces"; key: string; sample: Sample; fill: Fill };

/**
 * A tenth as many nodes as volumes, and three times as many pods. Every 50th volume is Released, with no claim.
 * Clusters have the same names in them, and UIDs and disks of their own.
 */
export function* fleetOf(samples: Samples, volumes: number, cluster = 0): Generator<Member> {
  const nodes = Math.ceil(volumes / 10);
  const uid = (sort: number, n: number) =>
    `0000000${sort}-${String(cluster).padStart(4, "0")}-4000-8000-${String(n).padStart(12, "0")}`;
  function stamp(sample: Sample, sort: number, n: number, slot = 0) {
    const values = {
      team: n % NAMESPACES,
      node: n % nodes,
      number: n,
      slot,
      uid: uid(sort, n),
      claim: uid(0, n),
      handle: (cluster * volumes + n).toString(16).padStart(17, "0"),
    };
    return { sample, fill: (text: string) => text.replace(MARKS, (_, mark) => values[mark]) };
  }
  for (let n = 0; n < NAMESPACES; n++)
    yield { resource: "namespaces", key: teamOf(n), ...stamp(samples.namespace, 1, n) };
  for (let n = 0; n < nodes; n++) yield { resource: "nodes", key: `node-${n}`, ...stamp(samples.node, 2, n) };
  for (let n = 0; n < volumes; n++) {
    const used = !isReleased(n);
    yield { resource: "persistentvolumes", key: `pv-${n}`, ...stamp(used ? samples.bound : samples.released, 3, n) };
    if (used)
      yield { resource: "persistentvolumeclaims", key: `${teamOf(n)}/data-${n}`, ...stamp(samples.claim, 0, n) };
    if (used) yield { resource: "volumeattachments", key: `csi-${n}`, ...stamp(samples.attachment, 4, n) };
    for (const slot of [0, 1, 2]) {
      const sample = used && slot === 0 ? samples.mounting : samples.bare;
      yield { resource: "pods", key: `${teamOf(n)}/app-${n}-${slot}`, ...stamp(sample, 5 + slot, n, slot) };
    }
  }
}

/** Straight into etcd, which takes seconds where the API server takes many minutes. */
export async function loadFleet(lab: Lab, samples: Samples, volumes: number) {
  function* entries(): Generator<[string, Buffer]> {
    for (const { resource, key, sample, fill } of fleetOf(samples, volumes))
      yield [`/registry/${resource === "nodes" ? "minions" : resource}/${key}`, sample.stored(fill)];
  }
  await lab.stopApiServer();
  await lab.etcd.putAll(entries());
  await lab.startApiServer();
}
