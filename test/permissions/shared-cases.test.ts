import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SHARED } from "../support/sandbox.js";
import { withRules } from "./support.js";

const file = join(SHARED, "cases/permissions.json");
const text = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "[]";
const cases = JSON.parse(text.replaceAll("/tmp/demo/home/", "@/user/").replaceAll("/tmp/demo/", "@/"));

describe.skipIf(cases.length === 0)("the larger set of cases", () => {
  test.each(cases)("$id", async ({ permissions, tool, input, expect: wanted }) => {
    const { decide } = await withRules(permissions);
    expect(wanted === "not-allow" ? ["ask", "deny"] : [wanted]).toContain(decide(tool, input));
  });
});
