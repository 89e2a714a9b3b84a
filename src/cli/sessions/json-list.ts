import { toJson } from "../../transcript/json.js";
import { writeOut } from "../output.js";

const CHUNK = 1 << 16;

/** Prints one JSON document: `fields`, and a list that may be too long to be one string. */
export async function printJsonList(fields: object, name: string, items: Iterable<unknown>): Promise<void> {
  let text = JSON.stringify({ ...fields, [name]: [] }).slice(0, -2);
  let separator = "";
  for (const item of items) {
    text += separator + toJson(item);
    separator = ",";
    if (text.length < CHUNK) continue;
    await writeOut(text);
    text = "";
  }
  await writeOut(`${text}]}\n`);
}
