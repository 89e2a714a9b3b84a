import { join, posix, resolve } from "node:path";
import type { Places } from "../types.js";
import { realPath } from "./file-system.js";
import { ANY_RUN, hasGlob, matchesSteps, nameTest, type Step, unescapeGlob } from "./glob.js";
import { foldCase, fromRuleSpelling, isWithin, ruleSpelling } from "./names.js";

interface Origin {
  /** The folder that one leading slash stands for. */
  anchor: string;
  /** Deny and ask rules take the wider reading wherever there are two. */
  restricts: boolean;
  places: Places;
}

/** A path in the form that patterns compare: made once, and tried against many. */
export function comparable(path: string, { ignoresCase }: Places): string {
  const spelled = ruleSpelling(path).replace(/\/?$/, "/");
  return ignoresCase ? foldCase(spelled) : spelled;
}

/** A gitignore-style pattern: a folder that is spelled out, and a glob for what lies below it. */
export class PathPattern {
  private readonly folders: string[];
  private readonly globs: string[];
  private readonly needsFolder: boolean;
  private compiled: { prefixes: string[]; steps: Step[]; clue: string } | undefined;

  constructor(
    specifier: string,
    private readonly origin: Origin,
  ) {
    const [start = ""] = /^(\/\/|~\/|~$|\/|\.\/)?/.exec(specifier) ?? [];
    const names = posix
      .normalize(`./${specifier.slice(start.length)}`)
      .split("/")
      .filter((name) => name !== "" && name !== ".");
    const isContents = names.at(-1) === "**";
    if (isContents) names.pop();
    this.needsFolder = isContents || specifier.endsWith("/");
    const mayFloat = origin.restricts ? start === "" || start === "./" : start === "" && !isContents;
    if (mayFloat && names.length === 1 && names[0] !== "..") names.unshift("**");
    const firstGlob = names.findIndex(hasGlob);
    this.globs = firstGlob < 0 ? [] : names.splice(firstGlob);
    const spelledOut = unescapeGlob(names.join("/"));
    this.folders = anchorsOf(start, origin).map((anchor) => resolve(fromRuleSpelling(join(anchor, spelledOut))));
  }

  /** The absolute patterns that this one stands for. */
  get resolves(): string[] {
    return this.folders.map((folder) => join(folder, ...this.globs, this.needsFolder ? "**" : ""));
  }

  /** `path` comes from `comparable`. */
  matches(path: string, isFile: boolean): boolean {
    const { prefixes, steps, clue } = this.compile();
    if (!path.includes(clue)) return false;
    for (const prefix of prefixes) {
      if (!path.startsWith(prefix)) continue;
      const names = path.slice(prefix.length).split("/").slice(0, -1);
      if (isFile && this.needsFolder && names.pop() === undefined) continue;
      if (matchesSteps(steps, names)) return true;
    }
    return false;
  }

  /** Whether anything below the folder could match. `folder` comes from `comparable`. */
  mayMatchBelow(folder: string): boolean {
    return this.compile().prefixes.some((prefix) => prefix.startsWith(folder) || folder.startsWith(prefix));
  }

  /** Put off until a path is checked, because it looks at the disk. */
  private compile(): NonNullable<PathPattern["compiled"]> {
    if (this.compiled) return this.compiled;
    const { restricts, places } = this.origin;
    // A link inside the project, which anyone may have committed, must not widen an allow rule.
    const linked = this.folders.filter((folder) => restricts || !isWithin(places.root, folder)).map(realPath);
    const prefixes = [...new Set([...this.folders, ...linked])].map((folder) => comparable(folder, places));
    const globs = places.ignoresCase ? this.globs.map(foldCase) : this.globs;
    const steps = globs.map((glob): Step => (glob === "**" ? ANY_RUN : nameTest(glob)));
    // A matched folder covers its contents, except that `docs/*` allows one level only.
    if (restricts || this.needsFolder || !hasGlob(globs.at(-1) ?? "")) steps.push(ANY_RUN);
    // Plain text that every match holds: a quick way to rule out most paths.
    const pieces = globs.filter((glob) => !/[[\\]/.test(glob)).flatMap((glob) => glob.split(/[*?]/));
    const clue = pieces.reduce((longest, piece) => (piece.length > longest.length ? piece : longest), "");
    this.compiled = { prefixes, steps, clue };
    return this.compiled;
  }
}

function anchorsOf(start: string, { anchor, restricts, places }: Origin): string[] {
  if (start === "//") return ["/"];
  if (start.startsWith("~")) return [places.userHome];
  const folder = start === "/" ? anchor : places.cwd;
  // Starting in a subfolder opens the whole project, so it must not switch off the rules for the rest of it.
  return restricts && folder === places.cwd && folder !== places.root ? [folder, places.root] : [folder];
}
