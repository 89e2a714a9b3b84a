import { structuredPatch } from "diff";
import * as z from "zod/mini";
import { BelayError, type TextFile } from "../../index.js";
import { HIDDEN } from "../secrets.js";
import { absolutePath, defineTool, described, shortPath } from "./define.js";
import { replaceText, withEndingsOf, withLineFeeds } from "./replace.js";
import { fingerprint, openText, overwrite } from "./text-file.js";
import type { Tool, ToolAction, ToolContext } from "./tool.js";

const DIFF_TIMEOUT_MS = 1000;

export const edit: Tool = defineTool({
  name: "Edit",
  description:
    "Replaces exact text in a file. Read the file first, and copy old_string without the line numbers. It must occur once, unless replace_all is set. Line endings and encoding are kept for you.",
  input: {
    file_path: z.string(),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.optional(described(z.boolean(), "Replace every occurrence")),
  },
  prepare: (input, context) =>
    changeFile(input, context, (text, path) => {
      const { old_string: wanted, new_string: replacement, replace_all: everywhere = false } = input;
      if (wanted === replacement) throw new BelayError("INVALID_INPUT", "old_string and new_string are the same");
      if (wanted === "" && !text) return replacement;
      if (text === undefined) throw new BelayError("NOT_FOUND", `${path} does not exist`);
      if (wanted === "") throw new BelayError("INVALID_INPUT", `old_string is empty, but ${path} is not`);
      return replaceText(text, wanted, replacement, everywhere);
    }),
});

export const write: Tool = defineTool({
  name: "Write",
  description: "Creates a file, with any missing folders, or replaces all of one. To change a part, use Edit.",
  input: { file_path: z.string(), content: z.string() },
  prepare: (input, context) =>
    changeFile(input, context, (text, path) => {
      if (text === undefined) return input.content;
      const seen = context.seenFiles.get(path);
      if (seen !== undefined && seen !== fingerprint(text))
        throw new BelayError("CONFLICT", `${path} has changed since you read it. Read it again first`);
      return withEndingsOf(text, input.content);
    }),
});

interface Change {
  file: TextFile | undefined;
  text: string;
  bytes: Uint8Array;
}

function changeFile(
  input: { file_path: string },
  context: ToolContext,
  change: (text: string | undefined, path: string) => string,
): ToolAction {
  const { session, permissions, seenFiles } = context;
  const path = absolutePath(input.file_path, context);

  async function workOut(): Promise<Change> {
    const file = await openText(path);
    const text = change(file?.text, path);
    if (text.includes(HIDDEN) && !file?.text.includes(HIDDEN))
      throw new BelayError("INVALID_INPUT", `"${HIDDEN}" stands for a secret that you cannot see. Edit around it`);
    return { file, text, bytes: file ? file.encode(text) : Buffer.from(text) };
  }

  return {
    input: { ...input, file_path: path },
    preview: () =>
      workOut().then(hunksOf, (error) => {
        // Why an edit cannot be made says something of the file, which the model may not be allowed to know.
        if (permissions.check("Read", { file_path: path }).decision === "allow") throw error;
        return undefined;
      }),
    async run() {
      const made = await session.step(
        async () => {
          const { file, text, bytes } = await workOut();
          overwrite(path, bytes, file?.encode(file.text));
          return { file, text, bytes };
        },
        { paths: [path] },
      );
      if (seenFiles.get(path) === fingerprint(made.file?.text ?? "")) seenFiles.set(path, fingerprint(made.text));
      return { text: `${made.file ? "Updated" : "Created"} ${shortPath(path, context)}`, patch: hunksOf(made) };
    },
  };
}

function hunksOf({ file, text }: Change): string | undefined {
  const [before, after] = [withLineFeeds(file?.text ?? ""), withLineFeeds(text)];
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: DIFF_TIMEOUT_MS });
  return patch?.hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .join("\n");
}
