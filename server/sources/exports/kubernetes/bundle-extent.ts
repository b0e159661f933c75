import type { Coverage, Kind } from "@/server/model/fact";
import { addUnder } from "@/server/model/lists";
import { listOf } from "@/server/model/words";
import { EXPORT_IN_FULL, type Bundle, type Scope } from "../bundles/bundle";
import type { Collection } from "./collect";

interface KnownNamespaces {
  namespaces: readonly string[];
  gone: readonly string[];
  /** Whether the cluster has no others. */
  knowsAllNamespaces: boolean;
}

const fix = EXPORT_IN_FULL;

/** How much of each kind some bundles hold. A kind counts as read only where one of them has its list. */
export class BundleExtent {
  readonly namespaces: string[];
  private readonly lists = new Map<string, Scope[]>();
  private readonly failures = new Map<string, Bundle["failures"]>();
  private readonly unserved: Set<string>;

  constructor(bundles: readonly Bundle[]) {
    const lists = bundles.flatMap((bundle) => bundle.lists);
    const failures = bundles.flatMap((bundle) => bundle.failures);
    for (const list of lists) addUnder(this.lists, list.kind, list);
    for (const failure of failures) addUnder(this.failures, failure.kind, failure);
    this.unserved = new Set(bundles.flatMap(({ unserved }) => unserved));
    this.namespaces = [...new Set([...lists, ...failures].flatMap(({ namespace }) => namespace ?? []))];
  }

  /** For a kind that has no namespace. */
  hasWhole({ id }: Kind): boolean {
    return this.lists.has(id) && !this.failures.has(id);
  }

  /** `plain` is what the files outside the bundles cover. */
  coverageOf({ kind, batches }: Collection, plain: Coverage | undefined, known: KnownNamespaces): Coverage {
    const [lists = [], failures = []] = [this.lists.get(kind.id), this.failures.get(kind.id)];
    const total = failures.find(({ namespace }) => !namespace);
    if (total) return { state: /forbidden/i.test(total.reason) ? "forbidden" : "failed", reason: total.reason, fix };
    if (failures.length === 0 && (plain?.state === "complete" || (!kind.namespaced && lists.length > 0)))
      return { state: "complete" };
    if (lists.length + failures.length === 0) {
      if (batches.size > 0) return plain ?? { state: "partial", reason: "The bundle has only some of them.", fix };
      if (this.unserved.has(kind.id)) return { state: "complete", served: false };
      return { state: "not-exported", reason: "The bundle has no list of them.", fix };
    }
    const besides = plain?.state === "complete" ? known.namespaces : (plain?.completeIn ?? []);
    const read = new Set([...lists.flatMap(({ namespace }) => namespace ?? []), ...known.gone, ...besides]);
    for (const { namespace = "" } of failures) read.delete(namespace);
    const unread = known.namespaces.filter((namespace) => !read.has(namespace));
    if (unread.length === 0 && known.knowsAllNamespaces) return { state: "complete" };
    const lacking =
      unread.length > 0
        ? `The bundle has no list of them in ${listOf(unread)}.`
        : `The bundle covers ${listOf([...read])}, and does not show whether there are other namespaces.`;
    return { state: "partial", reason: failures[0]?.reason ?? lacking, fix, completeIn: [...read] };
  }
}
