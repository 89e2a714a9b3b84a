import { createHash } from "node:crypto";
import fs from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { parseJson, readInto, readRange } from "../../disk/read.js";
import { attempt, BelayError } from "../../errors.js";
import { isHash } from "../../files/entry.js";
import { isObject } from "../../settings/json.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import { withLine } from "../lines.js";
import type { SessionCopy, SideFile } from "../session-copy.js";
import { FORMAT, type Header, LIMITS, largestPart, SIGNATURE } from "./format.js";

const NEWLINE = 0x0a;
const READ_CHUNK = 1 << 20;

/** `at` is where its packed bytes start. */
type Part = Header & { at: number };

/** Hands `work` the session in a bundle, after checking that the file is whole and within the limits. */
export async function withBundle<T>(path: string, work: (copy: SessionCopy) => Promise<T>): Promise<T> {
  const fd = attempt(`read ${path}`, () => fs.openSync(path, "r"));
  try {
    return await work(new Bundle(path, fd).session());
  } finally {
    fs.closeSync(fd);
  }
}

class Bundle {
  private readonly size: number;

  constructor(
    private readonly path: string,
    private readonly fd: number,
  ) {
    this.size = fs.fstatSync(fd).size;
  }

  session(): SessionCopy {
    const [first, ...parts] = this.parts();
    if (first?.part !== "session") throw this.damaged("it names no session");
    const transcripts = new Map<string | undefined, Part[]>();
    const content = new Map<string, Part>();
    const files: SideFile[] = [];
    for (const part of parts) {
      if (part.part === "content") content.set(part.hash, part);
      else if (part.part === "file") files.push({ ...part, read: () => this.unpack(part) });
      else if (part.part !== "records") throw this.damaged("it names two sessions");
      else if (!transcripts.get(part.agentId)?.push(part)) transcripts.set(part.agentId, [part]);
    }
    if (!transcripts.has(undefined)) throw this.damaged("it holds no transcript");
    const recordsOf = (agentId?: string): Iterable<TranscriptRecord> => ({
      [Symbol.iterator]: () => this.records(transcripts.get(agentId) ?? []),
    });
    return {
      id: first.id,
      root: first.root,
      records: recordsOf(),
      content: { hashes: [...content.keys()], read: (hash) => this.unpack(content.get(hash) as Part) },
      subagents: [...transcripts.keys()].flatMap((agentId) =>
        agentId === undefined ? [] : [{ agentId, records: recordsOf(agentId) }],
      ),
      files,
    };
  }

  /** All but the last one, which vouches for them. */
  private parts(): Part[] {
    const parts: Part[] = [];
    let total = 0;
    for (let start = this.readSignature(); ; ) {
      const part = this.readHeader(start);
      total += part.size;
      if (part.size > largestPart(part) || part.stored > 2 * largestPart(part)) throw this.tooLarge("a part of it");
      if (total > LIMITS.total || parts.length >= LIMITS.parts) throw this.tooLarge("it");
      if (part.part === "end") {
        if (part.at !== this.size || part.digest !== this.digest(start)) throw this.damaged("its checksum differs");
        return parts;
      }
      parts.push(part);
      start = part.at + part.stored;
    }
  }

  /** Returns where the first part starts. */
  private readSignature(): number {
    const start = readRange(this.fd, 0, 64).toString("latin1");
    const match = new RegExp(`^${SIGNATURE} (\\d+)(\r?)\n`).exec(start);
    if (!match)
      throw new BelayError("INVALID_INPUT", `${this.path} is not a bundle; \`belay export --format bundle\` makes one`);
    if (match[2]) throw this.damaged("its line endings were changed, as if it were text");
    if (Number(match[1]) > FORMAT)
      throw new BelayError("NEWER_FORMAT", `${this.path} was written by a newer Belay. Upgrade Belay`);
    return match[0].length;
  }

  private readHeader(start: number): Part {
    if (start >= this.size) throw this.damaged("it is cut short");
    const bytes = readRange(this.fd, start, LIMITS.header);
    const end = bytes.indexOf(NEWLINE);
    if (end < 0 && bytes.length < LIMITS.header) throw this.damaged("it is cut short");
    const header = parseJson(bytes.toString("utf8", 0, Math.max(end, 0)));
    if (!isHeader(header)) throw this.damaged(`the part at byte ${start} cannot be read`);
    return { ...header, at: start + end + 1 };
  }

  private digest(end: number): string {
    const hash = createHash("sha256");
    const buffer = Buffer.allocUnsafe(Math.min(READ_CHUNK, end));
    for (let at = 0; at < end; at += buffer.length) hash.update(readInto(this.fd, buffer.subarray(0, end - at), at));
    return hash.digest("hex");
  }

  private unpack({ at, stored, size }: Part): Buffer {
    const packed = readRange(this.fd, at, stored);
    try {
      const limits = { maxOutputLength: size, chunkSize: Math.min(size + 64, 8 * READ_CHUNK) };
      const bytes = size === 0 ? packed : brotliDecompressSync(packed, limits);
      if (bytes.length === size) return bytes;
    } catch {
      // Whatever zlib says, it means the same to the user as a wrong size.
    }
    throw this.damaged(`the part at byte ${at} cannot be unpacked`);
  }

  private *records(parts: Part[]): Generator<TranscriptRecord> {
    for (const part of parts) {
      const lines = this.unpack(part);
      for (let start = 0; start < lines.length; ) {
        const end = lines.indexOf(NEWLINE, start);
        const record = end < 0 ? undefined : parseJson<TranscriptRecord | null>(lines.toString("utf8", start, end));
        if (typeof record?.type !== "string") throw this.damaged("its transcript holds a line that is no record");
        yield withLine(record, lines.subarray(start, end));
        start = end + 1;
      }
    }
  }

  private damaged(why: string): BelayError {
    return new BelayError("DAMAGED", `The bundle ${this.path} is damaged: ${why}`);
  }

  private tooLarge(what: string): BelayError {
    const limits = "32 GiB in a million parts, 1 GiB for a file and 160 MiB for a part of a transcript";
    return new BelayError(
      "LIMIT_EXCEEDED",
      `The bundle ${this.path} is refused: ${what} is past the limits of ${limits}`,
    );
  }
}

function isHeader(value: unknown): value is Header {
  if (!isObject(value) || ![value.size, value.stored].every((n) => Number.isSafeInteger(n) && (n as number) >= 0))
    return false;
  const areText = (...fields: unknown[]): boolean => fields.every((field) => typeof field === "string");
  if (value.part === "session") return areText(value.id, value.root);
  if (value.part === "records") return value.agentId === undefined || areText(value.agentId);
  if (value.part === "file") return areText(value.kind, value.name) && typeof value.modifiedAt === "number";
  return isHash(value.part === "content" ? value.hash : value.part === "end" && value.digest);
}
