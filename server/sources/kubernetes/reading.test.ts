import { expect, test } from "vitest";
import { listPages } from "./reading";

/** What is asked for and what is handed over, in the order that they happen. */
async function eventsOf(pages: Record<string, object>) {
  const events: string[] = [];
  const client = {
    async download({ query: { continue: from = "first" } }) {
      events.push(`ask ${from}`);
      if (!pages[from]) throw new Error("No such page.");
      return { bytes: Buffer.from(JSON.stringify(pages[from])), parse: () => pages[from] };
    },
  };
  const version = await listPages(client, { path: "/list" }, (items) =>
    events.push(`got ${(items as unknown as string[]).join()}`),
  );
  return [...events, version];
}

const second = { metadata: { resourceVersion: "7" }, items: ["b"] };

test("the next page is asked for before this one is parsed", async () => {
  const first = { metadata: { continue: "second" }, items: ["a"] };
  expect(await eventsOf({ first, second })).toEqual(["ask first", "ask second", "got a", "got b", "7"]);
});

test("only the list's own metadata says which page is next", async () => {
  const first = { other: { continue: "wrong" }, items: ["a"], metadata: { continue: "second" } };
  expect(await eventsOf({ first, second })).toEqual(["ask first", "ask wrong", "got a", "ask second", "got b", "7"]);
});

test("a page that fails while the one before is handed over fails the list", async () => {
  await expect(eventsOf({ first: { metadata: { continue: "gone" }, items: ["a"] } })).rejects.toThrow("No such page");
});
