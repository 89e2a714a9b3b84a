import { dirname, sep } from "node:path";
import type { Places } from "../types.js";
import { foldCase, isWithin } from "./names.js";

/** Folders and files whose contents get run, or decide what may run. */
const PROTECTED_NAMES = new Set(
  `.belay .claude .claude.json .mcp.json .git .gitconfig .gitmodules .husky .pre-commit-config.yaml
   .vscode .idea .devcontainer .devcontainer.json .cargo .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs .ripgreprc .envrc
   .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .zshrc .zshenv .zprofile .zlogin .zlogout
   .kshrc .cshrc .tcshrc config.fish`.split(/\s+/),
);

export function isProtected(path: string, { root, protectedPaths }: Places): boolean {
  const folded = foldCase(path);
  if (protectedPaths.some((folder) => isWithin(foldCase(folder), folded))) return true;
  // The project itself may lie in a folder with a protected name.
  const names = foldCase(isWithin(root, path) ? path.slice(root.length) : path).split(sep);
  return names.some((name, at) => PROTECTED_NAMES.has(name) && !(name === ".claude" && names[at + 1] === "worktrees"));
}

/** The root, a top-level folder, the user's home, the working directory, or a folder above one of them. */
export function isVital(path: string, places: Places, cwd: string): boolean {
  const parent = dirname(path);
  if (parent === dirname(parent)) return true;
  const fold = (text: string): string => (places.ignoresCase ? foldCase(text) : text);
  return [places.userHome, places.cwd, cwd].some((folder) => isWithin(fold(path), fold(folder)));
}
