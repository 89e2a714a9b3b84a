import { existsSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import picomatch from "picomatch";
import * as z from "zod/mini";
import { plural } from "../../index.js";
import { absolutePath, defineTool, described, shortPath } from "./define.js";
import { ripgrep } from "./ripgrep.js";
import type { Tool } from "./tool.js";

const MOST_FILES = 200;

export const glob: Tool = defineTool({
  name: "Glob",
  description: "Finds files by a pattern such as src/**/*.ts, newest first. Git-ignored files are left out.",
  input: {
    pattern: z.string().check(z.minLength(1)),
    path: z.optional(described(z.string(), "The folder to search; the current one by default")),
  },
  prepare(input, context) {
    // The pattern's leading folders move the search, so they become part of the path that is judged.
    const [folders = ""] = /^[^*?[{(!\\]*\//.exec(input.pattern) ?? [];
    const start = absolutePath(input.path ?? ".", context);
    const path = folders.startsWith("~/") ? absolutePath(folders, context) : resolve(start, folders);
    const pattern = input.pattern.slice(folders.length) || "*";
    async function run(): Promise<{ text: string }> {
      const matches = picomatch(pattern, { dot: true });
      const found: { file: string; changed: number }[] = [];
      for await (const file of existsSync(path) ? ripgrep(["--files", "--null"], path, "\0", context) : []) {
        if (matches(relative(path, file)) && context.permissions.canRead(file))
          found.push({ file, changed: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 });
      }
      found.sort((a, b) => b.changed - a.changed || (a.file < b.file ? -1 : 1));
      const lines = found.slice(0, MOST_FILES).map(({ file }) => shortPath(file, context));
      if (found.length > MOST_FILES) lines.push(`[And ${plural(found.length - MOST_FILES, "older file")}]`);
      return { text: lines.join("\n") || "No files found" };
    }
    return { input: { pattern, path }, run };
  },
});
