import { parseJson } from "../../disk/read.js";
import { BelayError } from "../../errors.js";
import { loadPermissions, type PermissionModeName, type PermissionWarning } from "../../home/permissions.js";
import { isObject } from "../../settings/json.js";
import { plural } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell, note, paint, table } from "../output.js";

const COLOURS = { allow: "green", ask: "yellow", deny: "red" } as const;

export async function check(
  cli: Cli,
  tool: string,
  inputJson: string,
  { permissionMode }: { permissionMode?: PermissionModeName },
): Promise<void> {
  const input = parseJson(inputJson);
  if (!isObject(input)) {
    throw new BelayError("USAGE", `The tool's input must be a JSON object, such as '{"command": "npm test"}'`);
  }
  const permissions = await loadPermissions((await cli.project()).scope, { mode: permissionMode });
  const result = permissions.check(tool, input);
  const { decision, rule, source, reason } = result;
  const suggestions = decision === "ask" ? permissions.suggest(tool, input) : [];
  const { mode, warnings } = permissions;
  warn(warnings);
  await cli.print({ ...result, mode, suggestions, warnings }, () => {
    const details = [...(rule ? [["  rule", rule]] : []), ["  source", source]];
    const remedies = suggestions.map((suggestion) => ["  to allow", suggestion]);
    return `${paint(COLOURS[decision], decision)}: ${cell(reason)}\n${table([...details, ...remedies])}`;
  });
}

export async function list(cli: Cli): Promise<void> {
  const project = await cli.project();
  const { mode, rules, warnings } = await loadPermissions(project.scope);
  const trusted = await project.config.isTrusted();
  warn(warnings);
  await cli.print({ mode, trusted, rules, warnings }, () => {
    const sections = [...new Set(rules.map(({ source }) => source))].map((file) => {
      const rows = rules
        .filter(({ source }) => source === file)
        .map(({ effect, rule, resolves }) => [`  ${effect}`, rule, resolves.join(", ")]);
      return `${paint("bold", cell(file))}\n${table(rows)}`;
    });
    const trust = trusted ? "" : " The project's own allow rules count only after `belay trust`.";
    return [...sections, `${plural(rules.length, "rule")}, ${mode} mode.${trust}`].join("\n\n");
  });
}

export async function forget(cli: Cli, rules: string[]): Promise<void> {
  await (await loadPermissions((await cli.project()).scope)).forget(rules);
  await cli.print({ forgotten: rules }, () => `Forgot ${plural(rules.length, "rule")}.`);
}

function warn(warnings: PermissionWarning[]): void {
  for (const { source, message } of warnings) note(message.includes(source) ? message : `${source}: ${message}`);
}
