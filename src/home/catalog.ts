import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { HistoryFilter } from "../catalog/filter.js";
import type { SearchHit, SearchOptions } from "../catalog/search/search.js";
import type { SearchIndex } from "../catalog/search/search-index.js";
import type { UsageOptions, UsageReport } from "../catalog/usage/report.js";
import { ifExists } from "../disk/read.js";
import type { HomeScope } from "../scope.js";
import { loadSettings } from "../settings/load.js";
import { problemWith } from "../settings/problems.js";
import { locateSession } from "../transcript/layout.js";
import { findProjectRoot } from "./project-root.js";

export type { HistoryFilter } from "../catalog/filter.js";
export type { ReadProgress } from "../catalog/reading/threads.js";
export type { SearchRole } from "../catalog/search/passages.js";
export type { SearchHit, SearchOptions } from "../catalog/search/search.js";
export type { Tokens, UsageGrouping, UsageOptions, UsageReport, UsageRow, UsageSum } from "../catalog/usage/report.js";
export type { DoctorOptions, DoctorReport, Problem, ProblemKind } from "./doctor/types.js";

/**
 * Wires search and usage to a home. Each is loaded on first use.
 * @internal
 */
export class Catalog {
  private index: Promise<SearchIndex> | undefined;

  /** @param ownHome Whose settings give the prices. */
  constructor(
    private readonly scope: HomeScope,
    private readonly ownHome: string,
  ) {}

  async search(text: string, options: SearchOptions): Promise<SearchHit[]> {
    this.index ??= import("../catalog/search/search-index.js").then(({ SearchIndex }) => new SearchIndex(this.scope));
    const [index, { search }] = await Promise.all([this.index, import("../catalog/search/search.js")]);
    return search(index, this.projectOf, text, this.resolved(options));
  }

  async usage(options: UsageOptions): Promise<UsageReport> {
    const { scope, projectOf } = this;
    const { values, problems } = await loadSettings({ ...scope, dir: this.ownHome }, undefined);
    const problem = problemWith(problems, "prices");
    if (problem) scope.notify(`${problem.message}. Prices that it would set are not used`);
    const { reportUsage } = await import("../catalog/usage/usage.js");
    return reportUsage({ scope, prices: values.prices, projectOf }, this.resolved(options));
  }

  async close(): Promise<void> {
    await (await this.index)?.close();
  }

  private readonly projectOf = (cwd: string): string => findProjectRoot(cwd, this.scope.userHome);

  /** With the project's own path for a folder in it, which need not exist any more, and a whole id for a prefix. */
  private resolved<Options extends HistoryFilter & { sessionId?: string }>(options: Options): Options {
    const { project, sessionId } = options;
    const real = (folder: string): string => ifExists(() => realpathSync.native(folder)) ?? resolve(folder);
    return {
      ...options,
      project: project === undefined ? undefined : this.projectOf(real(project)),
      sessionId: sessionId === undefined ? undefined : locateSession(this.scope.dir, sessionId).id,
    };
  }
}
