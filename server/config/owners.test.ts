import { expect, test } from "vitest";
import { ownersConfig, ownerSettingsOf } from "./owners";

const contact = (fields: object) => ({ label: "team", contacts: { db: fields } });

test.each([
  [{ label: "team=db" }, "label must be a key alone"],
  [{ annotation: "a/b/c" }, "annotation must be a key alone"],
  [{ requireRelease: true }, "requireRelease needs owners.label"],
  [{ contacts: { db: { group: "db" } } }, "contacts needs owners.label"],
  [{ label: "team", answerWithin: "0s" }, "answerWithin must be longer"],
  [{ label: "team", contacts: ["db"] }, "contacts must list each owner by name"],
  [{ label: "team", contacts: { " db": {} } }, "must be an owner's name"],
  [contact({ email: "db" }), "contacts.db.email"],
  [contact({ webhookUrlFile: "/etc/https:/hooks.example.com/secret" }), "and not the URL"],
])("refuses %j", (config, words) => {
  const issues = ownersConfig.safeParse(config).error?.issues ?? [];
  expect(issues.map(({ path, message }) => `${path.join(".")} ${message}`).join()).toContain(words);
});

test("the label is the annotation and the tag too, unless they are given", () => {
  const settings = ownerSettingsOf(ownersConfig.parse({ label: "example.com/team", tag: "Cost centre" }));
  expect(settings).toMatchObject({ label: "example.com/team", annotation: "example.com/team", tag: "Cost centre" });
});

test("an owner may have any name", () => {
  const { contacts } = ownersConfig.parse(JSON.parse('{"label":"team","contacts":{"__proto__":{"group":"odd"}}}'));
  expect(Object.entries(contacts)).toEqual([["__proto__", { group: "odd" }]]);
  expect(contacts.constructor).toBeUndefined();
});
