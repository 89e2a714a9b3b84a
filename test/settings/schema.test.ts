import fs from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod";
import { DEFAULTS } from "../../src/settings/defaults.js";
import { nest } from "../../src/settings/json.js";
import { SETTINGS_SCHEMA } from "../../src/settings/schema.js";
import { findWrongValues } from "../../src/settings/validate.js";

const FILE = new URL("../../docs/settings.schema.json", import.meta.url);

function forEditors({ expected: _, properties, items, additionalProperties, ...rest }, defaults) {
  const inner = Object.entries(properties ?? {}).map(([key, schema]) => [key, forEditors(schema, defaults?.[key])]);
  return {
    ...rest,
    ...(items && { items: forEditors(items) }),
    ...(additionalProperties && { additionalProperties: forEditors(additionalProperties) }),
    ...(properties ? { properties: Object.fromEntries(inner) } : { default: defaults }),
  };
}

function pathsOf({ properties = {}, additionalProperties }, path = []) {
  const inner = Object.entries({ ...properties, ...(additionalProperties && { any: additionalProperties }) });
  return [path, [...path, "unknown"], ...inner.flatMap(([name, schema]) => pathsOf(schema, [...path, name]))];
}

// After a change to the settings, run this with BELAY_TEST_UPDATE=1 and then `npm run format`.
test("the shipped JSON Schema is the one in the code", () => {
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Belay settings",
    allowComments: true,
    allowTrailingCommas: true,
    ...forEditors(SETTINGS_SCHEMA, DEFAULTS),
  };
  if (process.env.BELAY_TEST_UPDATE) fs.writeFileSync(FILE, JSON.stringify(schema, null, 2));
  expect(JSON.parse(fs.readFileSync(FILE, "utf8"))).toEqual(schema);
});

test("another validator, given the shipped file, judges every key as Belay does", () => {
  const other = z.fromJSONSchema(JSON.parse(fs.readFileSync(FILE, "utf8")));
  const values = [null, true, -1, 0, 1, 1.5, 2e9, 2e9 + 1, "", "30", "plan", "http://a", [], ["a"], ["a", 1], {}];
  const documents = pathsOf(SETTINGS_SCHEMA).flatMap((path) => values.map((value) => nest(path, value)));
  const isValid = (document) => findWrongValues(document).length === 0;
  expect(documents.filter((document) => isValid(document) !== other.safeParse(document).success)).toEqual([]);
  expect([isValid(DEFAULTS), documents.every(isValid)]).toEqual([true, false]);
});
