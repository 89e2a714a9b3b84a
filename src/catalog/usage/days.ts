/** Every time zone's offset is a multiple of this. */
const QUARTER_HOUR_MS = 900_000;

/** Names the local day of a time, and remembers what it has answered. */
export class Days {
  readonly byQuarter = new Map<number, string>();

  /** Whether the time zone still gives these answers. */
  static stillHold(answers: [quarter: number, day: string][]): boolean {
    return answers.every(([quarter, day]) => dayOf(quarter) === day);
  }

  of(time: number): string {
    if (time === 0) return "undated";
    const quarter = Math.floor(time / QUARTER_HOUR_MS);
    return this.byQuarter.get(quarter) ?? (this.byQuarter.set(quarter, dayOf(quarter)).get(quarter) as string);
  }
}

function dayOf(quarter: number): string {
  const date = new Date(quarter * QUARTER_HOUR_MS);
  const twoDigits = (value: number): string => `${value < 10 ? "0" : ""}${value}`;
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}
