import { existsSync } from "node:fs";
import { parseJson } from "../../disk/read.js";
import { BelayError } from "../../errors.js";
import type { Home } from "../../home/home.js";
import { HARMLESS_TOOLS } from "../../session/claude-code/tools.js";
import { editJsoncFile } from "../../settings/edit-file.js";
import { isObject, type JsonObject } from "../../settings/json.js";
import { readText } from "../../settings/text-file.js";
import { TOOL_EVENTS, TURN_EVENTS } from "./event.js";

/** Every tool but those known to change nothing, for which the client then starts no process. */
const MATCHER = `^(?!(${HARMLESS_TOOLS.join("|")})$)`;
/** In seconds. A first checkpoint of a large project can take longer than the client waits by default. */
const TIMEOUT = 600;
const EVENTS = [...TURN_EVENTS, ...TOOL_EVENTS];
const OWN_COMMAND = /(^|[\s/'"])belay(\.cjs|@\S+)?['"]? hook( --home (\S+|'.*'))?$/;

/**
 * Adds Belay's hooks to a settings file of Claude Code, in place of any that it had before, and keeps the rest as it
 * was typed. `command` is the shell command that runs `belay hook`. Resolves to whether the file changed.
 */
export async function installHooks(home: Home, file: string, command: string): Promise<boolean> {
  if (!OWN_COMMAND.test(command))
    throw new BelayError("INVALID_INPUT", 'The command must end in "belay hook", with or without --home DIR');
  const events = await readHooks(file);
  const hooks = [{ type: "command", command, timeout: TIMEOUT }];
  let isChanged = false;
  for (const event of EVENTS) {
    const own = TOOL_EVENTS.includes(event) ? { matcher: MATCHER, hooks } : { hooks };
    const groups = (events[event] ?? []) as unknown[];
    const isThere = JSON.stringify(groups.filter(holdsOwn)) === JSON.stringify([own]);
    if (isThere) continue;
    await editJsoncFile(home.scope, file, ["hooks", event], (now) => [...withoutOwn(now), own]);
    isChanged = true;
  }
  return isChanged;
}

/** Takes Belay's hooks out again, and nothing else. Resolves to whether the file changed. */
export async function uninstallHooks(home: Home, file: string): Promise<boolean> {
  if (!existsSync(file)) return false;
  const events = await readHooks(file);
  const installed = EVENTS.filter((event) => ((events[event] ?? []) as unknown[]).some(holdsOwn));
  const unlessEmpty = (value: unknown): unknown => (Object.keys(value ?? {}).length > 0 ? value : undefined);
  for (const event of installed)
    await editJsoncFile(home.scope, file, ["hooks", event], (now) => unlessEmpty(withoutOwn(now)));
  if (installed.length > 0 && !unlessEmpty(await readHooks(file)))
    await editJsoncFile(home.scope, file, ["hooks"], unlessEmpty);
  return installed.length > 0;
}

/** Checks the whole file first, so that it is never left with only some of the hooks. */
async function readHooks(file: string): Promise<JsonObject> {
  const text = (await readText(file)) ?? "";
  const settings = text.trim() ? parseJson(text) : {};
  const refuse = (problem: string): BelayError =>
    new BelayError("INVALID_SETTINGS", `${file} was left as it is: ${problem}`);
  if (!isObject(settings))
    throw refuse("it is not a strict JSON object, which Claude Code needs (no comments or trailing commas)");
  const { hooks = {} } = settings;
  if (!isObject(hooks)) throw refuse("its `hooks` is not an object");
  const odd = EVENTS.find((event) => !Array.isArray(hooks[event] ?? []));
  if (odd) throw refuse(`its \`hooks.${odd}\` is not a list`);
  return hooks;
}

function isOwn(handler: unknown): boolean {
  return isObject(handler) && typeof handler.command === "string" && OWN_COMMAND.test(handler.command);
}

function holdsOwn(group: unknown): group is { hooks: unknown[] } {
  return isObject(group) && Array.isArray(group.hooks) && group.hooks.some(isOwn);
}

function withoutOwn(groups: unknown): unknown[] {
  return (Array.isArray(groups) ? groups : []).flatMap((group) => {
    if (!holdsOwn(group)) return [group];
    const hooks = group.hooks.filter((handler) => !isOwn(handler));
    return hooks.length > 0 ? [{ ...group, hooks }] : [];
  });
}
