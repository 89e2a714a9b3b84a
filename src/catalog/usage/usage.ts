import { dirname, join } from "node:path";
import { BelayError } from "../../errors.js";
import { readCache, writeCache } from "../cache-file.js";
import { periodOf } from "../filter.js";
import { digestOf, findTranscripts } from "../reading/transcripts.js";
import { Days } from "./days.js";
import { currentLedger, ledgerFile } from "./ledger.js";
import { PRICES_DATE } from "./prices.js";
import { addUp, GROUPINGS, type UsageContext, type UsageOptions, type UsageReport } from "./report.js";

/** The last report, with all that it depended on. */
interface Remembered {
  question: string;
  days: [quarter: number, day: string][];
  report: UsageReport;
}

/** Asked the same again with no transcript changed, it does not even load the ledger. */
export async function reportUsage(context: UsageContext, options: UsageOptions): Promise<UsageReport> {
  const { by = "day", project, sessionId, onProgress } = options;
  if (!GROUPINGS.includes(by)) throw new BelayError("INVALID_INPUT", `Usage is grouped by ${GROUPINGS.join(", ")}`);
  const { scope, prices } = context;
  const period = periodOf(options);
  const transcripts = findTranscripts(scope.dir, { notify: scope.notify });
  const question = JSON.stringify([digestOf(transcripts), by, sessionId, period, prices, PRICES_DATE]);
  // Which project a folder belongs to can change while the transcripts do not.
  const file =
    by !== "project" &&
    project === undefined &&
    scope.cacheDir &&
    join(dirname(ledgerFile(scope.cacheDir)), "last-report");
  const last: Remembered | null = JSON.parse((file && readCache(file)?.toString()) || "null");
  if (last?.question === question && Days.stillHold(last.days)) return last.report;

  const ledger = await currentLedger(scope, transcripts, onProgress);
  const days = new Days();
  const report = addUp(ledger, context, { by, project, sessionId, ...period }, days);
  if (file && ledger.entries.length === transcripts.length) {
    writeCache(file, Buffer.from(JSON.stringify({ question, days: [...days.byQuarter], report } satisfies Remembered)));
  }
  return report;
}
