import type { UsageOptions, UsageReport, UsageSum } from "../../index.js";
import type { Cli } from "../cli.js";
import { cell, table } from "../output.js";
import { withProgress } from "./progress.js";

const HEADINGS = ["responses", "input", "output", "cache write", "cache read", "cost"];

export async function usage(cli: Cli, options: UsageOptions & { session?: string; features?: boolean }): Promise<void> {
  const home = await cli.home();
  if (options.features) {
    const uses = await home.config.featureUse();
    return cli.print(
      uses,
      () => table(uses.map(({ feature, count }) => [feature, grouped(count)])) || "Nothing counted yet.",
    );
  }
  const report = await withProgress("Reading", (onProgress) =>
    home.usage({ ...options, sessionId: options.session, onProgress }),
  );
  await cli.print(report, () => describe(report));
}

function describe({ by, rows, totals, pricesDate }: UsageReport): string {
  if (rows.length === 0) return "No usage recorded. For Claude Code's, add --from ~/.claude.";
  const figures = [HEADINGS, ...[...rows, totals].map(figuresOf)];
  const widths = HEADINGS.map((_, column) =>
    figures.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const keys = [by, ...rows.map(({ key }) => key || "unknown"), "total"];
  const lines = figures.map((row, at) => [
    keys[at] ?? "",
    ...row.map((text, column) => text.padStart(widths[column] ?? 0)),
  ]);
  const notes = [`Cost is in USD, at the list prices of ${pricesDate} unless settings give others.`];
  if (totals.unpriced.length > 0) {
    notes.push(
      cell(`Unpriced, and so not in the cost: ${totals.unpriced.join(", ")}.`),
      `To price one: belay config set prices.MODEL '{"input":3,"output":15,"cacheCreation":3.75,"cacheRead":0.3}'`,
    );
  }
  return `${table(lines)}\n\n${notes.join("\n")}`;
}

function figuresOf({ responses, input, output, cacheCreation, cacheRead, cost, unpriced }: UsageSum): string[] {
  const dollars = cost && cost < 0.005 ? "<$0.01" : `$${grouped(cost?.toFixed(2) ?? "")}`;
  const price = cost === null ? "unpriced" : unpriced.length > 0 ? `${dollars} + unpriced` : dollars;
  return [...[responses, input, output, cacheCreation, cacheRead].map(grouped), price];
}

function grouped(value: number | string): string {
  return `${value}`.replace(/\B(?=(\d{3})+(\.|$))/g, ",");
}
