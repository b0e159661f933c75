import type { Registry } from "@/server/extension-points/registry";
import { diskDriverOf } from "@/server/inventory/providers";
import type { AttributesClass } from "@/server/model/kubernetes/classes";

/** Providers change their limits, so this is advice with a date and never a blocker. */
export function providerAdvice(driver: string | undefined, registry: Registry): string[] {
  const limits = diskDriverOf(driver, registry)?.modify?.limits;
  return limits ? [`As of ${limits.asOf}: ${limits.text}`] : [];
}

/** Why a volume that has had `left` may be unable to take on `entered`. */
export function cannotReturn(
  left: AttributesClass,
  entered: AttributesClass | undefined,
  registry: Registry,
): string[] {
  return diskDriverOf(left.driverName, registry)?.modify?.cannotReturn?.(left, entered) ?? [];
}

/** Why a move to `entered` cannot be undone once it has succeeded. */
export function pointOfNoReturn(
  current: string | null,
  had: AttributesClass | undefined,
  entered: AttributesClass | undefined,
  registry: Registry,
): string | null {
  if (!entered || current === entered.name) return null;
  const oneWay = diskDriverOf(entered.driverName, registry)?.modify?.pointOfNoReturn?.(had, entered);
  if (oneWay) return oneWay;
  return current === null
    ? "A volume that has had a VolumeAttributesClass cannot go back to none, only on to another."
    : null;
}
