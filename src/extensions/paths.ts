import { realpathSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { ifExists } from "../disk/read.js";
import { BelayError } from "../errors.js";
import { isWithin } from "../files/paths.js";

export function isFolder(path: string): boolean {
  return ifExists(() => statSync(path).isDirectory()) ?? false;
}

/** The real path that a manifest names, or undefined if nothing is there. Throws if it, or a link, leaves `folder`. */
export function findWithin(folder: string, path: string): string | undefined {
  const root = realpathSync.native(folder);
  const written = resolve(root, path.replaceAll("\\", "/"));
  const isPlain = !isAbsolute(path) && !path.includes("\0") && isWithin(written, root);
  const real = isPlain ? ifExists(() => realpathSync.native(written)) : undefined;
  if (isPlain && isWithin(real ?? root, root)) return real;
  throw new BelayError("INVALID_INPUT", `${JSON.stringify(path)} leads outside ${folder}, which a manifest may not do`);
}

export function requireWithin(folder: string, path: string): string {
  const real = findWithin(folder, path);
  if (!real) throw new BelayError("NOT_FOUND", `A manifest names ${JSON.stringify(path)}, which is not in ${folder}`);
  return real;
}
