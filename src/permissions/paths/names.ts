import { isAbsolute, sep } from "node:path";

export function isWithin(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

export function expandHome(path: string, userHome: string): string {
  return path === "~" || path.startsWith("~/") ? userHome + path.slice(1) : path;
}

/** Keeps `..`, which means something else after a link. */
export function joinAsTyped(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + sep + path;
}

/** An absolute path as rules spell it: on Windows, `C:\x` is `/c/x`. */
export function ruleSpelling(path: string): string {
  if (sep === "/") return path;
  return path.replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}`).replaceAll(sep, "/");
}

export function fromRuleSpelling(path: string): string {
  return sep === "/" ? path : path.replace(/^[\\/](\w)(?:[\\/]|$)/, "$1:/");
}

export function foldCase(text: string): string {
  return text.normalize().toLowerCase();
}
