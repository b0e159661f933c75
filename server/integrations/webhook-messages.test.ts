import { expect, test } from "vitest";
import { DAY, HOUR } from "@/server/model/words";
import { plain } from "./chat-text";
import { entryMessage, newsAmong } from "./webhook-messages";

test("text from a cluster cannot mention, link or add a line", () => {
  const sent = plain("<!channel> @here [x](https://example.test) a&b\n• forged");
  expect(sent.replaceAll("\u200b", "")).toBe("&lt;!channel&gt; @here [x](https://example.test) a&amp;b • forged");
  expect(sent).not.toMatch(/@here|\]\(|:\/\//);
});

test("a finding is news once, again if its verdict changes, and again after a day away", () => {
  const [unknown, orphan] = [
    { id: "a", verdict: "unknown" },
    { id: "a", verdict: "orphan" },
  ] as any[];
  const first = newsAmong([unknown], {}, 0);
  expect(first.news).toEqual([unknown]);
  expect(newsAmong([unknown], newsAmong([], first.announced, HOUR).announced, 2 * HOUR).news).toEqual([]);
  expect(newsAmong([orphan], first.announced, HOUR).news).toEqual([orphan]);
  expect(newsAmong([unknown], newsAmong([], first.announced, DAY).announced, DAY).news).toEqual([unknown]);
});

test("the post for a run that stopped says what it did, where its entry has that", () => {
  const entry = { action: "run.finish", outcome: "failed", who: "ana", summary: "Clean up 24 items: Denied." };
  const after = {
    items: { done: 16, partlyDone: 1, untouched: 7 },
    freed: { bytes: 160 * 2 ** 30, monthlyCost: null },
    beingFreed: { bytes: 0, monthlyCost: null },
  };
  const lines = (more = {}) => entryMessage({ ...entry, ...more } as any, { events: ["failed-runs"] })!.split("\n");
  expect(lines()).toEqual(["A run by ana failed: Clean up 24 items: Denied."]);
  expect(lines({ after })[1]).toBe("Of 24 items: 16 done, 1 partly done, 7 untouched. 160 GiB is freed.");
});
