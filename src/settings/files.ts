import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { HomeScope } from "../scope.js";
import type { FileScope } from "./types.js";

export interface SettingsFile {
  scope: FileScope;
  file: string;
}

export function homeFiles(home: HomeScope): SettingsFile[] {
  return [
    { scope: "user", file: join(home.dir, "settings.json") },
    { scope: "machine", file: join(home.dir, "settings.local.json") },
  ];
}

/** The project's `.claude` and `.belay`, lowest first, except where such a folder is a home and so not the project's. */
export function projectFolders(home: HomeScope, root: string): string[] {
  if (root === home.userHome) return [];
  const isHome = (folder: string): boolean => existsSync(folder) && realpathSync.native(folder) === home.dir;
  return [join(root, ".claude"), join(root, ".belay")].filter((folder) => !isHome(folder));
}

/** Lowest first: a local file outranks both shared ones. */
export function projectFiles(home: HomeScope, root: string): SettingsFile[] {
  const folders = projectFolders(home, root);
  return [
    ...folders.map((folder): SettingsFile => ({ scope: "project", file: join(folder, "settings.json") })),
    ...folders.map((folder): SettingsFile => ({ scope: "local", file: join(folder, "settings.local.json") })),
  ];
}
