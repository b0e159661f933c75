const UUID = /([\da-f]{4})[\da-f]{4}(?:-[\da-f]{4}){3}-[\da-f]{8}([\da-f]{4})/gi;
const HASH = /([\da-f]{4})[\da-f]{16,}([\da-f]{4})/gi;

/** `pvc-1acc…442a`. Both ends stay, since ids that are made from the time share their beginning. */
export function withShortIds(name: string): string {
  return name.replaceAll(UUID, "$1…$2").replaceAll(HASH, "$1…$2");
}
