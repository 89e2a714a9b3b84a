import type * as z from "zod/mini";
import { BelayError } from "../errors.js";

/**
 * Checks a value against a schema whose errors complete "KEY must be ...". `where` starts the message.
 * @internal
 */
export function checkShape<T>(schema: z.ZodMiniType<T>, value: unknown, where: string): T {
  const { data, error } = schema.safeParse(value);
  const [issue] = error?.issues ?? [];
  if (!issue) return data as T;
  const subject = issue.path.length > 0 ? `${where}: ${issue.path.join(".")}` : where;
  throw new BelayError("INVALID_INPUT", `${subject} must be ${issue.message}`);
}
