import fs from "node:fs";
import * as z from "zod/mini";
import { BelayError, plural, truncate } from "../../index.js";
import type { ToolOutput } from "../events.js";
import { absolutePath, defineTool, wholeNumber } from "./define.js";
import { withLineFeeds } from "./replace.js";
import { fingerprint, openText } from "./text-file.js";
import type { Tool } from "./tool.js";

const MOST = { lines: 2000, lineLength: 2000, characters: 28_000, imageBytes: 3_700_000 };
const IMAGE_STARTS = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };

export const read: Tool = defineTool({
  name: "Read",
  description: "Reads a text file of up to 10 MB, with line numbers, or an image. A long file comes in parts.",
  input: {
    file_path: z.string(),
    offset: wholeNumber("The first line, counted from 1"),
    limit: wholeNumber("How many lines"),
  },
  prepare(input, context) {
    const path = absolutePath(input.file_path, context);
    async function run(): Promise<ToolOutput> {
      const image = readImage(path);
      if (image) return image;
      const file = await openText(path);
      if (!file) throw new BelayError("NOT_FOUND", `${path} does not exist`);
      context.seenFiles.set(path, fingerprint(file.text));
      return { text: numbered(context.hideSecrets(file.text), input.offset || 1, input.limit || MOST.lines) };
    }
    return { input: { ...input, file_path: path }, run };
  },
});

function numbered(text: string, first: number, limit: number): string {
  if (text === "") return "The file is empty.";
  const lines = withLineFeeds(text).replace(/\n$/, "").split("\n");
  if (first > lines.length) return `The file has only ${plural(lines.length, "line")}.`;
  let shown = "";
  let next = first;
  for (const line of lines.slice(first - 1, first - 1 + limit)) {
    const cut = line.length > MOST.lineLength ? `${truncate(line, MOST.lineLength)}… [line cut]` : line;
    if (shown.length + cut.length > MOST.characters) break;
    shown += `${next++}\t${cut}\n`;
  }
  return next > lines.length
    ? shown
    : `${shown}[The file has ${plural(lines.length, "line")}; go on with offset ${next}]`;
}

function readImage(path: string): ToolOutput | undefined {
  const stats = /\.(png|jpe?g|gif|webp)$/i.test(path) ? fs.statSync(path) : undefined;
  if (!stats?.isFile()) return undefined;
  if (stats.size > MOST.imageBytes) throw new BelayError("LIMIT_EXCEEDED", `${path} is larger than 3.7 MB`);
  const bytes = fs.readFileSync(path);
  const [format] = Object.entries(IMAGE_STARTS).find(([, start]) => start.test(bytes.toString("latin1", 0, 12))) ?? [];
  if (!format) return undefined;
  const source = { type: "base64", media_type: `image/${format}`, data: bytes.toString("base64") };
  return { text: `An image of ${plural(bytes.length, "byte")}`, images: [{ type: "image", source }] };
}
