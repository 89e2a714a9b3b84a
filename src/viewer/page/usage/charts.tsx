import type { VNode } from "preact";
import { useState } from "preact/hooks";

/** One bar. `parts` stack, in the order of the legend. */
export interface Bar {
  label: string;
  /** Said in full where the label is short. */
  name: string;
  parts: number[];
  /** The total, in words. */
  figure: string;
}

const FIRST_BARS = 8;

export const sumOf = ({ parts }: Pick<Bar, "parts">): number => parts.reduce((sum, part) => sum + part, 0);

function Stack({ bar, top, side }: { bar: Bar; top: number; side: "width" | "height" }): VNode {
  return (
    <div class="stack">
      {bar.parts.map((part, index) => (
        <i key={index} class={`series-${index}`} style={{ [side]: `${(100 * part) / (top || 1)}%` }} />
      ))}
    </div>
  );
}

export function Legend({ names }: { names: string[] }): VNode {
  return (
    <p class="legend">
      {names.map((name, index) => (
        <span key={name}>
          <i class={`series-${index}`} />
          {name}
        </span>
      ))}
    </p>
  );
}

/** Upright bars along a time axis. The arrow keys and the pointer read out one of them. */
export function Columns({ bars, format }: { bars: Bar[]; format(value: number): string }): VNode {
  const [chosen, setChosen] = useState<number>();
  const index = Math.min(chosen ?? bars.findLastIndex((bar) => sumOf(bar) > 0), bars.length - 1);
  const highest = Math.max(...bars.map(sumOf)) || 1;
  const unit = 2 * 10 ** Math.floor(Math.log10(highest / 3));
  const top = Math.ceil(highest / unit) * unit;
  const reading = bars[index] ? `${bars[index].name}: ${bars[index].figure}` : "";
  function onKeyDown({ key }: KeyboardEvent): void {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) setChosen(Math.max(index + step, 0));
  }
  const ticks = new Set([bars[0], bars[bars.length >> 1], bars.at(-1)].map((bar) => bar?.label));
  return (
    <div class="chart">
      <p class="reading">{reading}</p>
      <div class="scale">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <div
        class="plot"
        role="slider"
        tabIndex={0}
        aria-label="Day"
        aria-valuemin={0}
        aria-valuemax={bars.length - 1}
        aria-valuenow={index}
        aria-valuetext={reading}
        onKeyDown={onKeyDown}
      >
        {bars.map((bar, at) => (
          <div key={bar.name} class={at === chosen ? "chosen" : ""} onPointerEnter={() => setChosen(at)}>
            <Stack bar={bar} top={top} side="height" />
          </div>
        ))}
      </div>
      <div class="ticks">
        {[...ticks].map((label) => (
          <span key={label}>{label}</span>
        ))}
      </div>
    </div>
  );
}

/** Lying bars, the longest first. */
export function Ranking({ bars }: { bars: Bar[] }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const sorted = bars.toSorted((a, b) => sumOf(b) - sumOf(a));
  const top = sorted[0] ? sumOf(sorted[0]) : 0;
  return (
    <>
      <ul class="ranking">
        {sorted.slice(0, showsAll ? undefined : FIRST_BARS).map((bar) => (
          <li key={bar.name} title={bar.name}>
            <span>{bar.label}</span>
            <b>{bar.figure}</b>
            <Stack bar={bar} top={top} side="width" />
          </li>
        ))}
      </ul>
      {!showsAll && bars.length > FIRST_BARS && (
        <button type="button" class="quiet small" onClick={() => setShowsAll(true)}>
          Show all {bars.length}
        </button>
      )}
    </>
  );
}
