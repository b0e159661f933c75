import { describe, expect, test } from "vitest";
import { pod } from "@/lab/manifests";
import { classQuota } from "@/lab/resizer/manifests";
import { mainRemedy } from "@/server/model/finding";
import { Claims } from "@/server/model/kubernetes/storage";
import { ABC, classClaim, everyState, type ClassFields } from "@/testing/class-states";
import { ago, bound, released, withFields, worldOf } from "@/testing/world";
import { claimClassView } from "../views/claim-view";
import { assess } from "./assess";
import { ClassHistories } from "./history";
import { describeNextStep } from "./next-step";
import { SITUATIONS } from "./situation";
import { hasLeftovers } from "./state";

const user = withFields(pod("shop/app", { claims: ["data"], node: "n1" }), { status: { phase: "Running" } });
const worldWith = (fields: ClassFields, options = {}) => worldOf([ABC, classClaim("shop/data", fields), user], options);
const classFindings = (world) => world.findings().filter(({ rule }) => /^class|^expansion/.test(rule));
const rules = (world) => classFindings(world).map(({ rule }) => rule);
const infeasible = { spec: "b", current: "a", target: "b", state: "Infeasible", answer: "InvalidArgument" } as const;

describe("a class change", () => {
  test("is stuck at once when it is infeasible, with rollback recommended", () => {
    const [finding] = classFindings(worldWith({ ...infeasible, minutesAgo: 0 }));
    expect(finding).toMatchObject({ verdict: "stuck", subject: { name: "data" } });
    expect(finding.remedies[0]).toMatchObject({ playbook: "rollback-class", title: "Roll back to a" });
    expect(JSON.stringify(finding.evidence)).toContain("InvalidArgument: b failed");
  });

  test("that fails on other errors gets some minutes first", () => {
    const failing = { ...infeasible, state: "InProgress", answer: "Internal" } as const;
    expect(rules(worldWith({ ...failing, minutesAgo: 1 }))).toEqual([]);
    expect(rules(worldWith({ ...failing, minutesAgo: 6 }))).toEqual(["class-change-stuck"]);
  });

  test("that nobody picks up is timed from our first sight of the request", () => {
    const world = worldWith({ spec: "b", current: "a" });
    expect(rules(world)).toEqual([]);
    world.now += 6 * 60_000;
    expect(rules(world)).toEqual(["class-change-stuck"]);
  });

  test("is not said to lack its class when classes are unread", () => {
    const fields = { spec: "gone", current: "a", state: "Pending" };
    expect(classFindings(worldWith(fields))[0].summary).toContain("is requested, and it does not exist");
    expect(rules(worldWith(fields, { unread: ["VolumeAttributesClass"] }))).toEqual([]);
    expect(rules(worldWith(infeasible, { unread: ["VolumeAttributesClass", "ResourceQuota"] }))).toEqual([
      "class-change-stuck",
    ]);
  });

  test.each(["v2", "unknown"] as const)("back to a class that is gone is stuck at once on %s", (generation) => {
    const fields = { ...infeasible, spec: "gone", current: "gone", state: "Pending", minutesAgo: 0 };
    expect(classFindings(worldWith({ ...fields, generation }))).toMatchObject([
      { rule: "class-change-stuck", summary: expect.stringContaining("is requested, and it does not exist") },
    ]);
    const [{ remedies, nextStep }] = classFindings(worldWith({ ...fields, generation }));
    expect(remedies.map(({ options }) => options?.to)).not.toContain("gone");
    if (generation === "v2") expect(nextStep).toMatch(/^Create gone, and then restart the resizer/);
  });

  test("back to a class that is gone only leaves its status on 1.x, which never looks for the class", () => {
    const fields = { ...infeasible, spec: "gone", current: "gone", state: "Pending", generation: "v1" } as const;
    expect(rules(worldWith(fields))).toEqual(["class-leftovers"]);
  });

  test.each<ClassFields>([{ spec: "b", target: "b" }, { target: "b" }, { spec: "a", current: "a", target: "a" }])(
    "with no legal way out offers an override, as the claim's page does: %j",
    (fields) => {
      const world = worldWith({ ...fields, state: "InProgress", answer: "Internal" });
      const titles = classFindings(world)[0].remedies.map(({ title }) => title);
      const { moves } = claimClassView(world.volume("data").volume.claim!, world.inventory());
      expect(titles).toEqual(moves.map(({ title }) => title));
      expect(moves.at(-1)).toMatchObject({ playbook: "change-class", help: expect.stringContaining("override") });
    },
  );

  test("that is pinned in its rollback says what to do, and leads with following it", () => {
    const fields = { ...infeasible, spec: "a", state: "InProgress", answer: "Unavailable" } as const;
    const [{ summary, nextStep, remedies }] = classFindings(worldWith(fields));
    expect(summary).toContain("Unavailable: b failed");
    expect(nextStep).toMatch(
      /^Fix the cause of the driver's error.* b is applied.* a is restored.* nothing more to press/,
    );
    expect(remedies.map(({ title, caution }) => [title, caution])).toEqual([
      ["Follow the rollback to a", undefined],
      ["Request b again", "It gives up the rollback to a."],
      ["Change to another VolumeAttributesClass", undefined],
    ]);
  });

  test("that is pinned stays a finding when its rollback is requested", () => {
    const pinned = { ...infeasible, state: "InProgress", answer: "Unavailable" } as const;
    const world = worldWith(pinned);
    const [{ since }] = classFindings(world);
    for (const object of classClaim("shop/data", { ...pinned, spec: "a" })) world.put(object);
    expect(classFindings(world)).toMatchObject([{ since, summary: expect.stringContaining("a is requested again") }]);
  });

  test("has a next step in every state, and no main button that gives up a rollback", () => {
    const world = worldWith({});
    const unknown = { spec: "b", current: "a", target: "b", state: "Paused" };
    const gone = [null, "a", "gone"].map((current) => ({ spec: "gone", current, state: "Pending" }));
    const rows = new Set();
    for (const fields of [...everyState(), unknown, ...gone] as ClassFields[]) {
      for (const object of classClaim("shop/data", fields)) world.put(object);
      const claim = world.inventory().at("lab").get(Claims, "data", "shop")!;
      const { diagnosis, state } = assess(claim, world.inventory());
      const { nextStep, moves } = claimClassView(claim, world.inventory());
      const [where, text] = [JSON.stringify(fields), describeNextStep(nextStep)];
      rows.add(diagnosis.situation);
      expect(text, where).toMatch(
        diagnosis.stage === "settled"
          ? /^(Nothing|Request)/
          : /^(Fix|Wait|Roll|Unset|Change|Create|Rest|Check|Read).*\.$/,
      );
      expect(text, where).not.toMatch(/undefined|null|no VolumeAttributesClass/);
      for (const [words, title] of [
        [/roll back to (\w+)/i, /^Roll back/],
        [/unset the VolumeAttributesClass/i, /^Unset/],
        [/through a copy/, /^Restore through/],
        [/clear the stale/i, /^Clear/],
      ])
        if (words.test(text))
          expect(
            moves.map((move) => move.title),
            where,
          ).toContainEqual(expect.stringMatching(title));

      const main = mainRemedy(moves);
      if (state.status && [null, state.current].includes(state.requested) && !hasLeftovers(state) && main)
        expect(main.options?.to, where).toBe(state.current);
    }
    expect(rows).toEqual(new Set(SITUATIONS));
  });

  test("that left a stale target names the quota which it holds", () => {
    const world = worldWith({ ...infeasible, spec: "a", generation: "v1" });
    world.put(classQuota("shop/fast", "b", { persistentvolumeclaims: "1" }));
    world.put(classQuota("shop/slow", "a", { persistentvolumeclaims: "1" }));
    const [finding] = classFindings(world);
    expect(finding.rule).toBe("class-leftovers");
    expect(finding.evidence.flatMap(({ ref }) => (ref?.kind === "ResourceQuota" ? ref.name : []))).toEqual(["fast"]);
  });

  test.each<ClassFields>([{ spec: "a", current: "a" }, { current: "b" }, { state: "Pending" }])(
    "is no finding in %j",
    (fields) => {
      expect(rules(worldWith(fields, { settings: { stuckAfterMs: 0 } }))).toEqual([]);
    },
  );
});

