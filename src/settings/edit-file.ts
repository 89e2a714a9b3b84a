import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { withLock } from "../disk/lock.js";
import { ifExists } from "../disk/read.js";
import { sys } from "../disk/sys.js";
import { replaceFile } from "../disk/write.js";
import { attempt } from "../errors.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { type KeyPath, valueAt } from "./json.js";
import { editJsonc } from "./jsonc-edit.js";
import { parseJsonc } from "./jsonc-syntax.js";
import { formatKey, parseKey } from "./keys.js";
import { readTextFile } from "./text-file.js";

/**
 * Changes one key of a JSONC file and keeps the rest as it was typed. `change` gets the present value and returns the
 * new one, or undefined to remove the key. The edit is locked, atomic and goes through links; a file that does not
 * parse is left alone. Resolves to whether anything changed.
 */
export async function editJsoncFile(
  home: HomeScope,
  file: string,
  key: string | KeyPath,
  change: (current: unknown) => unknown,
): Promise<boolean> {
  requireWritable(home);
  const path = parseKey(key);
  // One lock in the home for all files, so that none is left in a project or among a user's dotfiles.
  return withLock(join(home.dir, "settings.lock"), async () => {
    const saved = await readTextFile(file);
    const text = saved?.text ?? "";
    const value = change(valueAt(parseJsonc(text, file), path));
    const edited = editJsonc(text, file, path, value);
    if (edited === text) return false;
    // A file that reads well must not be replaced by one that does not.
    parseJsonc(edited, `The new value of ${formatKey(path)}`);
    const target = attempt(`write ${file}`, () => linkTarget(file));
    const mode = saved && fs.statSync(target).mode & 0o777;
    // Replacing needs only the folder's leave, but a file made read-only is meant to stay as it is.
    if (saved) attempt(`write ${file}`, () => fs.accessSync(target, fs.constants.W_OK));
    replaceFile(target, saved ? saved.encode(edited) : edited, { mode });
    if (mode !== undefined && (fs.statSync(target).mode & 0o777) !== mode) sys.chmod(target, mode);
    return true;
  });
}

/** Where a write to `path` lands, even if that file does not exist yet. */
export function linkTarget(path: string): string {
  const real = ifExists(() => fs.realpathSync.native(path));
  if (real) return real;
  const folder = linkTarget(dirname(path));
  const own = join(folder, basename(path));
  const link = ifExists(() => fs.readlinkSync(own));
  return link === undefined ? own : linkTarget(resolve(folder, link));
}
