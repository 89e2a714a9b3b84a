// Tests never see the real user's home, keys or model addresses.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

for (const name of Object.keys(process.env)) {
  if (!/^(PATH|TMPDIR|CI|NODE_ENV|NO_COLOR|VITEST.*|BELAY_TEST_.*)$/.test(name)) delete process.env[name];
}
const userHome = mkdtempSync(join(tmpdir(), "belay-user-"));
process.env.HOME = userHome;
afterAll(() => rmSync(userHome, { recursive: true, force: true }));

fc.configureGlobal({ seed: Number(process.env.BELAY_TEST_SEED ?? 1) });
