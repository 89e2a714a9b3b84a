// A conversation as a person reads it, apart from any markup.
import { statSync } from "node:fs";
import { readDetails } from "../../catalog/facts.js";
import { redact } from "../../catalog/secrets.js";
import type { Home } from "../../home/home.js";
import { type Part, type ReadableMessage, readable } from "../../render/parts.js";
import { knownSecrets } from "../../state/known-secrets.js";
import { oneLine, plural } from "../../text.js";
import { readConversation } from "../../transcript/conversation.js";
import { locateSession, projectPathOf, subagentsOf } from "../../transcript/layout.js";
import { isMessageLink } from "../../transcript/link.js";
import { contentOf, isMessage, isPrompt, textOf } from "../../transcript/records.js";
import { findRecord, recordsAt } from "../../transcript/scan.js";

export type { Part };

export type Entry =
  | ({ type: "message" } & ReadableMessage)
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
      const message = readable(record);
      const parts: Part[] = [];
      for (const part of message.parts) parts.push(await this.cleanPart(part));
      if (parts.length > 0) yield { type: "message", ...message, parts };
    }
  }

  private async cleanPart(part: Part): Promise<Part> {
    if (part.type === "image") return this.secrets ? { type: "omitted", text: "image" } : part;
    const text = await this.clean(part.text);
    // A call's `input` holds whatever secret was just taken out of its text.
    return part.type === "call" && text !== part.text ? { ...part, text, input: undefined } : { ...part, text };
  }
}
