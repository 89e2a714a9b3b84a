// The client's edit tools work on decoded text with "\n" for a line's end, and so do their stored results.
import { isObject, type JsonObject } from "../../settings/json.js";
import { type Edit, isString } from "./evidence.js";

/** The text that an edit found: null if it made the file, undefined if the transcript does not say. */
export function textBefore({ result }: Edit): string | null | undefined {
  if (result.type === "create") return null;
  return isString(result.originalFile) && !result.originalFile.includes("\ufffd") ? result.originalFile : undefined;
}

/** The text that the edits left, or undefined if it cannot be worked out. */
export function textAfter(edits: Edit[], start: string | undefined): string | undefined {
  let text = start;
  for (const edit of edits) {
    const { input, result } = edit;
    const written =
      result.updated_file ?? (input.old_string === undefined ? (result.content ?? input.content) : undefined);
    text = textBefore(edit) ?? text;
    if (isString(written)) text = written;
    else for (const one of replacementsOf(edit)) text = replace(text && withPlainEnds(text), one);
  }
  return text;
}

/** The result's strings come first: the user may have changed the edit before it was made. */
function replacementsOf({ input, result }: Edit): JsonObject[] {
  if (Array.isArray(input.edits)) return input.edits.filter(isObject);
  const { oldString = input.old_string, newString = input.new_string, replaceAll = input.replace_all } = result;
  return [{ old_string: oldString, new_string: newString, replace_all: replaceAll }];
}

function replace(text: string | undefined, replacement: JsonObject): string | undefined {
  const { old_string: old, new_string: added, replace_all: isEverywhere } = replacement;
  if (!isString(old) || !isString(added)) return undefined;
  if (old === "") return added;
  if (!text?.includes(old)) return undefined;
  // The tool takes the line's end away with a line that it deletes.
  const removed = added === "" && !old.endsWith("\n") && text.includes(`${old}\n`) ? `${old}\n` : old;
  return isEverywhere ? text.replaceAll(removed, () => added) : text.replace(removed, () => added);
}

export function withPlainEnds(text: string): string {
  return text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}

/** The bytes of `text` in a file: those of a known version that reads the same, else in the first one's style. */
export function asStored(text: string, versions: Buffer[]): Buffer {
  const plain = withPlainEnds(text);
  const same = versions.find((bytes) => withPlainEnds(bytes.toString()) === plain);
  const style = versions[0]?.toString() ?? text;
  const mark = style.startsWith("\ufeff") ? "\ufeff" : "";
  return same ?? Buffer.from(mark + (style.includes("\r\n") ? plain.replaceAll("\n", "\r\n") : plain));
}
