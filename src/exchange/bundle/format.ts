// A bundle is a first line, and then parts: each a line of JSON, followed by `stored` bytes of Brotli.
import type { SideFile } from "../session-copy.js";

export const FORMAT = 1;
export const SIGNATURE = "belay-bundle";

export const LIMITS = {
  /** The line that describes a part. */
  header: 16 * 1024,
  parts: 1_000_000,
  /** Unpacked: a part of a transcript, any other part, and all together. */
  records: 160 * 1024 * 1024,
  file: 1024 * 1024 * 1024,
  total: 32 * 1024 * 1024 * 1024,
};

export type Label =
  | { part: "session"; id: string; root: string }
  /** Whole lines of the transcript or, with `agentId`, of a subagent's. */
  | { part: "records"; agentId?: string }
  | { part: "content"; hash: string }
  | { part: "file"; kind: SideFile["kind"]; name: string; modifiedAt: number }
  /** `digest` is the SHA-256 of every byte before this part. */
  | { part: "end"; digest: string };

/** `size` is that of the unpacked bytes. */
export type Header = Label & { size: number; stored: number };

export function largestPart({ part }: Label): number {
  return part === "records" ? LIMITS.records : LIMITS.file;
}
