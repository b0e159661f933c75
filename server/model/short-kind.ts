const SHORT_KINDS = new Map([
  ["PersistentVolumeClaim", "PVC"],
  ["PersistentVolume", "PV"],
]);

/** A kind as people say it. */
export function shortKind(kind: string): string {
  return SHORT_KINDS.get(kind) ?? kind;
}
