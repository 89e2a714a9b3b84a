import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { isText } from "../../text.js";
import type { Change, State } from "../entry.js";
import { native } from "../paths.js";
import type { ContentSource } from "../store/store.js";
import { findHunks, type Hunk, splitLines } from "./hunks.js";

const CONTEXT = 3;
const BASE85 = Buffer.from("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~");
const BINARY_LINE = 52;
const LINK_MODE = "120000";

/** One side of a patch, in git's terms. Git knows no folders, and of a file's mode only whether it can be run. */
interface Blob {
  mode: string;
  bytes: Buffer;
}

export interface Patch {
  /** In the format that `git apply` takes. Empty for what git cannot express. */
  text: string;
  linesAdded: number;
  linesRemoved: number;
  isBinary: boolean;
}

export function makePatch({ path, before, after }: Change, content: ContentSource): Patch {
  const [old, current] = [toBlob(before, content), toBlob(after, content)];
  const patch = { text: "", linesAdded: 0, linesRemoved: 0, isBinary: false };
  if (old && current && (old.mode === LINK_MODE) !== (current.mode === LINK_MODE)) {
    addSection(patch, path, old, undefined);
    addSection(patch, path, undefined, current);
  } else if (old || current) {
    addSection(patch, path, old, current);
  }
  return patch;
}

function toBlob(state: State, content: ContentSource): Blob | undefined {
  if (state?.type === "link") return { mode: LINK_MODE, bytes: Buffer.from(native(state.target)) };
  if (state?.type !== "file") return undefined;
  return { mode: state.mode & 0o100 ? "100755" : "100644", bytes: content.read(state.hash) };
}

function addSection(patch: Patch, path: string, old: Blob | undefined, current: Blob | undefined): void {
  const [oldBytes, newBytes] = [old?.bytes ?? Buffer.alloc(0), current?.bytes ?? Buffer.alloc(0)];
  const isSameContent = oldBytes.equals(newBytes);
  if (isSameContent && old?.mode === current?.mode) return;
  const [oldName, newName] = [quote(`a/${path}`), quote(`b/${path}`)];
  patch.text += `diff --git ${oldName} ${newName}\n`;
  if (!old) patch.text += `new file mode ${current?.mode}\n`;
  else if (!current) patch.text += `deleted file mode ${old.mode}\n`;
  else if (old.mode !== current.mode) patch.text += `old mode ${old.mode}\nnew mode ${current.mode}\n`;
  if (isSameContent && old && current) return;

  // Text in another encoding goes as binary too, since a patch must survive as a JSON string.
  const isBinary = !isText(oldBytes) || !isText(newBytes);
  const ids = [old, current].map((blob) => gitObjectId(blob).slice(0, isBinary ? undefined : 7));
  patch.text += `index ${ids.join("..")}${old?.mode === current?.mode ? ` ${old?.mode}` : ""}\n`;
  if (isBinary) {
    patch.isBinary = true;
    patch.text += `GIT binary patch\n${binaryLiteral(newBytes)}${binaryLiteral(oldBytes)}`;
  } else if (!isSameContent) {
    const label = (blob: Blob | undefined, name: string): string =>
      blob ? name + (name.includes(" ") ? "\t" : "") : "/dev/null";
    patch.text += `--- ${label(old, oldName)}\n+++ ${label(current, newName)}\n`;
    addHunks(patch, splitLines(oldBytes.toString()), splitLines(newBytes.toString()));
  }
}

function addHunks(patch: Patch, old: string[], current: string[]): void {
  const groups: Hunk[][] = [];
  for (const hunk of findHunks(old, current)) {
    const previous = groups.at(-1)?.at(-1);
    if (previous && hunk.oldStart - previous.oldEnd <= 2 * CONTEXT) groups.at(-1)?.push(hunk);
    else groups.push([hunk]);
    patch.linesAdded += hunk.newEnd - hunk.newStart;
    patch.linesRemoved += hunk.oldEnd - hunk.oldStart;
  }
  const marked = (mark: string, lines: string[]): string =>
    lines.map((line) => mark + line + (line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n")).join("");
  const range = (start: number, end: number): string =>
    end - start === 1 ? `${end}` : `${end > start ? start + 1 : start},${end - start}`;
  for (const group of groups) {
    const [first, last] = [group[0] as Hunk, group.at(-1) as Hunk];
    const lead = Math.min(CONTEXT, first.oldStart);
    const trail = Math.min(CONTEXT, old.length - last.oldEnd);
    patch.text += `@@ -${range(first.oldStart - lead, last.oldEnd + trail)} +${range(first.newStart - lead, last.newEnd + trail)} @@\n`;
    let at = first.oldStart - lead;
    for (const { oldStart, oldEnd, newStart, newEnd } of group) {
      patch.text +=
        marked(" ", old.slice(at, oldStart)) +
        marked("-", old.slice(oldStart, oldEnd)) +
        marked("+", current.slice(newStart, newEnd));
      at = oldEnd;
    }
    patch.text += marked(" ", old.slice(at, at + trail));
  }
}

function gitObjectId(blob: Blob | undefined): string {
  return blob
    ? createHash("sha1").update(`blob ${blob.bytes.length}\0`).update(blob.bytes).digest("hex")
    : "0".repeat(40);
}

/** Deflated, then in base 85. Each line starts with a letter that gives its number of bytes. */
function binaryLiteral(bytes: Buffer): string {
  const packed = deflateSync(bytes, { level: 1 });
  const out = Buffer.allocUnsafe(Math.ceil(packed.length / BINARY_LINE) * 67);
  let at = 0;
  for (let start = 0; start < packed.length; start += BINARY_LINE) {
    const count = Math.min(BINARY_LINE, packed.length - start);
    out[at++] = BASE85[9 + count] as number;
    for (let word = start; word < start + count; word += 4) {
      let value = 0;
      for (let byte = 0; byte < 4; byte++) value = value * 256 + (packed[word + byte] ?? 0);
      for (let digit = 4; digit >= 0; digit--, value = Math.floor(value / 85))
        out[at + digit] = BASE85[value % 85] as number;
      at += 5;
    }
    out[at++] = 0x0a;
  }
  return `literal ${bytes.length}\n${out.toString("latin1", 0, at)}\n`;
}

/** As git quotes a name that holds control characters, quotes or bytes that are not UTF-8. */
function quote(path: string): string {
  if (path.isWellFormed() && !/["\\\p{Cc}]/u.test(path)) return path;
  const bytes = Buffer.from(native(path)).toString("latin1");
  const escaped = bytes.replace(/["\\]|[^ -~]/g, (byte) =>
    '"\\'.includes(byte) ? `\\${byte}` : `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return `"${escaped}"`;
}
