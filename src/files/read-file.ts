import fs from "node:fs";
import { readInto, withFile } from "../disk/read.js";
import { native } from "./paths.js";

// What was a file a moment ago may be a link or a pipe by now.
const ONLY_THIS_FILE = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** A workspace file's bytes. They lie in `scratch` if they fit, which spares an allocation for each small file. */
export function readWorkspaceFile(path: string, expectedSize: number, scratch?: Buffer): Buffer {
  return withFile(
    native(path),
    (fd) => {
      if (scratch && expectedSize < scratch.length) {
        const count = fs.readSync(fd, scratch, 0, expectedSize + 1, 0);
        if (count === expectedSize) return scratch.subarray(0, count);
      }
      return readInto(fd, Buffer.allocUnsafe(fs.fstatSync(fd).size), 0);
    },
    ONLY_THIS_FILE,
  );
}

export function isDenied(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "EACCES" || code === "EPERM" || code === "ENAMETOOLONG";
}
