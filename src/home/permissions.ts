import { dirname, join, resolve } from "node:path";
import { realPath } from "../permissions/paths/file-system.js";
import { expandHome } from "../permissions/paths/names.js";
import type { GrantStore } from "../permissions/policy.js";
import type { WrittenRule } from "../permissions/rules/rule.js";
import type { PermissionModeName, Permissions, Places } from "../permissions/types.js";
import type { ProjectScope } from "../scope.js";
import { homeFiles, projectFiles } from "../settings/files.js";
import { requireValid } from "../settings/problems.js";
import type { Settings, SettingsLayer } from "../settings/types.js";
import { type ProjectEntry, projectEntry, readHomeIndex, updateHomeIndex } from "../state/home-index.js";
import { ProjectConfig } from "./config.js";

export type {
  CheckOptions,
  Grant,
  PermissionDecision,
  PermissionMode,
  PermissionModeName,
  PermissionResult,
  PermissionRule,
  Permissions,
  PermissionWarning,
} from "../permissions/types.js";

export interface PermissionOptions {
  /** By default, `permissions.defaultMode` from settings. */
  mode?: PermissionModeName;
}

/** Throws INVALID_SETTINGS if a settings file cannot be read, since it may hold deny rules. */
export async function loadPermissions(scope: ProjectScope, options: PermissionOptions = {}): Promise<Permissions> {
  const [{ Policy }, settings, saved] = await Promise.all([
    import("../permissions/policy.js"),
    new ProjectConfig(scope).settings(),
    grantStore(scope),
  ]);
  requireValid(settings);
  const { layers, values, problems } = settings;
  const disablingBypass = layers.find((layer) => layer.values.permissions?.disableBypassPermissionsMode);
  return new Policy({
    rules: layers.toReversed().flatMap((layer) => rulesOf(layer, scope)),
    saved,
    places: placesOf(scope, settings),
    mode: options.mode ?? values.permissions.defaultMode ?? "default",
    bypassDisabledBy: disablingBypass && sourceOf(disablingBypass),
    warnings: problems
      .filter(({ path: [key = "permissions"] }) => key === "permissions")
      .map((problem) => ({ rule: null, source: sourceOf(problem), message: problem.message })),
  });
}

function sourceOf({ file }: { file: string | undefined }): string {
  return file ?? "flags";
}

function rulesOf(layer: SettingsLayer, { root, cwd }: ProjectScope): WrittenRule[] {
  const source = sourceOf(layer);
  const anchor = { user: dirname(source), machine: dirname(source), project: root, local: cwd, flags: cwd }[
    layer.scope
  ];
  return (["deny", "ask", "allow"] as const).flatMap((effect) =>
    (layer.values.permissions?.[effect] ?? []).map((text) => ({ text, effect, source, anchor })),
  );
}

function placesOf({ home, root, cwd }: ProjectScope, { values }: Settings): Places {
  const { userHome } = home;
  const additional = values.permissions.additionalDirectories.map((path) => resolve(root, expandHome(path, userHome)));
  // Where one of these is a link, its target needs the same care under whatever name.
  const settingsFiles = [...homeFiles(home), ...projectFiles(home, root)].map(({ file }) => file);
  const linkable = [...settingsFiles, ...[".belay", ".claude", ".git", ".mcp.json"].map((name) => join(root, name))];
  return {
    root,
    cwd,
    userHome,
    workingFolders: [root, ...additional.map(realPath)],
    protectedPaths: [home.dir, ...linkable.map(realPath).filter((real) => !linkable.includes(real))],
    ignoresCase: process.platform === "darwin" || process.platform === "win32",
  };
}

async function grantStore({ home, root }: ProjectScope): Promise<GrantStore> {
  const grantsIn = ({ allowedTools }: ProjectEntry = {}): string[] =>
    Array.isArray(allowedTools) ? allowedTools.filter((rule) => typeof rule === "string") : [];
  return {
    file: join(home.dir, "belay.json"),
    rules: grantsIn((await readHomeIndex(home)).projects[root]),
    update: (change) =>
      updateHomeIndex(home, (index) => {
        const entry = projectEntry(index, root);
        entry.allowedTools = change(grantsIn(entry));
        return entry.allowedTools;
      }),
  };
}
