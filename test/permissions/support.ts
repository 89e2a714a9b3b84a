import { expect } from "vitest";
import { loadPermissions } from "../../src/home/permissions.js";
import { sandbox } from "../support/sandbox.js";

/** A trusted project whose settings hold `rules`. `@` in a rule, path or command stands for the folder around it. */
export async function withRules(rules = {}, { files = {}, setUp = "", mode = undefined, trusted = true } = {}) {
  const box = sandbox(files);
  const fill = (value) => JSON.parse(JSON.stringify(value).replaceAll("@/", `${box.base}/`));
  if (setUp) box.sh(fill(setUp));
  box.write({ ".belay/settings.json": JSON.stringify({ permissions: fill(rules) }) });
  const { home, project } = await box.open();
  if (trusted) await project.config.trust();
  const permissions = await loadPermissions(project.scope, { mode });
  const decide = (tool, input, options?) => permissions.check(tool, fill(input), options).decision;
  return {
    ...box,
    home,
    project,
    permissions,
    decide,
    bash: (command) => decide("Bash", { command }),
    reading: (path) => decide("Read", { file_path: path }),
    editing: (path) => decide("Edit", { file_path: path }),
  };
}

/** Asserts the decision for each input of `{ allow: [...], ask: [...], deny: [...] }`, and lists all that differ. */
export function expectDecisions(decide, wanted) {
  const cases = Object.entries(wanted).flatMap(([decision, inputs]) => inputs.map((input) => [input, decision]));
  const wrong = cases.map(([input, decision]) => ({ input, wanted: decision, got: decide(input) }));
  expect(wrong.filter(({ wanted, got }) => wanted !== got)).toEqual([]);
}
