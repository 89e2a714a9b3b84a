import { lstatSync } from "node:fs";
import { basename, join } from "node:path";
import { ifExists, listFolder, sizeOf } from "../../disk/read.js";
import type { HomeScope } from "../../scope.js";
import { listProjects } from "../projects.js";

/** In bytes. */
export interface DiskUse {
  total: number;
  /** By the home's top-level folders; its own files are "other". */
  categories: Record<string, number>;
  /** Largest first. */
  projects: { path: string; transcripts: number; fileHistory: number }[];
}

export function diskUse(scope: HomeScope): DiskUse {
  const categories = new Map<string, number>();
  for (const name of listFolder(scope.dir)) {
    const path = join(scope.dir, name);
    const category = ifExists(() => lstatSync(path).isDirectory()) ? name : "other";
    categories.set(category, (categories.get(category) ?? 0) + sizeOf(path));
  }
  const projects = listProjects(scope).map(({ path, folder }) => ({
    path,
    transcripts: sizeOf(folder),
    fileHistory: sizeOf(join(scope.dir, "file-history", basename(folder))),
  }));
  return {
    total: [...categories.values()].reduce((sum, bytes) => sum + bytes, 0),
    categories: Object.fromEntries([...categories].sort((a, b) => b[1] - a[1])),
    projects: projects.sort((a, b) => b.transcripts + b.fileHistory - a.transcripts - a.fileHistory),
  };
}
