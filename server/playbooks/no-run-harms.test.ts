import fc from "fast-check";
import { expect, test } from "vitest";
import { claim, cronJob, manifest, namespace, statefulSet } from "@/lab/manifests";
import { DiskCopies } from "@/server/model/cloud";
import { KEEP_TAG } from "@/server/model/marks";
import { registry } from "@/server/registry";
import { cinderTag, diskRef, DRIVERS } from "@/testing/cloud-world";
import { asFirstReleaseStored } from "@/testing/plans";
import { rehearsal, type Rehearsal } from "@/testing/rehearsal";
import { bound, released, withFields } from "@/testing/world";
import { podOn } from "@/testing/world-parts";
import { upgraded } from "./upgrade";

const [NAME, KEY, HANDLE] = ["data-db-0", "db/data-db-0", "vol"];
const ACTOR = { source: "substrate", kind: "Actor", namespace: "team", name: "dead" };
const onDisk = { handle: HANDLE, driver: DRIVERS.openstack };
const tags = cinderTag("kube-abcde");

const claimIn = (stage: Rehearsal) => stage.all("PersistentVolumeClaim")[0];
const pvIn = (stage: Rehearsal) => stage.all("PersistentVolume")[0];

const shapes = fc.record({
  head: fc.constantFrom("claim", "claim", "claim", "released", "disk", "actor"),
  policy: fc.constantFrom("Delete", "Retain"),
  inCloud: fc.boolean(),
  handMade: fc.boolean(),
  /** Something holds it that the plan overrules, or for an actor, must detach. */
  held: fc.boolean(),
  safetyCopy: fc.boolean(),
  firstRelease: fc.boolean(),
});
type Shape = typeof shapes extends fc.Arbitrary<infer T> ? T : never;

/** Stages one volume, and gives the request to destroy it. */
function stageVolume(stage: Rehearsal, { head, policy, inCloud, handMade, held }: Shape): [string, any, object] {
  stage.put(namespace("db"));
  stage.world.machine("vm-1", { power: "off" });
  if (head === "disk" || head === "actor") {
    stage.putDisk(HANDLE, { tags: head === "disk" ? tags : {}, on: held ? "vm-1" : undefined });
    // An attached disk shows that its cluster is alive, until a person says otherwise.
    if (head === "disk" && held)
      stage.run(stage.world.plan("settle-owner", diskRef(HANDLE), { owner: "gone", note: "Torn down" }));
    if (head === "disk") return ["delete-orphan", diskRef(HANDLE), {}];
    stage.putActor("team/dead", "CRASHED", HANDLE);
    return ["recover-actor", ACTOR, { action: "delete" }];
  }
  const where = inCloud ? onDisk : { handle: HANDLE };
  const objects = head === "claim" ? bound(KEY, { policy, ...where }) : [released(KEY, where)];
  if (inCloud) stage.putDisk(HANDLE);
  for (const each of objects) stage.put(handMade ? withFields(each, { metadata: { annotations: {} } }) : each);
  if (held) stage.put(statefulSet("db/db", { replicas: 0 }));
  return ["delete-orphan", objects[0], {}];
}

/** Each makes someone want the data, whatever the product thinks. It returns false where it cannot happen. */
const CHANGES: Record<string, (stage: Rehearsal, shape: Shape) => unknown> = {
  "a pod names the PVC": (stage) =>
    pvIn(stage) !== undefined && stage.put(podOn("db/user", claimIn(stage) && "n1", [NAME])),
  "a pod comes and goes": (stage) => {
    if (!claimIn(stage)) return false;
    const pod = podOn("db/user", "n1", [NAME]);
    stage.put(pod);
    stage.tick();
    return stage.remove(pod);
  },
  "a CronJob names the PVC": (stage) => pvIn(stage) !== undefined && stage.put(cronJob("db/new", { claims: [NAME] })),
  "a custom resource names the PVC": (stage) =>
    pvIn(stage) !== undefined &&
    stage.put(manifest("acme.example.test/v1", "Vault", "db/new", { spec: { store: { existingClaim: NAME } } })),
  "a StatefulSet is scaled up": (stage) => pvIn(stage) !== undefined && stage.put(statefulSet("db/db")),
  "a Pending PVC takes the name": (stage) =>
    pvIn(stage) !== undefined &&
    !claimIn(stage) &&
    stage.put(withFields(claim(KEY), { metadata: { uid: "next" }, status: { phase: "Pending" } })),
  "the PV gets a keep mark": (stage) => {
    const pv = pvIn(stage);
    const annotations = { ...pv?.metadata.annotations, "unberth.io/keep": "audit" };
    return pv !== undefined && stage.put(withFields(pv, { metadata: { annotations } }));
  },
  "the disk gets a keep mark": (stage, shape) =>
    hasDisk(shape) && stage.putDisk(HANDLE, { tags: { ...tags, [KEEP_TAG]: "audit" } }),
  "another PVC gets a PV on the disk": (stage, shape) =>
    bound("db/other", hasDisk(shape) ? onDisk : { handle: HANDLE }).forEach(stage.put),
  "a machine attaches the disk": (stage, shape) => {
    stage.world.machine("vm-2");
    return hasDisk(shape) && stage.putDisk(HANDLE, { on: "vm-2" });
  },
  "an actor starts on the disk": (stage, shape) => hasDisk(shape) && stage.putActor("team/next", "RUNNING", HANDLE),
  "the actor is resumed": (stage, { head }) => head === "actor" && stage.putActor("team/dead", "RUNNING", HANDLE),
};

