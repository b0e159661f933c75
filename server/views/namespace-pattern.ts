const NUMBER = /^\d+$/;
/** `pr123`. Fewer digits are more often a version, as in `postgres15`. */
const NUMBERED_WORD = /^([a-z]+)\d{3,}$/;
const HASH = /^(?=.*\d)[\da-f]{5,}$/;
/** The letters of Kubernetes' `generateName`, which has no vowels: k8s.io/apimachinery/pkg/util/rand. */
const GENERATED_NAME = /^(?:[b-df-hj-np-tv-xz24-9]{5}|(?=.*\d)[b-df-hj-np-tv-xz24-9]{6,})$/;
const DIGITS_THROUGHOUT = /^(?=.{6}).*\d[a-z]+\d/;

/** What stands for one part of a name, if a machine made it up. */
function wildcardFor(part: string, isLast: boolean): string | null {
  // A short number in the middle is more often part of a name, as in `us-east-1-shop`.
  if (NUMBER.test(part)) return isLast || part.length >= 3 ? "*" : null;
  if (HASH.test(part)) return "*";
  const word = NUMBERED_WORD.exec(part)?.[1];
  if (word) return `${word}*`;
  return GENERATED_NAME.test(part) || DIGITS_THROUGHOUT.test(part) ? "*" : null;
}

/**
 * `ci-*` for `ci-1041`: the name up to its first number, hash or random suffix. A name that is all words is its own
 * pattern, so `kube-system` has nothing in common with `kube-public`.
 */
export function namespacePattern(namespace: string): string {
  const parts = namespace.split("-");
  for (const [at, part] of parts.entries()) {
    const wildcard = wildcardFor(part, at === parts.length - 1);
    if (wildcard && (at > 0 || wildcard !== "*")) return [...parts.slice(0, at), wildcard].join("-");
  }
  return namespace;
}
