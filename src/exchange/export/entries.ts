// A conversation as a person reads it, apart from any markup.
import { statSync } from "node:fs";
import { readDetails } from "../../catalog/facts.js";
import { redact } from "../../catalog/secrets.js";
import type { Home } from "../../home/home.js";
import { isObject } from "../../settings/json.js";
import { knownSecrets } from "../../state/known-secrets.js";
import { oneLine, plural } from "../../text.js";
import { readConversation } from "../../transcript/conversation.js";
import { locateSession, projectPathOf, subagentsOf } from "../../transcript/layout.js";
import { isMessageLink } from "../../transcript/link.js";
import {
  blocksOf,
  type ContentBlock,
  contentOf,
  isMessage,
  isPrompt,
  type TranscriptRecord,
  textOf,
} from "../../transcript/records.js";
import { findRecord, recordsAt } from "../../transcript/scan.js";

export type Part =
  | { type: "text" | "thinking"; text: string }
  /** `text` is the input, a field to a line. */
  | { type: "call"; id: string; name: string; text: string }
  | { type: "result"; id: string; isError: boolean; text: string }
  /** `data` is base64. */
  | { type: "image"; mediaType: string; data: string }
  | { type: "omitted"; text: string };

export type Entry =
  /** A "note" is written by the client, and a "summary" stands for what a compaction took out. */
  | {
      type: "message";
      role: "user" | "assistant" | "tool" | "note" | "summary";
      uuid: string;
      timestamp: string | undefined;
      parts: Part[];
    }
  | { type: "compaction"; timestamp: string | undefined }
  /** The entries that follow, up to the next of these, are this subagent's. */
  | { type: "subagent"; agentId: string };

export interface ReadableSession {
  id: string;
  title: string;
  project: string;
  /** The whole active branch, across compactions, and then each subagent. One record is in memory at a time. */
  entries: AsyncIterable<Entry>;
}

export interface EntryOptions {
  /** True by default: secrets are replaced, and images, which may show some, are left out. */
  redact?: boolean;
}

const LONGEST_TITLE = 200;
const DEEPEST_INPUT = 20;

export async function readEntries(home: Home, id: string, options: EntryOptions = {}): Promise<ReadableSession> {
  const session = locateSession(home.dir, id);
  const project = projectPathOf(session.file) ?? "";
  const reader = new Reader(
    options.redact === false ? undefined : await knownSecrets(home.scope, project),
    home.scope.notify,
  );
  const { customTitle, aiTitle } = readDetails(session, statSync(session.file), undefined);
  // The prompt is redacted before it is cut, since half a key is not recognised.
  const first = findRecord(session.file, isPrompt);
  const title = await reader.clean(customTitle ?? aiTitle ?? (first ? textOf(contentOf(first)) : session.id));
  async function* entries(): AsyncGenerator<Entry> {
    yield* reader.entriesOf(session.file);
    for (const { agentId, file } of subagentsOf(session).sort((a, b) => a.agentId.localeCompare(b.agentId))) {
      yield { type: "subagent", agentId };
      yield* reader.entriesOf(file);
    }
  }
  return {
    id: session.id,
    title: oneLine(title, LONGEST_TITLE),
    project,
    entries: { [Symbol.asyncIterator]: entries },
  };
}

class Reader {
  /** @param secrets The values to hide beside those known by their shape. Undefined to hide nothing. */
  constructor(
    private readonly secrets: string[] | undefined,
    private readonly notify: (message: string) => void,
  ) {}

  clean(text: string): Promise<string> | string {
    return this.secrets ? redact(text, this.secrets) : text;
  }

  async *entriesOf(file: string): AsyncGenerator<Entry> {
    const { links, damage } = readConversation(file, { full: true });
    if (damage[0])
      this.notify(`${file} has ${plural(damage.length, "damaged place")}, the first at byte ${damage[0].offset}`);
    const shown = links.filter((link) => isMessageLink(link) || link.kind === "boundary");
    for (const record of recordsAt(file, shown)) {
      const timestamp = typeof record.timestamp === "string" ? record.timestamp : undefined;
      if (!isMessage(record)) {
        yield { type: "compaction", timestamp };
        continue;
      }
      const parts: Part[] = [];
      for (const part of blocksOf(contentOf(record)).flatMap((block) => this.partsOf(block)))
        parts.push("text" in part ? { ...part, text: await this.clean(part.text) } : part);
      if (parts.length > 0) yield { type: "message", role: roleOf(record), uuid: plain(record.uuid), timestamp, parts };
    }
  }

  private partsOf(block: ContentBlock): Part[] {
    const { type } = block;
    if (type === "text" || type === "thinking")
      return plain(block[type]).trim() ? [{ type, text: plain(block[type]) }] : [];
    if (type.endsWith("tool_use"))
      return [{ type: "call", id: plain(block.id), name: plain(block.name), text: inputText(block.input) }];
    if (type !== "tool_result") return [this.attachment(block)];
    const content = blocksOf(contentOf({ type: "user", content: block.content }));
    return [
      { type: "result", id: plain(block.tool_use_id), isError: block.is_error === true, text: textOf(content) },
      ...content.filter((inner) => inner.type !== "text").map((inner) => this.attachment(inner)),
    ];
  }

  private attachment({ type, source }: ContentBlock): Part {
    const [mediaType, data] = isObject(source) ? [plain(source.media_type), plain(source.data)] : ["", ""];
    const isImage = type === "image" && /^image\/(png|jpeg|gif|webp)$/.test(mediaType) && !/[^A-Za-z0-9+/=]/.test(data);
    return isImage && !this.secrets ? { type: "image", mediaType, data } : { type: "omitted", text: type };
  }
}

function roleOf(record: TranscriptRecord): Extract<Entry, { type: "message" }>["role"] {
  if (record.type === "assistant") return "assistant";
  if (record.isCompactSummary) return "summary";
  if (isPrompt(record)) return "user";
  return blocksOf(contentOf(record)).some(({ type }) => type === "tool_result") ? "tool" : "note";
}

function plain(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Strings stand as they are rather than as JSON, which is easier to read and hides no secret behind an escape. */
function inputText(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (depth > DEEPEST_INPUT) return "…";
  const lines = Object.entries(value).map(([name, inner]) => {
    const isNested = typeof inner === "object" && inner !== null;
    return `${"  ".repeat(depth)}${name}:${isNested ? "\n" : " "}${inputText(inner, depth + 1)}`;
  });
  return lines.join("\n");
}
