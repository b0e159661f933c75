import type { Disk } from "@/server/model/cloud";
import type { Kind } from "@/server/model/fact";
import { valueAt } from "@/server/model/json";
import { CronJobs, templatedKinds } from "@/server/model/kubernetes/workloads";
import type { OwnerSettings } from "@/server/model/owner";
import { NONE } from "@/server/model/page";
import type { Inventory } from "./inventory";
import { providerOf } from "./providers";

const POD_TEMPLATE = ["spec", "template", "metadata"];
const JOB_TEMPLATES = [
  ["spec", "jobTemplate", "metadata"],
  ["spec", "jobTemplate", ...POD_TEMPLATE],
];

/** A filter spells "no owner" as a dash, so that is nobody's name. */
function nameIn(value: unknown): string | undefined {
  const name = typeof value === "string" ? value.trim() : "";
  return name === "" || name === NONE ? undefined : name;
}

/** The owner that an object's label names, or else its annotation. */
export function ownerMarkedOn(metadata: unknown, { settings: { owners } }: Inventory): string | undefined {
  const read = (map: string, key: string | null): string | undefined =>
    key === null ? undefined : nameIn(valueAt(metadata, [map, key]));
  return read("labels", owners.label) ?? read("annotations", owners.annotation);
}

/** The owner that a workload gives its pods, whether or not it has any now. */
export function ownerInTemplateOf(workload: object, inventory: Inventory): string | undefined {
  return [...JOB_TEMPLATES, POD_TEMPLATE]
    .map((path) => ownerMarkedOn(valueAt(workload, path), inventory))
    .find(Boolean);
}

/** What `ownerInTemplateOf` needs of each kind. It is kept only where owners are read from it. */
export function templateKindsFor({ label, annotation }: OwnerSettings): Kind[] {
  const maps = [...(label ? ["labels"] : []), ...(annotation ? ["annotations"] : [])];
  if (maps.length === 0) return [];
  return templatedKinds.map((kind) => ({
    ...kind,
    keep: (kind.id === CronJobs.id ? JOB_TEMPLATES : [POD_TEMPLATE]).flatMap((path) =>
      maps.map((map) => [...path, map].join(".")),
    ),
  }));
}

const TEMPLATE_MARKS = /emplate\.metadata\.(labels|annotations)$/;
const decisive = new WeakMap<Kind, Kind>();

/** A kind without what `templateKindsFor` added. A flaw in those fields must cast no doubt on a verdict. */
export function withoutTemplateMarks(kind: Kind): Kind {
  if (!templatedKinds.some(({ id }) => id === kind.id)) return kind;
  const known = decisive.get(kind) ?? { ...kind, keep: kind.keep?.filter((path) => !TEMPLATE_MARKS.test(path)) };
  decisive.set(kind, known);
  return known;
}

/**
 * The owner that a disk's tag names. Some clouds take only lower case or few signs, and people write "Team" for "team".
 * `former` is whose it was, in case the tag is only that name respelt.
 */
export function ownerTaggedOn(disk: Disk, inventory: Inventory, former?: string): string | undefined {
  const { tag, names = [] } = inventory.settings.owners;
  if (tag === null || !disk.tags) return undefined;
  const rules = providerOf(disk.provider, inventory.registry)?.marks;
  const spellings = [tag, rules?.legalKey(tag) ?? tag];
  const inAnyCase = Object.keys(disk.tags)
    .filter((key) => spellings.some((spelling) => spelling.toLowerCase() === key.toLowerCase()))
    .sort();
  const value = [...spellings, ...inAnyCase].map((key) => nameIn(valueAt(disk.tags, [key]))).find(Boolean);
  if (value === undefined || names.includes(value)) return value;
  const isRespelt = (name: string): boolean => rules?.legalValue(name) === value;
  if (former !== undefined && isRespelt(former)) return former;
  const [meant, other] = names.filter(isRespelt);
  return other === undefined ? (meant ?? value) : value;
}
