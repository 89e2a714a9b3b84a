import { BelayError } from "../../errors.js";
import { readText } from "../../settings/text-file.js";
import { truncate } from "../../text.js";
import type { ActivePlugin } from "../plugins/active.js";
import { parseFrontMatter } from "./front-matter.js";

export interface Skill {
  /** What it is called by. A plugin's skills are `plugin:skill`. */
  name: string;
  /** With `when_to_use`, cut to the length that a listing for a model should have. */
  description: string;
  scope: "user" | "project" | "plugin";
  /** Its SKILL.md, or its file under commands/. */
  path: string;
  argumentHint: string | undefined;
  /** Rules to allow for the turn that uses it. Empty while its project is untrusted. */
  allowedTools: string[];
  disallowedTools: string[];
  /** Undefined while its project is untrusted. */
  model: string | undefined;
  userInvocable: boolean;
  modelInvocable: boolean;
}

/** A file that may be a skill. */
export interface SkillFile {
  name: string;
  scope: Skill["scope"];
  path: string;
  isCommand: boolean;
  plugin?: ActivePlugin;
  /** For a skill below the project's root: its folder, which goes before its name if that is taken. */
  qualifier?: string;
}

export interface LoadedSkill {
  skill: Skill;
  body: string;
  argumentNames: string[];
  plugin: ActivePlugin | undefined;
}

const MAX_DESCRIPTION = 1536;

export async function loadSkill(file: SkillFile, projectIsTrusted: boolean): Promise<LoadedSkill> {
  const { scope, path, plugin } = file;
  const { fields, body } = await parseFrontMatter((await readText(path)) ?? "", path);
  const text = (key: string): string | undefined => [fields.get(key) ?? []].flat().join(" ").trim() || undefined;
  const list = (key: string): string[] => [fields.get(key) ?? []].flat().flatMap(splitList);
  const flag = (key: string): boolean | undefined => {
    const value = text(key);
    if (value === undefined) return undefined;
    if (/^(true|yes|on|1|false|no|off|0)$/i.test(value)) return /^(true|yes|on|1)$/i.test(value);
    throw new BelayError("INVALID_INPUT", `${path}: ${key} must be true or false, not ${value}`);
  };
  const mayGrant = scope !== "project" || projectIsTrusted;
  // Only in a plugin does `name` count; elsewhere it is a label, and the folder gives the name.
  const ownName = (plugin && !file.isCommand && text("name")?.match(/^[^\s:]+$/)?.[0]) || file.name;
  const description = [text("description") ?? firstParagraph(body), text("when-to-use")].filter(Boolean).join(" ");
  const skill: Skill = {
    name: plugin ? `${plugin.name}:${ownName}` : ownName,
    description: truncate(description, MAX_DESCRIPTION),
    scope,
    path,
    argumentHint: text("argument-hint"),
    allowedTools: mayGrant ? list("allowed-tools") : [],
    disallowedTools: list("disallowed-tools"),
    model: mayGrant ? text("model") : undefined,
    userInvocable: flag("user-invocable") ?? true,
    modelInvocable: !flag("disable-model-invocation"),
  };
  return { skill, body, argumentNames: list("arguments"), plugin };
}

/** Splits at commas and spaces, except inside a rule's brackets: `Bash(git add *), Read`. */
function splitList(text: string): string[] {
  const items = [""];
  let depth = 0;
  // `Bash (ls)` must not become the wider rule `Bash`.
  for (const piece of text.split(/([()]|[\s,]+\(?)/)) {
    if (depth === 0 && /^[\s,]+$/.test(piece)) items.push("");
    else items[items.length - 1] += depth === 0 && piece.endsWith("(") ? "(" : piece;
    if (piece.endsWith("(")) depth++;
    else if (piece === ")" && depth > 0) depth--;
  }
  return items.filter(Boolean);
}

/** The first paragraph of prose; a heading only if there is none. */
function firstParagraph(body: string): string {
  const opening = truncate(body, MAX_DESCRIPTION * 8);
  const prose = opening.replace(/<!--[\s\S]*?-->|^#+ .*$/gm, "").trim() || opening.replace(/^#+ /, "");
  return (prose.split(/\n\s*\n/)[0] ?? "").replace(/\s+/g, " ").trim();
}
