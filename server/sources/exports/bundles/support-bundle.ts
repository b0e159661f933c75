import type { Kind } from "@/server/model/fact";
import { isRecord } from "@/server/model/json";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import { addUnder } from "@/server/model/lists";
import { namespaceOf } from "../kubernetes/collect";
import { kubectlExport } from "../kubernetes/format";
import type { Member } from "../read-input";
import { joined, type Reading } from "../reading";
import { DAMAGED, type Bundle } from "./bundle";
import { customCoverage, type CustomEvidence } from "./support-custom";
import { placeInBundle, type Slot } from "./support-layout";

type Placed = { member: Member; slot: Slot };

/** Undefined unless the file holds one document and nothing else. */
function documentOf(member: Member): unknown {
  const [part, second] = member.state === "read" ? member.content.parts : [];
  return part && !second && "document" in part ? part.document : undefined;
}

function damageOf(member: Member): string {
  return member.state === "damaged" ? member.fault.message : `${member.name} does not hold the list that it should.`;
}

/** A list of nothing has `items: null`. Older collectors, and that of custom resources, write a bare array. */
function itemsOf(document: unknown): unknown[] | undefined {
  const items = isRecord(document) ? document.items : document;
  return items === null ? [] : Array.isArray(items) ? items : undefined;
}

/** Each error, under the namespace or the resource that it is about, or under "". */
function errorsIn(member: Member): [string, string][] {
  const document = documentOf(member);
  const said = (error: unknown): string =>
    `The bundle says: ${(typeof error === "string" ? error : JSON.stringify(error)).slice(0, 400)}.`;
  if (Array.isArray(document)) return document.map((error) => ["", said(error)]);
  if (isRecord(document)) return Object.entries(document).map(([key, error]) => [key, said(error)]);
  return [["", `${member.name} reports errors, and cannot be read.`]];
}

/** Gathers one bundle's lists, and what they show of its extent. */
class SupportBundle {
  private readonly bundle: Bundle = { title: "a support bundle", lists: [], failures: [], unserved: [] };
  private readonly reading = joined([{ bundles: [this.bundle] }]);
  private readonly custom: CustomEvidence = { errors: [], discoveryErrors: [], isCollected: false };

  constructor(private readonly names: ReadonlySet<string>) {}

  add({ member, slot }: Placed): void {
    const { custom } = this;
    if (slot.type === "list") this.addList(member, slot.kind, slot.namespace);
    else if (slot.type === "errors") this.addErrors(member, slot.kind);
    else if (slot.type === "custom") this.addCustom(member, slot.resource);
    else if (slot.type === "custom-errors") custom.errors = custom.errors.concat(errorsIn(member));
    else if (slot.type === "discovery-errors") custom.discoveryErrors = [JSON.stringify(documentOf(member) ?? "")];
    else if (!(custom[slot.type] = itemsOf(documentOf(member)))) this.skip(member, DAMAGED);
  }

  finish(kinds: readonly Kind[]): Reading {
    const { bundle } = this;
    const namespaces = [...new Set(bundle.lists.flatMap(({ namespace }) => namespace ?? []))];
    const { lists, failures, ...rest } = customCoverage(this.custom, kinds, namespaces);
    Object.assign(bundle, rest, { lists: bundle.lists.concat(lists), failures: bundle.failures.concat(failures) });
    return this.reading;
  }

  private addList(member: Member, kind: Kind, namespace: string | undefined): void {
    const document = documentOf(member);
    // Asked for some namespaces, the collector gets them by name, and writes an array or the one object.
    const isPicked = kind.id === Namespaces.id && !(isRecord(document) && "items" in document);
    const items = isPicked && document ? [document].flat() : itemsOf(document);
    const said = isRecord(document) && !isPicked ? document.kind : undefined;
    const fits = (item: unknown): boolean =>
      isRecord(item) && item.kind === kind.kind && namespaceOf(item) === namespace;
    if (items?.every(fits) && (said === undefined || said === "List" || said === `${kind.kind}List`)) {
      if (!isPicked) this.bundle.lists.push({ kind: kind.id, namespace });
      return this.addFile(member, items, isRecord(document) && !isPicked ? document.metadata : undefined);
    }
    this.bundle.failures.push({ kind: kind.id, namespace, reason: damageOf(member) });
    this.skip(member, DAMAGED);
  }

  private addErrors(member: Member, kind: Kind): void {
    for (const [key, reason] of errorsIn(member)) {
      const namespace = kind.namespaced && /^[a-z\d-]+$/.test(key) ? key : undefined;
      this.bundle.failures.push({ kind: kind.id, namespace, reason });
    }
  }

  private addCustom(member: Member, resource: string): void {
    if (member.name.endsWith(".yaml") && this.names.has(member.name.replace(/yaml$/, "json")))
      return this.skip(member, "A copy of a JSON file in the bundle.");
    this.custom.isCollected = true;
    const items = itemsOf(documentOf(member));
    if (items?.every((item) => isRecord(item) && item.kind && typeof item.kind === "string" && item.apiVersion))
      return this.addFile(member, items);
    this.custom.errors.push([resource, damageOf(member)]);
    this.skip(member, DAMAGED);
  }

  private addFile({ name, savedAt }: Member, items: unknown[], metadata?: unknown): void {
    const documents = [{ apiVersion: "v1", kind: "List", items, metadata }];
    const file = { name, syntax: "json" as const, documents, text: "", noise: [], bundled: true };
    this.reading.files.push({ format: kubectlExport, file, savedAt });
  }

  private skip({ name }: Member, reason: string): void {
    this.reading.skipped.push({ name, reason });
  }
}

function isUnder(roots: ReadonlyMap<string, unknown>, path: string): boolean {
  return roots.has("") || [...path.matchAll(/\//g)].some(({ index }) => roots.has(path.slice(0, index + 1)));
}

/** The support bundles among these files, the other files that lie in their folders, and those that lie outside. */
export function supportBundlesIn(
  members: readonly Member[],
  kinds: readonly Kind[],
): { readings: Reading[]; beside: Member[]; outside: Member[] } {
  const [roots, rest] = [new Map<string, Placed[]>(), [] as Member[]];
  for (const member of members) {
    const place = placeInBundle(member.name);
    if (place) addUnder(roots, place.root, { member, slot: place.slot });
    else rest.push(member);
  }
  const names = new Set(members.map(({ name }) => name));
  const readings = Array.from(roots.values(), (files) => {
    const bundle = new SupportBundle(names);
    // A list that failed leaves an empty file too, and the error says more than that does.
    for (const file of files.sort((a, b) => Number(b.slot.type === "errors") - Number(a.slot.type === "errors")))
      bundle.add(file);
    return bundle.finish(kinds);
  });
  const beside = new Set(rest.filter(({ name }) => isUnder(roots, name)));
  return { readings, beside: [...beside], outside: rest.filter((member) => !beside.has(member)) };
}
