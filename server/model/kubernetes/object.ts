import type { V1LabelSelector, V1LabelSelectorRequirement, V1OwnerReference } from "@kubernetes/client-node";
import { defineKind, type Fact, type Kind } from "../fact";
import { valueAt, type Path } from "../json";
import type { PathOf, Pruned, Wire } from "./field-paths";

export type OwnerReference = Wire<V1OwnerReference>;
export type SelectorRequirement = Wire<V1LabelSelectorRequirement>;
export type LabelSelector = Wire<V1LabelSelector>;

/** What the conditions of every kind have in common. */
export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string | null;
  lastProbeTime?: string | null;
}

export type WrittenField =
  "accessModes" | "phase" | "request" | "capacity" | "storageClass" | "requestedClass" | "attributesClass" | "policy";

/** The field manager that wrote a field's present value, where just one owns it. */
export type Writers = Readonly<Partial<Record<WrittenField, string>>>;

/**
 * A Kubernetes object with its metadata lifted to the top, and the rest in its own shape, cut down to its kind's
 * `keep` paths. `spec` and `status` are always objects.
 */
export interface KubeObject<Spec = object, Status = object> extends Fact {
  apiVersion: string;
  resourceVersion: string;
  /** `deletionTimestamp`. For a pod this is when its grace period ends. */
  deletedAt: number | null;
  deletionGracePeriodSeconds?: number;
  generation?: number;
  labels: Readonly<Record<string, string>>;
  annotations: Readonly<Record<string, string>>;
  /** Only a claim that was read live, by name: in full, those that `annotations` has cut short or left out. */
  bulkyAnnotations?: Readonly<Record<string, string>>;
  finalizers: readonly string[];
  owners: readonly OwnerReference[];
  /** Claims and PVs only: the field manager that made it, if that is on record. */
  createdBy?: string;
  /** Claims that request more than they have: when the field manager of that request last wrote, if that is on record. */
  sizeRequestedAt?: number;
  /** Claims and PVs of a live cluster only. */
  writers?: Writers;
  spec: Spec;
  status: Status;
}

interface KubeKindOptions<Path> {
  declared?: boolean;
  kind: string;
  group?: string;
  plural: string;
  versions?: string[];
  namespaced?: boolean;
  keep?: readonly Path[];
  fieldSelector?: string;
}

/** The paths that a kind can keep of `T`. Metadata is always kept, and has none. */
export type KeepPath<T> = PathOf<Omit<T, Exclude<keyof KubeObject, "spec" | "status"> | "metadata">>;

type PartOf<T, Key> = Key extends keyof T ? NonNullable<T[Key]> : object;
/** A new object has no status yet, whatever the library says that one must hold. */
type Lifted<T> = KubeObject<PartOf<T, "spec">, Partial<PartOf<T, "status">>> & Omit<T, "spec" | "status">;

function anyKubeKind<T extends Fact>(options: KubeKindOptions<string>): Kind<T> {
  return defineKind<T>({ system: "kubernetes", versions: ["v1"], namespaced: true, keep: [], ...options });
}

/** A kind that the client library has no type for. `T` declares its facts, and each `keep` path must be in it. */
export function kubeKind<T extends KubeObject>(options: KubeKindOptions<NoInfer<KeepPath<T>>>): Kind<T> {
  return anyKubeKind(options);
}

/**
 * A kind that the client library has a type for, as in `builtInKind<V1Pod>()({ keep, ... })`. Its facts have the fields
 * in `keep` and no others. It takes two calls since TypeScript cannot be given one type argument and infer the next.
 */
export function builtInKind<Api>(): <Path extends KeepPath<Wire<Api>>>(
  options: KubeKindOptions<Path> & { keep: unknown },
) => Kind<Lifted<Pruned<Wire<Api>, Path>>> {
  return anyKubeKind;
}

export type FactOf<K extends Kind> = NonNullable<K["factType"]>;

export function isKubeObject(fact: Fact): fact is KubeObject {
  return "resourceVersion" in fact;
}

/** Reads a fact by the path that the field has on the real object. */
export function fieldOf(fact: Fact, path: Path): unknown {
  return valueAt(fact, path[0] === "metadata" ? path.slice(1) : path);
}

export function groupOf(apiVersion: string): string | undefined {
  const slash = apiVersion.indexOf("/");
  return slash < 0 ? undefined : apiVersion.slice(0, slash);
}

export function conditionOf<T extends Condition>(
  object: { status: { conditions?: T[] } },
  type: string,
): T | undefined {
  return object.status.conditions?.find((condition) => condition.type === type);
}

export function timeOf(text: string | null | undefined): number | null {
  const time = text ? Date.parse(text) : Number.NaN;
  return Number.isNaN(time) ? null : time;
}

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
export const LONGEST_ANNOTATION = 2048;

/** Those that can be written back. A value that was cut short when it was read has an ellipsis after its limit. */
export function wholeAnnotations(annotations: Record<string, string>): [key: string, value: string][] {
  return Object.entries(annotations).filter(([, value]) => value.slice(LONGEST_ANNOTATION) !== "…");
}
