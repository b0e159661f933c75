import { expect, test } from "vitest";
import { chatText } from "./chat-text";

const HOME = "https://unberth.example.com";
const LINK = `${HOME}/questions/1`;

test("only a link to Unberth stays a link, and nobody is mentioned", () => {
  const others = `<!channel> @here <https://a.example|b> [c](https://a.example) www.a.example ${HOME}.a.example/ ${HOME}/<!here>`;
  const [first, second] = chatText(`${others}\nAnswer at ${LINK}`, HOME).split("\n");
  expect(first).not.toMatch(/[<>]|@\w|:\/\/|\]\(|www\./);
  expect(first.replaceAll("\u200b", "").replaceAll("&lt;", "<").replaceAll("&gt;", ">")).toBe(others);
  expect(second).toBe(`Answer at ${LINK}`);
});

test.for([
  ["many lines", Array.from({ length: 900 }, (_, i) => `- shop/data-${i}`).join("\n")],
  ["lines that grow when escaped", `${"&".repeat(3000)}\n`.repeat(9)],
  ["a line of emoji", `x${"🚀".repeat(9000)}`],
])("a message with %s fits, and keeps both its ends", ([, middle]) => {
  const text = chatText(`Still needed?\n${middle}\nAnswer by Friday.\n${LINK}`, HOME);
  expect(text.length).toBeLessThanOrEqual(4000);
  expect(text).toMatch(new RegExp(`^Still needed\\?\n.*….*\nAnswer by Friday.\n${LINK}$`, "s"));
  expect(text).not.toMatch(/&(?!amp;)|\p{Cs}/u);
});
