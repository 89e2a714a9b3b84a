import { truncate } from "../../text.js";
import { blocksOf, contentOf, isPrompt } from "../../transcript/records.js";
import type { FoldSummary, SessionStoreEntry } from "./types.js";

const LONGEST_PROMPT = 200;
/** An entry's field, and the summary's field that takes its latest value. */
const LATEST = Object.entries({
  customTitle: "customTitle",
  aiTitle: "aiTitle",
  lastPrompt: "lastPrompt",
  summary: "summaryHint",
  gitBranch: "gitBranch",
  relocatedCwd: "cwd",
});

/** The fields that the SDK makes its list of sessions from. */
export const foldSummary: FoldSummary = (previous, { sessionId }, entries) => {
  const data = { ...previous?.data };
  for (const entry of entries) {
    data.isSidechain ??= entry.isSidechain === true;
    const time = Date.parse(entry.timestamp ?? "");
    if (!Number.isNaN(time)) data.createdAt ??= time;
    if (typeof entry.cwd === "string" && entry.cwd) data.cwd ??= entry.cwd;
    if (entry.type === "user" && !data.firstPromptLocked) notePrompt(data, entry);
    for (const [from, to] of LATEST) if (typeof entry[from] === "string") data[to] = entry[from];
    if (entry.type === "tag" && entry.tag) data.tag = entry.tag;
    else if (entry.type === "tag") delete data.tag;
  }
  return { sessionId, mtime: previous?.mtime ?? 0, data };
};

function notePrompt(data: Record<string, unknown>, entry: SessionStoreEntry): void {
  for (const block of entry.isMeta ? [] : blocksOf(contentOf(entry))) {
    const text = block.type === "text" ? String(block.text).replaceAll("\n", " ").trim() : "";
    const command = /<command-name>([^<]*)<\//.exec(text)?.[1];
    if (command) data.commandFallback ??= command;
    const prompt = text.replace(/^<bash-input>(.*)<\/bash-input>$/, "! $1");
    // Text that starts with a tag is the client's own.
    if (!prompt || /^<[a-z][\w-]*[\s>]/.test(prompt) || !isPrompt(entry)) continue;
    data.firstPrompt = prompt.length > LONGEST_PROMPT ? `${truncate(prompt, LONGEST_PROMPT).trim()}…` : prompt;
    data.firstPromptLocked = true;
    return;
  }
}
