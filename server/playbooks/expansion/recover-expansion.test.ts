import { describe, expect, test } from "vitest";
import { ago, bound, uidOf, withFields, worldOf } from "@/testing/world";

interface Sizes {
  request?: string;
  capacity?: string;
  allocated?: string | null;
  disk?: string;
  status?: string;
  condition?: string;
  message?: string;
}

const [DATA, PV] = bound("shop/data");

function objectsFor({ request = "100Gi", capacity = "10Gi", allocated = "100Gi", disk = capacity, ...rest }: Sizes) {
  const status = {
    capacity: { storage: capacity },
    allocatedResources: allocated ? { storage: allocated } : undefined,
    allocatedResourceStatuses: rest.status && { storage: rest.status },
    conditions: rest.condition
      ? [{ type: rest.condition, status: "True", message: rest.message ?? "It failed", lastTransitionTime: ago(60) }]
      : [],
  };
  return [
    withFields(DATA, { spec: { resources: { requests: { storage: request } } }, status }),
    withFields(PV, { spec: { capacity: { storage: disk } } }),
  ];
}

function outcomeOf(before: Sizes, after: Sizes) {
  const world = worldOf(objectsFor(before));
  const { done } = world.plan("recover-expansion", DATA).steps.at(-1)!;
  for (const object of objectsFor({ request: "11Gi", ...after })) world.put(object);
  return world.judge(done);
}

const failing = { status: "ControllerResizeInProgress", condition: "ControllerResizeError" };
const nodeRefused = { status: "NodeResizeInfeasible", condition: "NodeResizeError", disk: "100Gi" };
const LANDED = /^The larger size was applied first/;

test.each<[string, Sizes, string, RegExp]>([
  ["the patch alone", failing, "pending", /not yet taken up/],
  ["the lower size", { allocated: "11Gi", capacity: "11Gi" }, "met", /^Grown/],
  ["the lower size, rounded up", { allocated: "11Gi", capacity: "128Gi" }, "met", /^Grown.*128Gi/],
  ["the lower size on the disk", { allocated: "11Gi", disk: "16Gi", status: "NodeResizePending" }, "met", /has grown/],
  ["the larger size", { capacity: "100Gi" }, "failed", LANDED],
  ["the larger size on the disk", { disk: "100Gi", status: "NodeResizePending" }, "failed", LANDED],
  ["the larger size, from a resizer that allocates nothing", { allocated: null, capacity: "100Gi" }, "failed", LANDED],
])("a lowered request that ends with %s", (_name, after, state, note) => {
  expect(outcomeOf(failing, after)).toEqual({ state, note: expect.stringMatching(note) });
});

describe("a size that the node refused", () => {
  test("can be lowered whatever the PV says, with a warning", () => {
    const world = worldOf(objectsFor(nodeRefused));
    const { blockers, warnings, steps } = world.plan("recover-expansion", DATA);
    expect(blockers).toEqual([]);
    expect(warnings[0]).toContain("only if the driver expands on the node alone");
    expect(steps[1].act).toMatchObject({ edits: [{ value: "11Gi" }] });
    expect(world.judge(steps[1].preconditions).state).toBe("met");
  });

  test("must go below the size that was refused, though more is requested by now", () => {
    const world = worldOf(objectsFor({ ...nodeRefused, request: "200Gi" }));
    expect(world.plan("recover-expansion", DATA, { size: "150Gi" }).blockers).toEqual([
      { message: expect.stringContaining("not lower than the 100 GiB") },
    ]);
  });

  test.each<[string, Sizes, string, RegExp]>([
    ["the patch alone", nodeRefused, "pending", /node alone/],
    ["another try of the larger size", { disk: "100Gi", status: "NodeResizeInProgress" }, "pending", /node alone/],
    ["the resizer alone", { allocated: "11Gi", disk: "11Gi", status: "NodeResizePending" }, "pending", /node has yet/],
    ["another refusal", { ...nodeRefused, allocated: "11Gi", disk: "11Gi" }, "failed", /node refused.*11 GiB/],
    ["the lower size", { allocated: "11Gi", capacity: "11Gi" }, "met", /^Grown/],
    ["the larger size", { capacity: "100Gi" }, "failed", LANDED],
  ])("is followed to %s", (_name, after, state, note) => {
    expect(outcomeOf(nodeRefused, after)).toEqual({ state, note: expect.stringMatching(note) });
  });
});

describe.each(["NodeResizeInfeasible", "NodeResizePending", "NodeResizeInProgress"])("in status %s", (status) => {
  const findingOn = (code: string) => {
    const message = `failed to expand pvc with Expander.NodeExpand failed to expand the volume rpc error: code = ${code} desc = No`;
    const world = worldOf(objectsFor({ ...nodeRefused, status, message }));
    return world.findings().find(({ rule }) => rule === "expansion-failed");
  };

  test("the node's refusal is the same finding", () => {
    expect(findingOn("OutOfRange")).toMatchObject({
      summary: expect.stringContaining("The node refused"),
      since: Date.parse(ago(60)),
      remedies: [{ playbook: "recover-expansion" }],
    });
  });

  test("another error on the node is a finding too", () => {
    expect(findingOn("Internal")?.evidence).toContainEqual({ text: expect.stringContaining("code = Internal") });
  });
});

describe("whether the last error was final", () => {
  const blockerOf = (world) => world.plan("recover-expansion", DATA).blockers[0]?.message;

  test("is told from events", () => {
    const world = worldOf(objectsFor(failing));
    expect(blockerOf(world)).toBeUndefined();
    world.put({
      apiVersion: "v1",
      kind: "Event",
      metadata: { namespace: "shop", name: "data.1" },
      involvedObject: { uid: uidOf(DATA) },
      type: "Warning",
      reason: "VolumeResizeFailed",
      message: "rpc error: code = DeadlineExceeded desc = too slow",
      lastTimestamp: ago(1),
    });
    expect(blockerOf(world)).toContain("may still grow to it");
  });

  test("cannot be told while they are unread", () => {
    const world = worldOf(objectsFor(failing), { unread: ["Event"] });
    expect(blockerOf(world)).toContain("cannot tell whether");
    expect(blockerOf(world)).not.toContain("cannot help");
    const finding = world.findings().find(({ rule }) => rule === "expansion-failed")!;
    expect([finding.verdict, finding.remedies]).toEqual(["stuck", []]);
    expect(JSON.stringify(finding.evidence)).toContain("cannot tell whether");
  });

  test("needs no events once the size is infeasible", () => {
    const infeasible = { ...failing, status: "ControllerResizeInfeasible" };
    expect(blockerOf(worldOf(objectsFor(infeasible), { unread: ["Event"] }))).toBeUndefined();
  });
});
