import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.js";

test("the tour runs to its end and leaves the user's home alone", () => {
  const { env, userHome } = sandbox();
  const output = execFileSync(process.execPath, [fileURLToPath(new URL("../../examples/tour.mjs", import.meta.url))], {
    env,
    encoding: "utf8",
  });
  expect(output).toMatch(/Outcome unknown[\s\S]*\+export const basket[\s\S]*belay run --/);
  expect(fs.readdirSync(userHome)).toEqual([]);
});
