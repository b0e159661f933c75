import type { Kind } from "@/server/model/fact";
import { isRecord } from "@/server/model/json";
import { OwnerProbes } from "@/server/model/kubernetes/cluster";
import { NO_SPACE, SANDBOX_READY } from "@/server/model/kubernetes/containers";
import {
  LAST_APPLIED,
  LONGEST_ANNOTATION,
  timeOf,
  type KubeObject,
  type OwnerReference,
} from "@/server/model/kubernetes/object";
import { VolumeReadings } from "@/server/model/kubernetes/readings";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import { Claims } from "@/server/model/kubernetes/storage";
import { NOT_STORAGE, OTHER_SOURCES, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { SCRATCH_LABEL } from "@/server/model/marks";
import { kindId } from "@/server/model/ref";
import { noteManagers } from "./managed-fields";

/** An object as the API server or an export has it. */
export interface RawObject {
  apiVersion?: string;
  kind?: string;
  metadata: {
    name: string;
    namespace?: string;
    uid?: string;
    resourceVersion?: string;
    creationTimestamp?: string;
    deletionTimestamp?: string;
    deletionGracePeriodSeconds?: number;
    generation?: number;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    finalizers?: string[];
    ownerReferences?: OwnerReference[];
    managedFields?: unknown;
  };
  [field: string]: unknown;
}

const POD_CONDITIONS = new Set(["Ready", "PodScheduled"]);
const NEVER_KEPT = new Set<string>(NOT_STORAGE);
const NOTHING = Object.freeze({});
const NONE = Object.freeze([]);

/** The fields to keep at one level. Null keeps all that is below. */
type Shape = Map<string, Shape | null>;

const shapes = new WeakMap<Kind, Shape>();

function addPath(shape: Shape, [key = "", ...rest]: string[]): void {
  // An ephemeral volume's template is a whole claim, so only the parts of it that are named are kept.
  if (rest.length === 0) shape.set(key, key === "ephemeral" ? (shape.get(key) ?? new Map()) : null);
  else if (shape.get(key) !== null) addPath(shape.get(key) ?? (shape.set(key, new Map()).get(key) as Shape), rest);
}

function shapeOf(kind: Kind): Shape {
  let shape = shapes.get(kind);
  if (!shape) {
    shapes.set(kind, (shape = new Map()));
    for (const path of kind.keep ?? []) addPath(shape, path.split("."));
  }
  return shape;
}

function cut(value: unknown, shape: Shape | null): unknown {
  if (shape === null || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.length === 0 ? NONE : value.map((item) => cut(item, shape));
  let kept: Record<string, unknown> | undefined;
  for (const [key, below] of shape) {
    const field = (value as Record<string, unknown>)[key];
    if (field != null) (kept ??= {})[key] = cut(field, below);
  }
  if (shape.has(OTHER_SOURCES))
    for (const [key, field] of Object.entries(value))
      if (field != null && !shape.has(key) && !NEVER_KEPT.has(key)) (kept ??= {})[key] = field;
  return kept ?? NOTHING;
}

/** Through a buffer, since a slice of a string keeps the whole of it alive. */
function shorten(text: string): string {
  return Buffer.from(`${text.slice(0, LONGEST_ANNOTATION)}…`).toString();
}

export function annotationsOf(all: Record<string, string> | undefined): Readonly<Record<string, string>> {
  const entries = Object.entries<string>(all ?? NOTHING).filter(([key]) => key !== LAST_APPLIED);
  if (entries.length === 0) return NOTHING;
  const fits = (key: string, value: string): boolean =>
    value.length <= LONGEST_ANNOTATION || key.startsWith("unberth.io/");
  return Object.fromEntries(entries.map(([key, value]) => [key, fits(key, value) ? value : shorten(value)]));
}

/** `filter` leaves spare room at the end of its result, which would outweigh a short list. */
function only<T>(items: T[], wanted: (item: T) => boolean): T[] {
  return items.every(wanted) ? items : items.filter(wanted).slice();
}

function isStruggling({ spec, status: { phase, conditions } }: Pod): boolean {
  const ready =
    Array.isArray(conditions) && conditions.some((each) => each?.type === "Ready" && each.status === "True");
  return Boolean(spec.nodeName) && !ready && phase !== "Succeeded" && phase !== "Failed";
}

/** A termination message can be the end of a log, secrets and all. Only a line about a full disk is kept. */
function trimMessages({ status }: Pod): void {
  for (const container of [status.initContainerStatuses, status.containerStatuses].flat())
    for (const ended of [container?.state?.terminated, container?.lastState?.terminated]) {
      if (typeof ended?.message !== "string") continue;
      const line = ended.message.split("\n").findLast((each) => NO_SPACE.test(each));
      ended.message = line && Buffer.from(line).toString();
    }
}

/** By copying, since `delete` would turn each object into a much larger dictionary. */
function dropContainers(pod: Pod): void {
  const { containers: _containers, initContainers: _initContainers, ...spec } = pod.spec;
  const { containerStatuses: _statuses, initContainerStatuses: _initStatuses, ...status } = pod.status;
  Object.assign(pod, { spec, status });
}

function dropPlacement(pod: Pod): void {
  const { nodeSelector: _selector, tolerations: _tolerations, affinity: _affinity, ...spec } = pod.spec;
  pod.spec = spec;
  if (Array.isArray(spec.volumes)) for (const volume of spec.volumes) if (volume?.ephemeral) volume.ephemeral = NOTHING;
}

/** Pods are most of a cluster, and most of their containers, conditions and volumes say nothing of storage. */
function slim(pod: Pod): void {
  const struggling = isStruggling(pod);
  // A run says why its helper ended.
  if (struggling || SCRATCH_LABEL in pod.labels) trimMessages(pod);
  else dropContainers(pod);
  if (pod.spec.nodeName) dropPlacement(pod);
  const { spec, status } = pod;
  const isKept = (type: string): boolean => POD_CONDITIONS.has(type) || (struggling && type === SANDBOX_READY);
  if (Array.isArray(status.conditions)) status.conditions = only(status.conditions, (each) => isKept(each?.type));
  if (Array.isArray(spec.volumes))
    spec.volumes = only(spec.volumes, (each) => !isRecord(each) || Object.keys(each).length > 1);
}

/** The kinds that an API server has objects of. */
export function apiKinds(kinds: readonly Kind[]): Kind[] {
  const ourOwn = [OwnerProbes.id, ClaimSearches.id, VolumeReadings.id];
  return kinds.filter(({ system, id }) => system === "kubernetes" && !ourOwn.includes(id));
}

/** The fields beside the metadata that a kind keeps. */
export function keptFields(kind: Kind, object: object): Record<string, unknown> {
  return cut(object, shapeOf(kind)) as Record<string, unknown>;
}

/** Cuts an object down to what its kind keeps. */
export function toFact(source: string, kind: Kind, apiVersion: string, raw: RawObject): KubeObject {
  const { metadata } = raw;
  const fact: KubeObject & Record<string, unknown> = {
    source,
    kind: kind.kind,
    group: kind.group,
    namespace: kind.namespaced ? metadata.namespace : undefined,
    name: metadata.name,
    uid: metadata.uid ?? "",
    apiVersion,
    resourceVersion: metadata.resourceVersion ?? "",
    generation: metadata.generation,
    createdAt: timeOf(metadata.creationTimestamp),
    deletedAt: timeOf(metadata.deletionTimestamp),
    deletionGracePeriodSeconds: metadata.deletionGracePeriodSeconds,
    labels: metadata.labels ?? NOTHING,
    annotations: annotationsOf(metadata.annotations),
    finalizers: metadata.finalizers ?? NONE,
    owners: metadata.ownerReferences ?? NONE,
    spec: NOTHING,
    status: NOTHING,
  };
  for (const [key, below] of shapeOf(kind)) if (raw[key] != null) fact[key] = cut(raw[key], below);
  if (kind.id === Pods.id) slim(fact);
  noteManagers(fact, metadata);
  return fact;
}

/** A claim may have to be made again as it was. No cache holds what this adds. */
export function withBulkyAnnotations(fact: KubeObject, { metadata }: RawObject): KubeObject {
  if (kindId(fact) !== Claims.id) return fact;
  const bulky = Object.entries(metadata.annotations ?? {}).filter(([key, value]) => fact.annotations[key] !== value);
  return bulky.length > 0 ? { ...fact, bulkyAnnotations: Object.fromEntries(bulky) } : fact;
}
