import { lastPart, refKey, type Ref } from "./ref";

const UID_MARK = "|uid:";

/** A page id that stays with one volume, when a later one has taken its name. */
export function pinnedId(id: string, uid: string | undefined): string {
  return uid ? `${id}${UID_MARK}${uid}` : id;
}

export function pinnedIdOf(link: Ref): string {
  return pinnedId(refKey(link), link.uid);
}

export function parsePageId(id: string): { key: string; uid?: string } {
  const mark = id.lastIndexOf(UID_MARK);
  return mark < 0 ? { key: id } : { key: id.slice(0, mark), uid: id.slice(mark + UID_MARK.length) };
}

/** A page id starts with the reference key of the volume's top link. */
export function linkOfPageId(id: string): { kind: string; namespace?: string; name: string } {
  const { key } = parsePageId(id);
  const [, kind = "", namespace, name = key] = key.split("|");
  return { kind: kind.split(".")[0] ?? "", namespace, name: lastPart(name) };
}
