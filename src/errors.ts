import { getSystemErrorMap } from "node:util";

/** Stable names for what went wrong. docs/library.md says when each is used. */
export type ErrorCode =
  | "AMBIGUOUS_ID"
  | "BACKUP_MISSING"
  | "CONFIRMATION_REQUIRED"
  | "CONFLICT"
  | "DAMAGED"
  | "DISK_FULL"
  | "FOREIGN_HOME"
  | "HISTORY_EXPIRED"
  | "INVALID_INPUT"
  | "INVALID_SETTINGS"
  | "IO_ERROR"
  | "LIMIT_EXCEEDED"
  | "LOCK_TIMEOUT"
  | "MODEL_ERROR"
  | "NEWER_FORMAT"
  | "NOT_FOUND"
  | "NOTHING_TO_DO"
  | "READ_ONLY"
  | "REMOTE_ERROR"
  | "SESSION_BUSY"
  | "SESSION_CLOSED"
  | "SESSION_NOT_FOUND"
  | "UNREADABLE"
  | "UNSAFE_WORKSPACE"
  | "USAGE"
  | "WRONG_KEY";

/** An expected failure. Its message is one line that names the cause and, where there is one, the way out. */
export class BelayError extends Error {
  override readonly name: string = "BelayError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The `code` of any thrown value, such as "ENOENT". */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** Turns an error of the operating system into a typed one. Any other error is returned as it is. */
export function explain(error: unknown, action?: string): unknown {
  const code = codeOf(error);
  if (error instanceof BelayError || !code || !/^E[A-Z0-9]+$/.test(code)) return error;
  const { syscall, path } = error as NodeJS.ErrnoException;
  const reason = [...getSystemErrorMap().values()].find(([name]) => name === code)?.[1] ?? "system error";
  const attempt = action ?? [syscall ?? "access", path].filter(Boolean).join(" ");
  const isFull = code === "ENOSPC" || code === "EDQUOT";
  const advice = isFull ? "; the disk is full: free some space and try again" : "";
  return new BelayError(isFull ? "DISK_FULL" : "IO_ERROR", `Cannot ${attempt}: ${reason} (${code})${advice}`, {
    cause: error,
  });
}

/** Runs `work` and explains a system error that it throws. `action` completes "Cannot ...". */
export function attempt<T>(action: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw explain(error, action);
  }
}
