import { realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ifExists, listFolder } from "../../disk/read.js";
import { BelayError } from "../../errors.js";
import { isWithin } from "../../files/paths.js";
import { projectFolders } from "../../settings/files.js";
import { type Context, orSkip } from "../context.js";
import { isFolder } from "../paths.js";
import { activePlugins } from "../plugins/active.js";
import { type LoadedSkill, loadSkill, type Skill, type SkillFile } from "./skill.js";

/** A folder of skills or commands, or a single one. */
type Place = Omit<SkillFile, "name">;

const SKILL_FILE = /^skill\.md$/i;

export async function listSkills(context: Context): Promise<Skill[]> {
  const skills = [...(await discoverSkills(context)).values()].map(({ skill }) => skill);
  return skills.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The skills that count in a project, by name. */
export async function discoverSkills(context: Context): Promise<Map<string, LoadedSkill>> {
  const skills = new Map<string, LoadedSkill>();
  const seen = new Set<string>();
  for (const place of await placesOf(context)) {
    for (const file of await filesAt(context, place, place.path, "", new Set())) {
      await orSkip(context.home, `the skill ${file.name}`, async () => {
        const real = ifExists(() => realpathSync.native(file.path));
        const identity = `${file.plugin?.name}\0${real}`;
        if (!real || seen.has(identity)) return;
        if (!SKILL_FILE.test(basename(real))) checkReach(context, file, real);
        const loaded = await loadSkill(file, context.trusted);
        if (file.qualifier && skills.has(file.name)) loaded.skill.name = `${file.qualifier}:${file.name}`;
        if (skills.has(loaded.skill.name)) return;
        seen.add(identity);
        skills.set(loaded.skill.name, loaded);
      });
    }
  }
  return skills;
}

/** Strongest first. Plugins lead only so that no folder can pass for `plugin:skill`. */
async function placesOf(context: Context): Promise<Place[]> {
  const { home, root, cwd } = context;
  const below: string[] = [];
  for (let folder = cwd; folder !== root && isWithin(folder, root); folder = dirname(folder)) below.unshift(folder);
  const owners: Omit<Place, "isCommand">[] = [
    { scope: "user", path: home.dir },
    ...[root, ...below].flatMap((folder) =>
      projectFolders(home, folder)
        .reverse()
        .map((path) => ({ scope: "project" as const, path, qualifier: relative(root, folder) })),
    ),
  ];
  return [
    ...(await activePlugins(context)).flatMap((plugin): Place[] => [
      ...plugin.skills.map((path) => ({ scope: "plugin" as const, path, isCommand: false, plugin })),
      ...plugin.commands.map((path) => ({ scope: "plugin" as const, path, isCommand: true, plugin })),
    ]),
    ...owners.map((owner) => ({ ...owner, path: join(owner.path, "skills"), isCommand: false })),
    ...owners.map((owner) => ({ ...owner, path: join(owner.path, "commands"), isCommand: true })),
  ];
}

/** `name` is the way from the place to `path`, with colons. Skills lie one folder down, commands at any depth. */
async function filesAt(
  context: Context,
  place: Place,
  path: string,
  name: string,
  visited: Set<string>,
): Promise<SkillFile[]> {
  const found = await orSkip(context.home, path, async (): Promise<SkillFile[]> => {
    if (!isFolder(path)) {
      const isSkill = place.isCommand ? /\.md$/i.test(path) : !name && SKILL_FILE.test(basename(path));
      const ownName = place.isCommand ? (name || basename(path)).slice(0, -".md".length) : basename(dirname(path));
      return isSkill ? [{ ...place, path, name: ownName }] : [];
    }
    const real = realpathSync.native(path);
    if (visited.has(real)) return [];
    visited.add(real);
    if (place.isCommand) checkReach(context, { ...place, path }, real);
    const entries = listFolder(path).sort();
    const own = place.isCommand ? undefined : entries.find((entry) => SKILL_FILE.test(entry));
    if (own && (name || place.plugin)) {
      return [
        { ...place, path: join(path, own), name: path === place.plugin?.root ? place.plugin.name : basename(path) },
      ];
    }
    if (name && !place.isCommand) return [];
    const files: SkillFile[][] = [];
    for (const entry of entries.filter((entry) => !entry.startsWith("."))) {
      files.push(await filesAt(context, place, join(path, entry), name ? `${name}:${entry}` : entry, visited));
    }
    return files.flat();
  });
  return found ?? [];
}

/** A description goes to the model, so a cloned project's link must not make a private file into one. */
function checkReach({ root, trusted }: Context, { scope, path }: Place, real: string): void {
  if (scope === "project" && !trusted && !isWithin(real, root)) {
    throw new BelayError("INVALID_INPUT", `${path} links outside the project; run \`belay trust\` to use it`);
  }
}
