import { expect, test } from "vitest";
import { batchOf, sharedPlaybooks, titleForMany } from "./batch";

const target = (name: string) => ({ source: "lab", kind: "PersistentVolume", name, uid: `uid-${name}` });
const finding = (name: string, ...playbooks: string[]) => ({
  id: name,
  bytes: 1,
  remedies: playbooks.map((playbook) => ({ playbook, target: target(name), title: `Do ${playbook}` })),
});

const [a, b, stuck] = [
  finding("a", "quarantine", "delete-orphan"),
  finding("b", "quarantine", "delete-orphan"),
  finding("c", "unblock-delete"),
];

test("a batch takes each finding's first remedy, and is aimed at the first", () => {
  expect(batchOf([a, stuck], "")).toEqual({
    playbook: "batch",
    target: target("a"),
    options: {
      items: [
        { playbook: "quarantine", target: target("a") },
        { playbook: "unblock-delete", target: target("c") },
      ],
    },
  });
});

test("only a playbook that all offer can be chosen for all", () => {
  expect(sharedPlaybooks([a, b]).map(({ value }) => value)).toEqual(["quarantine", "delete-orphan"]);
  expect(sharedPlaybooks([a, stuck])).toEqual([]);
  expect(batchOf([a, b], "delete-orphan")?.options).toMatchObject({
    items: [{ playbook: "delete-orphan" }, { playbook: "delete-orphan" }],
  });
});

test("findings with one remedy in common make one plain plan", () => {
  expect(batchOf([a, { ...a, id: "twin" }], "")).toEqual({ playbook: "quarantine", target: target("a") });
  expect(batchOf([], "")).toBeUndefined();
});

test("a group's button counts only what its plan will take", () => {
  expect(titleForMany("Quarantine", 3, 3)).toBe("Quarantine all 3");
  expect(titleForMany("Quarantine", 2, 3)).toBe("Quarantine 2 of 3");
  expect(titleForMany("Delete", 2003, 2003)).toBe("Delete 2,000 of 2,003");
  expect(titleForMany("Unblock the delete", 4, 4)).toBe("Plan for all 4");
});