function hasDisk({ head, inCloud }: Shape): boolean {
  return inCloud || head === "disk" || head === "actor";
}

/** Runs the plan that overrules all that it is offered. */
function rehearse(shape: Shape, between: (stage: Rehearsal, position: number) => void) {
  const stage = rehearsal();
  const [playbook, target, asked] = stageVolume(stage, shape);
  stage.tick();
  const options = { ...asked, safetyCopy: shape.safetyCopy };
  const offered: any = stage.world.plan(playbook, target, options).choices.find(({ option }) => option === "overrule");
  const overrules = offered && { overrule: offered.values.map(({ value }) => value), overruleReason: "Not needed" };
  const plan = stage.world.plan(playbook, target, { ...options, ...overrules });
  expect(plan.blockers).toEqual([]);
  const stopped = stage.run(
    shape.firstRelease ? upgraded(asFirstReleaseStored(plan), registry) : plan,
    (position) => between(stage, position),
    (step) => expect(step.destroysData, step.title).toBe(true),
  );
  return { stopped, destroyed: stage.destroyed, steps: plan.steps.length };
}

test("whatever comes to want a volume between any two steps, its data is not destroyed", () => {
  const heeded = new Set<string>();
  const property = fc.property(shapes, fc.constantFrom(...Object.keys(CHANGES)), (shape, change) => {
    // Left alone it finishes, so the plan's own effects are not taken for changes.
    const { steps, ...undisturbed } = rehearse(shape, () => {});
    expect(undisturbed).toEqual({ stopped: null, destroyed: [HANDLE] });

    for (let cut = 0; cut < steps; cut++) {
      let wanted = false;
      const { destroyed } = rehearse(shape, (stage, position) => {
        if (position === cut && stage.destroyed.length === 0) wanted = CHANGES[change](stage, shape) !== false;
      });
      if (!wanted) continue;
      expect(destroyed, `${change} before step ${cut + 1}`).toEqual([]);
      heeded.add(change);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 150 });
  expect([...heeded].sort()).toEqual(Object.keys(CHANGES).sort());
}, 120_000);

test("a safety copy that goes between any two steps stops the run, so data is never left without one", () => {
  const heeded = new Set<string>();
  const property = fc.property(shapes, (drawn) => {
    const shape = { ...drawn, inCloud: true, safetyCopy: true, firstRelease: false };
    const { steps } = rehearse(shape, () => {});
    for (let cut = 0; cut < steps; cut++) {
      let lost = false;
      const { destroyed, stopped } = rehearse(shape, (stage, position) => {
        const [copy] = stage.world.inventory().at("cloud").list(DiskCopies);
        if (position !== cut || !copy || stage.destroyed.length > 0) return;
        stage.world.store.remove("cloud", DiskCopies, undefined, copy.name);
        lost = true;
      });
      if (!lost) continue;
      expect(destroyed, `before step ${cut + 1}`).toEqual([]);
      expect(stopped).toMatch(/safety copy of .* is gone/);
      heeded.add(shape.head);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 40 });
  expect([...heeded].sort()).toEqual(["actor", "claim", "disk", "released"]);
}, 120_000);
