/** `JSON.parse` takes any depth, but `JSON.stringify` and every provider give up somewhere past this. */
export const DEEPEST_NESTING = 500;
export const TOO_DEEP = "[nested too deeply]";

/** `JSON.stringify` for what was read from a transcript, which another program may have nested without end. */
export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const depths = new Map<unknown, number>();
    return JSON.stringify(value, function (this: unknown, _, inner: unknown) {
      const depth = (depths.get(this) ?? 0) + 1;
      if (typeof inner === "object") depths.set(inner, depth);
      return depth > DEEPEST_NESTING ? TOO_DEEP : inner;
    });
  }
}
