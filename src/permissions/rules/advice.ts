import { join } from "node:path";
import { exists } from "../paths/file-system.js";
import type { Places } from "../types.js";
import type { Rule } from "./rule.js";

/** Settings travel between machines, so the top folders of other systems count too. */
const TOP_FOLDERS = new Set(["Users", "Volumes", "etc", "home", "mnt", "opt", "private", "root", "tmp", "usr", "var"]);

/** Why a well-formed rule probably does not do what its author meant. */
export function adviceOn(rule: Rule, places: Places): string | undefined {
  const { specifier = "", path } = rule;
  if (rule.line && /:\*./s.test(specifier)) return "has a literal colon: :* is special only at the end";
  if (!path) return undefined;
  if (/\{[^{}]*,|\[\[:|^\$/.test(specifier)) {
    return "is taken literally: path rules know *, **, ? and [a-z], but no braces, classes or variables";
  }
  if (!/^\/[^/]/.test(specifier) || !looksAbsolute(specifier, rule.anchor, places)) return undefined;
  return `covers ${path.resolves[0]}, as one leading slash is not the file system's root; for that, write ${rule.tool[0]}(/${specifier})`;
}

function looksAbsolute(specifier: string, anchor: string, places: Places): boolean {
  const [top = "", next = ""] = specifier.slice(1).split("/");
  if (top.includes("*") || exists(join(anchor, top, next.includes("*") ? "" : next))) return false;
  const isInProject = anchor === places.root || anchor === places.cwd;
  return !isInProject || TOP_FOLDERS.has(top) || exists(join("/", top, next.includes("*") ? "" : next));
}
