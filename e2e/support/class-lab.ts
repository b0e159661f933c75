import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { parseAllDocuments } from "yaml";
import { eventually, type Lab } from "@/lab";
import { attributesClass, claimOnClass, failChange, startResizer } from "@/lab/resizer";

import type { ProductClient } from "@/testing/product-client";

export const CLAIM = "PersistentVolumeClaim";

/** Classes a, b, c and `bad`, which the driver refuses. Claims named `old…` have a 1.x resizer. */
export async function setUpClasses(lab: Lab) {
  await lab.kube.apply(["a", "b", "c", "bad"].map((name, index) => attributesClass(name, { iops: `${index + 3}000` })));
  const start = async (generation: "v1" | "v2") => {
    const handles = ({ metadata }) => metadata.name.startsWith("old") === (generation === "v1");
    const resizer = await startResizer(lab.kube, { generation, handles, retryMs: 3_600_000 });
    resizer.driver.answer("bad", "InvalidArgument");
    return resizer;
  };
  return { world: { v1: await start("v1"), v2: await start("v2") } };
}

export async function claimRefusedBad(lab: Lab, key: string, current: string | null = "a") {
  await claimOnClass(lab, key, current);
  await failChange(lab.kube, key, "bad");
}

/** The claim requests and has a class that matches, and nothing is left of any other. */
export async function expectSettledOn(lab: Lab, key: string, name: RegExp) {
  const { spec, status } = await lab.kube.until(CLAIM, key);
  expect(spec.volumeAttributesClassName).toMatch(name);
  expect([status?.currentVolumeAttributesClassName, status?.modifyVolumeStatus, status?.conditions]).toEqual([
    spec.volumeAttributesClassName,
    undefined,
    undefined,
  ]);
}

/** Two claims on class a, once the product would move both to b. */
export async function stageBatch(lab: Lab, product: ProductClient, namespace: string) {
  const keys = [`${namespace}/one`, `${namespace}/two`];
  await Promise.all(keys.map((key) => claimOnClass(lab, key, "a")));
  const change = {
    playbook: "change-classes",
    target: product.ref("VolumeAttributesClass", "b"),
    options: { from: "a", namespace },
  };
  await eventually("both PVCs to be seen", async () =>
    (await product.plan(change.playbook, change.target, change.options)).title.includes("2 PVCs"),
  );
  return { change, expectBothOn: (name: RegExp) => Promise.all(keys.map((key) => expectSettledOn(lab, key, name))) };
}

/** The shipped policy, set to deny. */
export function enforcedClassPolicy() {
  const [policy, binding] = parseAllDocuments(readFileSync("deploy/class-policy.yaml", "utf8")).map((each) =>
    each.toJS(),
  );
  return [policy, { ...binding, spec: { ...binding.spec, validationActions: ["Deny", "Audit"] } }];
}
