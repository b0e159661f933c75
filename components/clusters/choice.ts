import { CLUSTER_COOKIE } from "@/server/model/cluster-choice";

// The choice is fixed for the life of a document, and changing it loads the page again. So nothing that was read or
// selected under one choice is left under the next, and what another tab chooses changes nothing here.

const TAB_KEY = "unberth-cluster";
const RELOAD_KEY = "unberth-cluster-reload";

let drawnFor: string | undefined;
let wanted = "";

/** In a browser: takes the choice that the server drew this document for. Every later read asks for the same. */
export function beginWith(cluster: string | undefined): void {
  [drawnFor, wanted] = [cluster, cluster ?? ""];
}

export function tabCluster(): string | undefined {
  return drawnFor;
}

/** All tabs share the cookie, so the one in use writes it again before it can be sent. */
export function writeCookie(): void {
  document.cookie = `${CLUSTER_COOKIE}=${encodeURIComponent(wanted)}; path=/; samesite=lax${wanted ? "" : "; max-age=0"}`;
}

function reloadWith(cluster: string, why: "chosen" | "restored"): void {
  wanted = cluster;
  writeCookie();
  sessionStorage.setItem(TAB_KEY, cluster);
  sessionStorage.setItem(RELOAD_KEY, why);
  location.reload();
}

/** `dropped` are the parts of the address that would not fit the new list. */
export function chooseCluster(cluster: string | null, dropped: readonly string[] = ["page", "cursor"]): void {
  const url = new URL(location.href);
  for (const name of dropped) url.searchParams.delete(name);
  if (url.href !== location.href) history.replaceState(history.state, "", url);
  reloadWith(cluster ?? "", "chosen");
}

/** Goes back, once, to this tab's own choice if it was drawn with another's. True if a choice has just been made. */
export function settleChoice(): boolean {
  const [own, why] = [sessionStorage.getItem(TAB_KEY), sessionStorage.getItem(RELOAD_KEY)];
  sessionStorage.removeItem(RELOAD_KEY);
  if (own !== null && own !== wanted && why !== "restored") reloadWith(own, "restored");
  else sessionStorage.setItem(TAB_KEY, wanted);
  return why === "chosen";
}
