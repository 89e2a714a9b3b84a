import type { Context } from "hono";
import { BelayError } from "../../errors.js";

/** A whole number from the query; 0 if it is absent. */
export function count({ req }: Context, name: string): number {
  const value = req.query(name) ?? "0";
  if (!/^\d{1,9}$/.test(value)) throw new BelayError("INVALID_INPUT", `"${name}" must be a whole number`);
  return Number(value);
}
