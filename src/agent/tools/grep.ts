import * as z from "zod/mini";
import { truncate } from "../../index.js";
import { absolutePath, defineTool, described, shortPath, wholeNumber } from "./define.js";
import { ripgrep } from "./ripgrep.js";
import type { Tool, ToolContext } from "./tool.js";

const MOST = { usual: 250, ever: 20_000, lineLength: 500 };
const MODES = ["files_with_matches", "content", "count"] as const;

/** A line of `rg --json`. What is not UTF-8 comes as base64. */
interface Found {
  type: "begin" | "match" | "context" | "end" | "summary";
  data: { path?: Data; lines?: Data; line_number?: number; stats?: { matched_lines: number } };
}
type Data = { text?: string; bytes?: string };

export const grep: Tool = defineTool({
  name: "Grep",
  description: "Searches the contents of files with a ripgrep regular expression. Git-ignored files are left out.",
  input: {
    pattern: z.string(),
    path: z.optional(described(z.string(), "A file or folder; the current folder by default")),
    glob: z.optional(described(z.string(), "Only files that match, such as *.{ts,tsx}")),
    type: z.optional(described(z.string(), "Only files of a type, such as js or py")),
    output_mode: z.optional(described(z.enum(MODES), "files_with_matches by default")),
    "-i": z.optional(described(z.boolean(), "Ignore case")),
    "-A": wholeNumber("Lines to show after a match"),
    "-B": wholeNumber("Lines to show before a match"),
    "-C": wholeNumber("Lines to show around a match"),
    multiline: z.optional(described(z.boolean(), "Let a match span lines")),
    head_limit: wholeNumber(`How many results; ${MOST.usual} by default`),
    offset: wholeNumber("How many results to pass over"),
  },
  prepare(input, context) {
    const { output_mode: mode = "files_with_matches", head_limit: limit = MOST.usual, offset = 0 } = input;
    const path = absolutePath(input.path ?? ".", context);
    const args = [
      "--json",
      "--sort=path",
      "--crlf",
      `--regexp=${input.pattern}`,
      input.glob && `--glob=${input.glob}`,
      input.type && `--type=${input.type}`,
      input["-i"] && "--ignore-case",
      input.multiline && "--multiline",
      input.multiline && "--multiline-dotall",
      mode === "files_with_matches" && "--max-count=1",
      ...(["-C", "-A", "-B"] as const).map((flag) => input[flag] !== undefined && `${flag}${input[flag]}`),
    ].filter((arg): arg is string => Boolean(arg));
    async function run(): Promise<{ text: string }> {
      const end = offset + Math.min(limit || MOST.ever, MOST.ever);
      const results: string[] = [];
      let count = 0;
      for await (const result of search(args, path, mode, context)) {
        if (count === end) return { text: `${results.join("\n")}\n[There are more; go on with offset ${end}]` };
        if (count++ >= offset) results.push(result);
      }
      return { text: results.join("\n") || "No matches" };
    }
    return { input: { ...input, path }, run };
  },
});

async function* search(
  args: string[],
  root: string,
  mode: (typeof MODES)[number],
  context: ToolContext,
): AsyncGenerator<string> {
  let file: string | undefined;
  for await (const line of ripgrep(args, root, "\n", context)) {
    const { type, data }: Found = JSON.parse(line);
    if (type === "begin") {
      // A name that is not UTF-8 cannot be judged, so it is left out.
      const path = data.path?.text;
      file = path !== undefined && context.permissions.canRead(path) ? shortPath(path, context) : undefined;
    }
    if (file === undefined) continue;
    if (type === "end" && mode !== "content") yield mode === "count" ? `${file}:${data.stats?.matched_lines}` : file;
    if (data.lines && mode === "content") {
      const text = context.hideSecrets(
        data.lines.text ?? Buffer.from(data.lines.bytes ?? "", "base64").toString("latin1"),
      );
      const mark = type === "match" ? ":" : "-";
      yield `${file}${mark}${data.line_number}${mark}${truncate(text.trimEnd(), MOST.lineLength)}`;
    }
  }
}
