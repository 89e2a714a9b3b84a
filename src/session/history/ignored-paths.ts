import type { State } from "../../files/entry.js";
import { readGitExcludes } from "../../files/git.js";
import { IgnoreRules } from "../../files/ignore-rules.js";
import { ancestorsOf, childPath } from "../../files/paths.js";
import type { Present } from "../../files/present.js";

/** Tells whether git ignores a path, by the `.gitignore` files that `stateAt` finds. Paths outside the project count as ignored. */
export function ignoredBy(present: Present, stateAt: (path: string) => State | undefined): (path: string) => boolean {
  const excludes = new IgnoreRules(readGitExcludes(present.root));
  const known = new Map<string, IgnoreRules>();
  const rulesIn = (folder: string, outer: IgnoreRules): IgnoreRules => {
    let rules = known.get(folder);
    if (!rules) {
      const state = stateAt(childPath(folder, ".gitignore"));
      rules = state?.type === "file" ? outer.with(present.read(state.hash).toString(), folder) : outer;
      known.set(folder, rules);
    }
    return rules;
  };
  return (path) => {
    if (path.startsWith("/")) return true;
    let rules = rulesIn("", excludes);
    for (const folder of ancestorsOf(path).reverse()) {
      if (rules.ignores(folder, true)) return true;
      rules = rulesIn(folder, rules);
    }
    return rules.ignores(path, false);
  };
}
