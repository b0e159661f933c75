import type { Registry } from "@/server/extension-points/registry";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { AttributesClasses, type AttributesClass } from "@/server/model/kubernetes/classes";
import type { Claim } from "@/server/model/kubernetes/storage";
import type { Blocker, PlanTable } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { classNamed } from "../findings/lookup";
import { compareParameters, keysLeftBehind } from "../findings/parameters";
import { quotaShortfalls } from "../findings/quota";
import { classStateOf, namesOf } from "../findings/state";
import { cannotReturn, providerAdvice } from "./advice";

export interface Result {
  check: string;
  tone: "good" | "warning" | "danger";
  text: string;
}

export interface Preflight {
  blockers: Blocker[];
  warnings: string[];
  tables: PlanTable[];
}

function results(check: string, tone: Result["tone"], faults: readonly string[], fine: string): Result[] {
  return faults.length > 0 ? faults.map((text) => ({ check, tone, text })) : [{ check, tone: "good", text: fine }];
}

export function driverOf(claim: Claim, inventory: Inventory): string | undefined {
  return boundPv(inventory.at(claim), claim)?.spec.csi?.driver;
}

/** Why no resizer will ever change this claim's class, if that is so. */
export function whyUnchangeable(claim: Claim, inventory: Inventory): string | null {
  const name = capitalize(describeRef(claim));
  if (!inventory.at(claim).serves(AttributesClasses))
    return `${claim.source} serves neither the v1 nor the v1beta1 API for VolumeAttributesClasses.`;
  if (claim.deletedAt !== null) return `${name} is being deleted.`;
  if (claim.status.phase !== "Bound")
    return `${name} is ${claim.status.phase ?? "Pending"}, and only a Bound PVC can change its VolumeAttributesClass. Create the one that it names, or make the PVC again.`;
  return driverOf(claim, inventory)
    ? null
    : `${name} is not bound to a CSI volume, and no other kind takes a VolumeAttributesClass.`;
}

/** A quota that cannot be read does not block, because the dry run asks the API server itself. */
export function quotaResults(cluster: Scope, claims: readonly Claim[], to: string | null): Result[] {
  const { value, gaps } = cluster.inventory.probe(() => quotaShortfalls(cluster, claims, to));
  if (gaps.length > 0)
    return [
      {
        check: "Quota",
        tone: "warning",
        text: "Quotas could not be read. The dry run will show whether there is room.",
      },
    ];
  return results("Quota", "danger", value, "No quota blocks it.");
}

/** What the classes that a volume has or may have in part will leave on it. */
export function residueResults(
  left: readonly AttributesClass[],
  entered: AttributesClass,
  registry: Registry,
): Result[] {
  const keys = left.flatMap((each) => {
    const omitted = keysLeftBehind(each, entered, registry);
    return omitted.length > 0
      ? `${each.name} sets ${listOf(omitted, 8)}, and ${entered.name} does not. Whatever of that was applied stays on the disk.`
      : [];
  });
  const oneWay = left.flatMap((each) => cannotReturn(each, entered, registry));
  return [
    ...results("Keys left behind", "warning", keys, `${entered.name} leaves no key of an earlier class unset.`),
    ...results("One-way changes", "warning", oneWay, "None is known to block it."),
  ];
}

function classResults(name: string, entered: AttributesClass | undefined, driver: string | undefined): Result[] {
  if (!entered)
    return [{ check: "VolumeAttributesClass", tone: "danger", text: `There is no VolumeAttributesClass ${name}.` }];
  if (entered.driverName !== driver)
    return [
      {
        check: "VolumeAttributesClass",
        tone: "danger",
        text: `VolumeAttributesClass ${name} is for ${entered.driverName}, and the volume belongs to ${driver}.`,
      },
    ];
  const going =
    entered.deletedAt === null
      ? []
      : [`VolumeAttributesClass ${name} is being deleted. It still works, and this PVC will block that delete.`];
  return results("VolumeAttributesClass", "warning", going, `${name} exists, and is for the volume's driver.`);
}

export function parameterTable(classes: readonly AttributesClass[], registry: Registry): PlanTable[] {
  const rows = compareParameters(classes, registry).map(({ key, values }) => ({
    cells: [key, ...values.map((value) => value ?? "not set")],
  }));
  return rows.length > 0 ? [{ title: "Parameters", columns: ["Key", ...classes.map(({ name }) => name)], rows }] : [];
}

export function report(
  all: readonly Result[],
  driver: string | undefined,
  tables: PlanTable[],
  registry: Registry,
): Preflight {
  const texts = (wanted: Result["tone"]): string[] => all.flatMap(({ tone, text }) => (tone === wanted ? text : []));
  const rows = all.map(({ check, tone, text }) => ({ cells: [check, text], tone }));
  return {
    blockers: texts("danger").map((message) => ({ message })),
    warnings: [...texts("warning"), ...providerAdvice(driver, registry)],
    tables: [{ title: "Checked first", columns: ["Check", "Result"], rows }, ...tables],
  };
}

/** All that can be known before one claim requests `to`. `entered` is that class, or the original of a copy to be. */
export function preflight(
  claim: Claim,
  to: string | null,
  entered: AttributesClass | undefined,
  inventory: Inventory,
): Preflight {
  const cluster = inventory.at(claim);
  const driver = driverOf(claim, inventory);
  const left = namesOf(classStateOf(claim)).flatMap((name) =>
    name === entered?.name ? [] : (classNamed(cluster, name) ?? []),
  );
  const all: Result[] = [
    { check: "Volume", tone: "good", text: `Bound to a CSI volume of ${driver}.` },
    ...(to === null ? [] : classResults(entered?.name ?? to, entered, driver)),
    ...quotaResults(cluster, [claim], to),
    ...(entered ? residueResults(left, entered, inventory.registry) : []),
  ];
  return report(
    all,
    driver,
    parameterTable(entered ? [...left, entered] : left, inventory.registry),
    inventory.registry,
  );
}
