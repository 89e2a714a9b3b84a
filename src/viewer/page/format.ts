import { printable } from "../../text.js";
import { asTyped } from "../../transcript/records.js";

export const DAY_MS = 86_400_000;
const SIZES = ["B", "kB", "MB", "GB", "TB"];

const clock = new Intl.DateTimeFormat("en", { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

export function formatDay(time: string | number): string {
  const day = calendar.format(new Date(time));
  if (day === calendar.format(Date.now())) return "Today";
  return day === calendar.format(Date.now() - DAY_MS) ? "Yesterday" : day;
}

export function formatClock(time: string): string {
  return clock.format(new Date(time));
}

/** Empty if the time is not valid. */
export function formatTime(time = ""): string {
  return Number.isNaN(Date.parse(time)) ? "" : `${formatDay(time)}, ${formatClock(time)}`;
}

export const formatCount = compact.format;

export function formatCost(cost: number | null): string {
  if (cost === null) return "No price";
  return cost > 0 && cost < 0.005 ? "<$0.01" : dollars.format(cost);
}

export function formatSize(bytes: number): string {
  const unit = Math.min(SIZES.length - 1, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** unit).toPrecision(3))} ${SIZES[unit]}`;
}

export function nameOf(path: string): string {
  return printable(path.split("/").at(-1) || path || "Unknown project");
}

export function shortPath(path: string, userHome: string): string {
  return printable(`${path}/`.startsWith(`${userHome}/`) ? `~${path.slice(userHome.length)}` : path);
}

/** A prompt or a session's title. */
export function titleOf(text: string | undefined): string {
  return printable(asTyped(text || "Untitled"));
}
