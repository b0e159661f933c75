interface Move {
  from: string;
  /** For a page that was one choice of another: the parameter and the value that chose it. */
  when?: [name: string, value: string];
  to: string;
}

const MOVES: Move[] = [
  { from: "/idle", to: "/volumes?idle=true" },
  { from: "/maintenance", when: ["show", "policies"], to: "/storage-classes" },
  { from: "/maintenance", when: ["show", "datasets"], to: "/datasets" },
];

/** Where a page that has moved is now, with the rest of its query. Null for any other address. */
export function movedTo(url: URL): string | null {
  const move = MOVES.find(
    ({ from, when }) => from === url.pathname && (!when || url.searchParams.get(when[0]) === when[1]),
  );
  if (!move) return null;
  const target = new URL(move.to, url);
  const taken = new Set([...target.searchParams.keys(), move.when?.[0]]);
  for (const [name, value] of url.searchParams) if (!taken.has(name)) target.searchParams.append(name, value);
  return target.pathname + target.search;
}
