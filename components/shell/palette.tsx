"use client";

import { Command } from "cmdk";
import { List, Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { Dialog } from "radix-ui";
import { useCallback, useEffect, useState, type ReactNode } from "react";
import { ClusterTag, useCluster } from "@/components/clusters";
import { useOperation } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { DeletedBadge, nameOfRecorded } from "@/components/timeline/volume-name";
import { useReturnFocus } from "@/components/ui/dialog";
import { Bytes, TimeAgo } from "@/components/ui/values";
import { VerdictBadge } from "@/components/ui/verdict";
import { lastPart, qualifiedName } from "@/server/model/ref";
import { count } from "@/server/model/words";
import type { FindingHit } from "@/server/views/volume-search";
import { pagesMatching } from "./palette-pages";

const GROUP =
  "*:[[cmdk-group-heading]]:px-2.5 *:[[cmdk-group-heading]]:py-1.5 *:[[cmdk-group-heading]]:caps *:[[cmdk-group-heading]]:text-dim";
const ITEM =
  "flex min-h-9 cursor-pointer items-center gap-3 rounded-md px-2.5 py-1.5 data-[disabled=true]:opacity-50 data-[selected=true]:bg-hover";

const MOST_DELETED = 4;
const LONGEST_AUDIT_SEARCH = 200;
const NOTE = "block truncate text-xs text-dim";

function pathOfFinding({ rule, name, namespace }: FindingHit): string {
  return paths.findings({ rule, q: qualifiedName({ namespace: namespace ?? undefined, name }) });
}

function Name({ namespace, name }: { namespace: string | null; name: string }): ReactNode {
  return (
    <span className="block truncate">
      {namespace && <span className="text-dim">{namespace} / </span>}
      {name}
    </span>
  );
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const router = useRouter();
  const { chosen: only } = useCluster();
  const returnFocus = useReturnFocus();
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState("");
  /** Enter came before the answer, and opens its first hit. */
  const [entered, setEntered] = useState(false);
  const q = text.trim();
  const search = useOperation("search.find", { q }, { enabled: q !== "", keepPrevious: true, topics: ["volumes"] });
  const { hits = [], total = 0, findings = [] } = (q && search.data) || {};
  const past = useOperation(
    "timeline.volumes",
    { q, deleted: true, limit: MOST_DELETED },
    { enabled: q !== "", keepPrevious: true, topics: ["timeline"] },
  );
  const { items: deleted = [], total: deletedTotal = 0 } = (q && past.data) || {};
  // The last query's hits stay in view, so that the list does not jump, but nothing can open them.
  const awaited = q !== "" && search.isAwaited;
  const deletedAwaited = awaited || (q !== "" && past.isAwaited);
  const pages = pagesMatching(q);
  const everyHit = paths.volumes({ q, view: "table" });
  const volumeLinks = [...hits.map(({ id }) => paths.volume(id)), ...(total > hits.length ? [everyHit] : [])];
  const findingLinks = findings.map(pathOfFinding);
  // Whoever types a pod's name, and not a volume's, wants to know why it does not start.
  const findingsLead = Boolean(findings[0]?.cause) && hits[0]?.name !== q;
  const found = findingsLead ? [...findingLinks, ...volumeLinks] : [...volumeLinks, ...findingLinks];
  const everyDeleted = paths.timeline({ q, view: "deleted" });
  const deletedLinks = [
    ...deleted.map(({ id }) => paths.volume(id)),
    ...(deletedTotal > deleted.length ? [everyDeleted] : []),
  ];
  const pageLinks = pages.map(({ href }) => href);
  const hitLinks = [...(awaited ? [] : found), ...(deletedAwaited ? [] : deletedLinks)];
  // Whoever types "data" wants the PVC of that name, and not the Datasets tab.
  const pagesLead = hits[0]?.name !== q;
  const links = pagesLead ? [...pageLinks, ...hitLinks] : [...hitLinks, ...pageLinks];
  const [first] = links;

  const go = useCallback(
    (href: string): void => {
      onClose();
      router.push(href);
    },
    [onClose, router],
  );

  useEffect(() => {
    if (entered && first) go(first);
  }, [entered, first, go]);
  if (entered && !deletedAwaited && !first) setEntered(false);

  function type(typed: string): void {
    setText(typed);
    setChosen("");
    setEntered(false);
  }

  const pageGroup = pages.length > 0 && (
    <Command.Group heading="Pages" className={GROUP}>
      {pages.map(({ href, label, under, icon: Icon }) => (
        <Command.Item key={href} value={href} onSelect={() => go(href)} className={ITEM}>
          <Icon className="text-dim" />
          <span className="flex-1">{label}</span>
          {under && <span className="text-xs text-dim">in {under}</span>}
        </Command.Item>
      ))}
    </Command.Group>
  );
  const findingGroup = findings.length > 0 && (
    <Command.Group heading="Findings" className={GROUP}>
      {findings.map((finding) => (
        <Command.Item
          key={finding.id}
          value={pathOfFinding(finding)}
          disabled={awaited}
          onSelect={() => go(pathOfFinding(finding))}
          className={ITEM}
        >
          <span className="min-w-0 flex-1">
            <Name {...finding} />
            <span className={NOTE}>{finding.cause ?? finding.title}</span>
          </span>
          <ClusterTag source={finding.source} />
          <VerdictBadge verdict={finding.verdict} />
        </Command.Item>
      ))}
    </Command.Group>
  );

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-shade" />
        <Dialog.Content
          aria-describedby={undefined}
          onCloseAutoFocus={returnFocus}
          className="fixed inset-x-3 top-3 z-40 mx-auto max-w-2xl overflow-hidden rounded-xl border border-line-strong bg-surface shadow-2xl sm:top-[14vh]"
        >
          <Dialog.Title className="sr-only">Search</Dialog.Title>
          {/* Hits arrive after the keystroke, so the first is selected here rather than by cmdk. */}
          <Command
            label="Search"
            shouldFilter={false}
            loop
            value={links.includes(chosen) ? chosen : (first ?? "")}
            onValueChange={setChosen}
          >
            <div className="flex items-center gap-3 border-b px-4">
              <Search className="text-dim" />
              <Command.Input
                value={text}
                onValueChange={type}
                onKeyDown={({ key, nativeEvent }) =>
                  key === "Enter" && !nativeEvent.isComposing && setEntered(deletedAwaited && !first)
                }
                maxLength={500}
                placeholder="PVC, PV, disk id, pod, workload, node or actor"
                className="h-12 min-w-0 flex-1 text-[15px] outline-none placeholder:text-dim"
              />
              <kbd className="rounded border px-1.5 caps text-dim">Esc</kbd>
            </div>
            <Command.List className="max-h-[70vh] overflow-y-auto p-1.5">
              {pagesLead && pageGroup}
              {findingsLead && findingGroup}
              {hits.length > 0 && (
                <Command.Group heading="Volumes" className={GROUP}>
                  {hits.map(({ id, source, cluster, title, namespace, verdict, bytes, matched, what }) => (
                    <Command.Item
                      key={id}
                      value={paths.volume(id)}
                      disabled={awaited}
                      onSelect={() => go(paths.volume(id))}
                      className={ITEM}
                    >
                      <span className="min-w-0 flex-1">
                        <Name namespace={namespace} name={title} />
                        <span className={NOTE}>{[what, matched].filter(Boolean).join(" · ")}</span>
                      </span>
                      <ClusterTag source={source} cluster={cluster} />
                      <Bytes value={bytes} />
                      <VerdictBadge verdict={verdict} />
                    </Command.Item>
                  ))}
                  {total > hits.length && (
                    <Command.Item value={everyHit} disabled={awaited} onSelect={() => go(everyHit)} className={ITEM}>
                      <List className="text-dim" />
                      See all {count(total, "volume")}
                    </Command.Item>
                  )}
                </Command.Group>
              )}
              {!findingsLead && findingGroup}
              {deleted.length > 0 && (
                <Command.Group heading="Deleted volumes" className={GROUP}>
                  {deleted.map((volume) => (
                    <Command.Item
                      key={volume.id}
                      value={paths.volume(volume.id)}
                      disabled={deletedAwaited}
                      onSelect={() => go(paths.volume(volume.id))}
                      className={ITEM}
                    >
                      <span className="min-w-0 flex-1">
                        <Name namespace={volume.claim && volume.namespace} name={lastPart(nameOfRecorded(volume))} />
                        <span className={NOTE}>
                          <TimeAgo at={volume.deletedAt} />
                          {volume.diskId && ` · disk ${volume.diskId}`}
                        </span>
                      </span>
                      <ClusterTag source={volume.source} />
                      <Bytes value={volume.bytes} />
                      <DeletedBadge />
                    </Command.Item>
                  ))}
                  {deletedTotal > deleted.length && (
                    <Command.Item
                      value={everyDeleted}
                      disabled={deletedAwaited}
                      onSelect={() => go(everyDeleted)}
                      className={ITEM}
                    >
                      <List className="text-dim" />
                      See all the deleted volumes that match
                    </Command.Item>
                  )}
                </Command.Group>
              )}
              {!pagesLead && pageGroup}
            </Command.List>
            {pages.length + found.length + deleted.length === 0 && (
              <output className="block px-4 pt-5 pb-8 text-center wrap-anywhere text-dim">
                {search.error?.message ??
                  (search.isFetching || deletedAwaited ? "Searching…" : `Nothing matches “${q}”.`)}
                {!search.error && !deletedAwaited && (
                  <button
                    type="button"
                    className="link mx-auto mt-2 block"
                    onKeyDown={(event) => event.key === "Enter" && event.stopPropagation()}
                    onClick={() => go(paths.audit({ q: q.slice(0, LONGEST_AUDIT_SEARCH) }))}
                  >
                    Search the audit trail
                  </button>
                )}
              </output>
            )}
            {only && <p className="border-t px-4 py-2 text-xs wrap-anywhere text-dim">Only {only} is searched.</p>}
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
