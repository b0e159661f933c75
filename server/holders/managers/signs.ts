import type { Registry } from "@/server/extension-points/registry";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { Claims, PROVISIONED_BY } from "@/server/model/kubernetes/storage";
import { describeRef } from "@/server/model/ref";
import { GUEST_CLUSTER, isMereTool, knownManagersIn } from "./known";

/** Something that an object's marks say is in charge of it. */
export interface Manager {
  /** Stored in decisions. */
  id: string;
  /** For use inside a sentence. */
  name: string;
  /** A sentence that says how we know. */
  sign: string;
  /** Names that may link it to an API group. None for a manager that is known to keep its records elsewhere. */
  aliases: string[];
}

const MANAGED_BY = /^(?:(.*)[/.])?managed[-_]?by$/i;
/** In these the value names the manager. In any other domain the domain does, and the value may be anything. */
const SHARED_DOMAIN = /(^|\.)(kubernetes|k8s)\.io$|^app$/;
const NAMELESS = /^(manager|controller|operator|main|app|server)$/;

function fromTable(object: KubeObject, keys: readonly string[], registry: Registry): Manager[] {
  const marked = knownManagersIn(registry).outside.flatMap(({ id, name, mark }) => {
    const key = keys.find((each) => mark.test(each));
    return key ? { id, name, sign: `The ${describeRef(object)} has ${name}'s mark, ${key}.`, aliases: [] } : [];
  });
  if (object.kind !== Claims.kind || !GUEST_CLUSTER.claimName.test(object.name)) return marked;
  const { id, name } = GUEST_CLUSTER;
  return [
    ...marked,
    { id, name, sign: "The PVC has the name of a PV, as one made for a guest cluster has.", aliases: [] },
  ];
}

function fromLabels(object: KubeObject, marks: [string, string][], registry: Registry): Manager[] {
  return marks.flatMap(([key, value]) => {
    const [matched, domain] = MANAGED_BY.exec(key) ?? [];
    if (!matched || !value || isMereTool(value, registry)) return [];
    const name = domain && !SHARED_DOMAIN.test(domain) ? domain : value;
    const sign = `The ${describeRef(object)} is marked ${key}=${value}.`;
    return { id: name.toLowerCase(), name, sign, aliases: [name, value] };
  });
}

function fromCreator(object: KubeObject, keys: readonly string[], registry: Registry): Manager[] {
  const { createdBy: name, annotations } = object;
  if (!name || isMereTool(name, registry) || PROVISIONED_BY in annotations) return [];
  // Many operators go by "manager", and only the domain of their labels tells them apart.
  const domains = NAMELESS.test(name)
    ? keys.flatMap((key) => /^(.*)\//.exec(key)?.[1] ?? []).filter((domain) => !SHARED_DOMAIN.test(domain))
    : [];
  const sign = `The ${describeRef(object)} was created by the field manager ${name}.`;
  return [{ id: name.toLowerCase(), name, sign, aliases: [name, ...domains] }];
}

/** Who manages a claim or a PV, by the most telling kind of sign that it has. */
export function managersOf(object: KubeObject, registry: Registry): Manager[] {
  const marks = [...Object.entries(object.labels), ...Object.entries(object.annotations)];
  const keys = marks.map(([key]) => key);
  const listed = fromTable(object, keys, registry);
  if (listed.length > 0) return listed;
  const labelled = fromLabels(object, marks, registry);
  return labelled.length > 0 ? labelled : fromCreator(object, keys, registry);
}
