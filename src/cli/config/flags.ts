import { BelayError } from "../../errors.js";
import { valueAt } from "../../settings/json.js";
import type { Cli } from "../cli.js";
import { formatTime, note, table } from "../output.js";
import { showValue } from "./show.js";

export async function flags(cli: Cli, name: string | undefined, { refresh }: { refresh?: boolean }): Promise<void> {
  const result = await (await cli.project()).config.flags({ refresh });
  const { values, fetchedAt, error } = result;
  if (error && !fetchedAt) throw new BelayError("REMOTE_ERROR", `Cannot fetch the flags: ${error}`);
  if (error && fetchedAt) note(`Cannot fetch the flags (${error}); these are from ${formatTime(fetchedAt)}`);
  if (name !== undefined) {
    const value = valueAt(values, [name]);
    if (value === undefined) throw new BelayError("NOT_FOUND", `There is no flag named ${name}`);
    return cli.print(value, () => showValue(value));
  }
  const rows = Object.entries(values).map(([flag, value]) => [flag, JSON.stringify(value)]);
  const none = fetchedAt ? "No flags." : 'No flags. Name their source with "belay config set flags.url URL".';
  await cli.print(result, () => table(rows) || none);
}
