import { plural, truncate } from "../../text.js";

/** Keeps the start and the end of a stream of text, so that memory does not grow with a command's output. */
export class BoundedText {
  private start = "";
  private end = "";
  private length = 0;
  private readonly half: number;

  constructor(limit: number) {
    this.half = Math.max(1, Math.floor(limit / 2));
  }

  add(text: string): void {
    const opening = this.end ? "" : truncate(text, this.half - this.start.length);
    this.start += opening;
    this.end += text.slice(opening.length);
    this.length += text.length;
    if (this.end.length > this.half * 4) this.end = this.end.slice(-this.half);
  }

  toString(): string {
    const end = this.end.slice(-this.half).replace(/^[\udc00-\udfff]/, "");
    const omitted = this.length - this.start.length - end.length;
    return omitted === 0 ? this.start + end : `${this.start}\n[${plural(omitted, "character")} left out]\n${end}`;
  }
}