test("a Terminating class names every holder, stale targets first", () => {
  const going = withFields(ABC[1], {
    metadata: { deletionTimestamp: ago(30), finalizers: ["kubernetes.io/vac-protection"] },
  });
  const world = worldOf([
    going,
    classClaim("shop/on-it", { spec: "b", current: "b" }),
    classClaim("shop/stale", { ...infeasible, spec: "a", generation: "v1" }),
    classClaim("shop/other", { spec: "a", current: "a" }),
    withFields(released("shop/old"), { spec: { volumeAttributesClassName: "b" } }),
  ]);
  const finding = world.findings().find(({ rule }) => rule === "class-terminating")!;
  expect(finding.related.map(({ name }) => name)).toEqual(["stale", "pv-old", "on-it"]);
  expect(finding.evidence[0].text).toBe("PVC shop/stale names it as a stale target.");
});

describe("class history", () => {
  function historyAfter(...states: ClassFields[]) {
    const world = worldOf([ABC]);
    for (const fields of states) {
      for (const object of classClaim("shop/data", fields)) world.put(object);
      world.findings();
    }
    return [...world.inventory().recallAll(ClassHistories).values()].flatMap(({ tenures }) =>
      tenures.map(({ name, wanted }) => [name, wanted]),
    );
  }

  test("keeps each class that the volume has had", () => {
    expect(historyAfter({ spec: "a", current: "a" }, { spec: "b", current: "b" })).toEqual([
      ["a", true],
      ["b", true],
    ]);
  });

  test("marks a class that landed during its own rollback", () => {
    expect(historyAfter(infeasible, { spec: "a", current: "b" }, { spec: "a", current: "a" })).toEqual([
      ["a", true],
      ["b", false],
      ["a", true],
    ]);
  });

  test.each<[string, ClassFields[]]>([
    ["seen", [{ ...infeasible, spec: "c", state: "InProgress", answer: "Unavailable" }]],
    ["missed", []],
  ])("marks a class that landed on the way to a third, whose request was %s before", (_name, between) => {
    expect(historyAfter(infeasible, ...between, { spec: "c", current: "b" }, { spec: "c", current: "c" })).toEqual([
      ["a", true],
      ["b", false],
      ["c", true],
    ]);
  });

  test("writes nothing for a claim with no class", () => {
    expect(historyAfter({})).toEqual([]);
  });
});

test.each([
  ["ControllerResizeInfeasible", "1Gi", ["recover-expansion"]],
  ["ControllerResizeFailed", "1Gi", ["recover-expansion"]],
  ["NodeResizeInfeasible", "1Gi", ["recover-expansion"]],
  ["NodeResizeInfeasible", "100Gi", ["recover-expansion"]],
  ["NodeResizePending", "100Gi", undefined],
  ["ControllerResizeInProgress", "1Gi", undefined],
])("an expansion in %s with a PV of %s offers %j", (storage, disk, remedies) => {
  const [claim, pv] = bound("shop/data");
  const status = {
    capacity: { storage: "1Gi" },
    allocatedResources: { storage: "100Gi" },
    allocatedResourceStatuses: { storage },
  };
  const world = worldOf([
    withFields(claim, { spec: { resources: { requests: { storage: "100Gi" } } }, status }),
    withFields(pv, { spec: { capacity: { storage: disk } } }),
  ]);
  expect(classFindings(world)[0]?.remedies.map(({ playbook }) => playbook)).toEqual(remedies);
});
