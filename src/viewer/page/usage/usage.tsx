import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { DiskUse, UsageRow, UsageSum } from "../../../index.js";
import { printable } from "../../../text.js";
import { type HomeInfo, type UsageByAll, withQuery } from "../../protocol.js";
import { useRequest } from "../api.js";
import { Choice } from "../controls.js";
import { useTitle } from "../events.js";
import { DAY_MS, formatCost, formatCount, formatSize, nameOf, shortPath } from "../format.js";
import { Await, Empty } from "../states.js";
import { type Bar, Columns, Legend, Ranking, sumOf } from "./charts.js";

/** Over a longer span, days without use are left out. */
const MOST_DAYS = 400;
const PERIODS: [number, string][] = [
  [7, "7 days"],
  [30, "30 days"],
  [90, "90 days"],
  [0, "All time"],
];
const MEASURES: [boolean, string][] = [
  [true, "Cost"],
  [false, "Tokens"],
];
const TOKEN_KINDS = ["Input", "Output", "Cache write", "Cache read"];
const DATE = /^\d{4}-\d\d-\d\d$/;

const shortDay = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const dayAt = (time: number): string => new Date(time).toISOString().slice(0, 10);
const tokensOf = (sum?: UsageSum): number[] => (sum ? [sum.input, sum.output, sum.cacheCreation, sum.cacheRead] : []);

export function Usage({ home }: { home: HomeInfo }): VNode {
  const [days, setDays] = useState(0);
  const [isCost, setIsCost] = useState<boolean>();
  const today = dayAt(Date.now() - new Date().getTimezoneOffset() * 60_000);
  const since = days > 0 ? dayAt(Date.parse(today) - (days - 1) * DAY_MS) : undefined;
  const usage = useRequest<UsageByAll>(withQuery("/usage", { since }));
  const disk = useRequest<DiskUse>(usage.value || usage.failure ? "/disk" : undefined);
  const showsCost = isCost ?? usage.value?.day.totals.cost !== null;
  useTitle("Usage");
  return (
    <main class="scrolls">
      <div class="column usage">
        <header>
          <h1>Usage</h1>
          <Choice label="Measure" options={MEASURES} value={showsCost} onChange={setIsCost} />
          <Choice label="Period" options={PERIODS} value={days} onChange={setDays} />
        </header>
        <Await loaded={usage}>
          {(reports) => (
            <Spending reports={reports} isCost={showsCost} span={since ? [since, today] : []} home={home} />
          )}
        </Await>
        <Await loaded={disk}>{(use) => <Disk use={use} home={home} />}</Await>
      </div>
    </main>
  );
}

function Spending({
  reports,
  isCost,
  span,
  home,
}: {
  reports: UsageByAll;
  isCost: boolean;
  span: string[];
  home: HomeInfo;
}): VNode {
  const { totals, pricesDate, rows } = reports.day;
  if (totals.responses === 0)
    return (
      <Empty
        title="No usage in this period"
        text="Tokens and cost are counted from the model's responses in your sessions."
      />
    );
  function barOf(label: string, name: string, row: UsageRow | undefined): Bar {
    if (isCost) return { label, name, parts: [row?.cost ?? 0], figure: formatCost(row ? row.cost : 0) };
    return { label, name, parts: tokensOf(row), figure: formatCount(sumOf({ parts: tokensOf(row) })) };
  }
  const byDay = new Map(rows.map((row) => [row.key, row]));
  const days = everyDay([...span, ...byDay.keys()].filter((key) => DATE.test(key)).sort());
  const figures = [formatCost(totals.cost), ...tokensOf(totals).map(formatCount), formatCount(totals.responses)];
  const measure = isCost ? "Cost" : "Tokens";
  return (
    <>
      <dl class="totals card">
        {["Cost", ...TOKEN_KINDS, "Responses"].map((name, index) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figures[index]}</dd>
          </div>
        ))}
      </dl>
      <Card title={`${measure} by day`} legend={isCost ? undefined : TOKEN_KINDS}>
        <Columns
          bars={days.map((day) => barOf(shortDay.format(Date.parse(day)), day, byDay.get(day)))}
          format={isCost ? formatCost : formatCount}
        />
      </Card>
      <div class="halves">
        <Card title={`${measure} by model`}>
          <Ranking bars={reports.model.rows.map((row) => barOf(printable(row.key), row.key, row))} />
        </Card>
        <Card title={`${measure} by project`}>
          <Ranking
            bars={reports.project.rows.map((row) => barOf(nameOf(row.key), shortPath(row.key, home.userHome), row))}
          />
        </Card>
      </div>
      <p class="aside">
        Cost is an estimate, at the list prices of {pricesDate} or those in your settings.
        {totals.unpriced.length > 0 && ` It leaves out ${printable(totals.unpriced.join(", "))}, for lack of a price.`}
      </p>
    </>
  );
}

/** With the days between, so that a pause shows as one. */
function everyDay(sorted: string[]): string[] {
  const first = Date.parse(sorted[0] ?? "");
  const length = (Date.parse(sorted.at(-1) ?? "") - first) / DAY_MS + 1;
  return length <= MOST_DAYS
    ? Array.from({ length }, (_, index) => dayAt(first + index * DAY_MS))
    : [...new Set(sorted)];
}

function Disk({ use: { total, categories, projects }, home }: { use: DiskUse; home: HomeInfo }): VNode {
  const barOf = (label: string, name: string, parts: number[]): Bar => ({
    label,
    name,
    parts,
    figure: formatSize(sumOf({ parts })),
  });
  const folders = Object.entries(categories).filter(([, bytes]) => bytes > 0);
  return (
    <div class="halves">
      <Card title={`Disk use: ${formatSize(total)}`}>
        <Ranking bars={folders.map(([name, bytes]) => barOf(printable(name), name, [bytes]))} />
      </Card>
      <Card title="Disk use by project" legend={["Transcripts", "File history"]}>
        <Ranking
          bars={projects.map(({ path, transcripts, fileHistory }) =>
            barOf(nameOf(path), shortPath(path, home.userHome), [transcripts, fileHistory]),
          )}
        />
      </Card>
    </div>
  );
}

function Card({ title, legend, children }: { title: string; legend?: string[]; children: ComponentChildren }): VNode {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {legend && <Legend names={legend} />}
      </header>
      {children}
    </section>
  );
}
