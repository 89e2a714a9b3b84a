import { BelayError } from "../errors.js";
import { recordedProjectPath } from "../transcript/layout.js";

/** What both a search and a usage report can be narrowed to. */
export interface HistoryFilter {
  /** A project's folder, or one inside it. */
  project?: string;
  /** A time, or a local day such as "2026-03-01". Both ends are included. */
  since?: string | Date;
  until?: string | Date;
}

/** The project that a working directory belongs to. */
export type ProjectOf = (cwd: string) => string;

/** Names the project of each transcript: the one recorded for its folder, else that of where its session began. */
export function projectNamer(projectOf: ProjectOf): (folder: string, cwd: string) => string {
  const known = new Map<string, string>();
  return (folder, cwd) => {
    const key = `${folder}\0${cwd}`;
    const project = known.get(key) ?? recordedProjectPath(folder) ?? (cwd && projectOf(cwd));
    known.set(key, project);
    return project;
  };
}

/** The first and last millisecond that count. A record without a time has 0, and passes only if neither is given. */
export function periodOf({ since, until }: HistoryFilter): { from: number; to: number } {
  const from = since === undefined ? (until === undefined ? Number.MIN_SAFE_INTEGER : 1) : parseTime(since, "00:00");
  const to = until === undefined ? Number.MAX_SAFE_INTEGER : parseTime(until, "23:59:59.999");
  if (from > to) throw new BelayError("INVALID_INPUT", "The period ends before it starts: swap since and until");
  return { from, to };
}

function parseTime(value: string | Date, timeOfDay: string): number {
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.getTime();
  const [, year, month, day, time = timeOfDay] =
    /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d.*))?$/.exec(`${value}`.trim()) ?? [];
  const date = `${year}-${month}-${day}`;
  const parsed = Date.parse(`${date}T${time}`);
  // The parser takes 30 February for a day in March.
  if (!Number.isNaN(parsed) && new Date(date).toISOString().startsWith(date)) return parsed;
  throw new BelayError("INVALID_INPUT", `"${value}" is not a date: write 2026-03-01 or 2026-03-01T14:30`);
}
