import { BelayError } from "../../errors.js";
import type { FileScope, ProjectConfig, SettingChange, SettingEntry } from "../../home/config.js";
import { isObject, type KeyPath, merge, startsWith, valueAt } from "../../settings/json.js";
import { parseKey } from "../../settings/keys.js";
import { schemaAt } from "../../settings/validate.js";
import { plural } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell, note, table } from "../output.js";
import { entryRows, showValue } from "./show.js";

export async function get(cli: Cli, key: string): Promise<void> {
  const { config } = await cli.project();
  const value = await config.get(key);
  if (value === undefined) {
    const isWithheld = (await withheld(cli)).some((entry) => startsWith(parseKey(entry.key), parseKey(key)));
    throw new BelayError("NOT_FOUND", `${key} is not set${isWithheld ? ' until you run "belay trust"' : ""}`);
  }
  await cli.print(value, () => showValue(value));
}

export async function list(cli: Cli): Promise<void> {
  const { config, scope } = await cli.project();
  const entries = await config.list();
  await cli.print(entries, () => table(entryRows(entries, scope)));
  for (const warning of (await config.settings()).warnings) note(warning);
  const { length } = await withheld(cli);
  if (length > 0) note(`Left out until you run "belay trust": ${plural(length, "setting")} of this project`);
}

export async function set(
  cli: Cli,
  key: string,
  typed: string,
  options: { scope: FileScope; add?: boolean },
): Promise<void> {
  const { config } = await cli.project();
  const { parseTypedValue } = await import("../../settings/typed-value.js");
  const path = parseKey(key);
  const value = parseTypedValue(path, typed);
  const change = await config.update(path, (current) => (options.add ? added(key, current, value) : value), options);
  await cli.print(change, () => cell(`Set ${change.key} in ${change.file}`));
  await noteIfWithoutEffect(config, path, change);
}

export async function unset(cli: Cli, key: string, options: { scope: FileScope }): Promise<void> {
  const change = await (await cli.project()).config.unset(key, options);
  const outcome = change.changed ? `Removed ${change.key} from` : `${change.key} was not set in`;
  await cli.print(change, () => cell(`${outcome} ${change.file}`));
}

/** The project's settings that wait for trust. */
async function withheld(cli: Cli): Promise<SettingEntry[]> {
  const { config, scope } = await cli.project();
  return scope.home.readOnly || (await config.isTrusted()) ? [] : (await config.previewTrust()).settings;
}

function added(key: string, current: unknown, value: unknown): unknown {
  if (current === undefined || Array.isArray(current)) return merge(current, [value].flat());
  throw new BelayError("INVALID_INPUT", `${key} is not a list, so nothing can be added to it`);
}

async function noteIfWithoutEffect(config: ProjectConfig, path: KeyPath, { key, file }: SettingChange): Promise<void> {
  const { layers, warnings } = await config.settings();
  for (const warning of warnings) note(warning);
  const own = valueAt(layers.find((layer) => layer.file === file)?.values, path);
  const highest = layers.findLast((layer) => valueAt(layer.values, path) !== undefined);
  if (!schemaAt(path)) {
    note(`${key} is kept, but it is not a setting that Belay reads`);
  } else if (own === undefined && warnings.length === 0) {
    note(`${key} takes effect once you run "belay trust" in this project`);
  } else if (highest?.file && highest.file !== file && !Array.isArray(own) && !isObject(own)) {
    note(`${key} is also set in ${highest.file}, which wins here`);
  }
}
