import fs from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { DEFAULTS } from "../../src/settings/defaults.js";
import { findWrongValues, settingsSchema } from "../../src/settings/schema.js";

function withDefaults(schema, defaults) {
  for (const [key, value] of Object.entries(defaults)) {
    const property = schema.properties[key];
    if (property.properties) withDefaults(property, value);
    else property.default = value;
  }
  return schema;
}

// After a change to the settings, run this with BELAY_TEST_UPDATE=1 and then `npm run format`.
test("the shipped JSON Schema is the one that the code checks", () => {
  const schema = withDefaults(z.toJSONSchema(settingsSchema, { target: "draft-7" }), DEFAULTS);
  const shipped = { title: "Belay settings", allowComments: true, allowTrailingCommas: true, ...schema };
  const file = new URL("../../docs/settings.schema.json", import.meta.url);
  if (process.env.BELAY_TEST_UPDATE) fs.writeFileSync(file, JSON.stringify(shipped, null, 2));
  expect(JSON.parse(fs.readFileSync(file, "utf8"))).toEqual(shipped);
});

test("the defaults are valid settings", () => {
  expect(findWrongValues(DEFAULTS)).toEqual([]);
});
