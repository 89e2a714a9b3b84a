import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openHome } from "../../src/index.js";
import { sandbox, writeFiles } from "../support/sandbox.js";

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const timeAt = (second) => new Date(Date.UTC(2026, 2, 1, 12) + second * 1000).toISOString();

export const user = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });

export const assistant = (content, more = {}, inMessage = {}) => ({
  type: "assistant",
  message: {
    role: "assistant",
    content: typeof content === "string" ? [{ type: "text", text: content }] : content,
    ...inMessage,
  },
  ...more,
});

export const response = (id, usage, more = {}, model = "claude-haiku-4-5-20251001") =>
  assistant("ok", more, { id, model, usage });

/** The records as one chain, a second apart, with the uuids `ID-0`, `ID-1` and so on. */
export const chained = (id, records, { from = 0, ...envelope } = {}) =>
  records.map((record, at) => ({
    parentUuid: at === 0 ? null : `${id}-${at - 1}`,
    isSidechain: false,
    cwd: "/work/shop",
    sessionId: id,
    ...envelope,
    uuid: `${id}-${at}`,
    timestamp: timeAt(from + at),
    ...record,
  }));

/** Another program's home beside a sandbox. `put` writes a transcript of the project /work/shop, or under `path`. */
export async function foreignHome({ hasCache = true, ...options } = {}) {
  const box = sandbox();
  const from = join(box.base, "claude");
  fs.mkdirSync(join(from, "projects"), { recursive: true });
  const fileOf = (name) => join(from, "projects", name.includes("/") ? name : `-work-shop/${name}.jsonl`);
  const put = (name, records) => {
    writeFiles("/", { [fileOf(name)]: Array.isArray(records) ? jsonl(records) : records });
    return fileOf(name);
  };
  const notes = [];
  const open = async () => {
    const ownHome = hasCache ? box.dir : undefined;
    const notify = (note) => notes.push(note);
    const opened = await openHome({ dir: from, readOnly: true, ownHome, userHome: box.userHome, notify, ...options });
    onTestFinished(() => opened.close());
    return opened;
  };
  return { ...box, from, fileOf, put, notes, open, home: await open() };
}

export const filesUnder = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => fs.lstatSync(path).isFile())
    .sort();

/** Every path under a folder, with its mode, time and content. */
export const fingerprint = (folder) =>
  fs.readdirSync(folder, { recursive: true }).map((name) => {
    const stats = fs.lstatSync(join(folder, name));
    const content = stats.isFile() ? fs.readFileSync(join(folder, name)) : "";
    return [name, stats.mode, stats.mtimeMs, createHash("sha256").update(content).digest("hex")];
  });

/** Ways to harm a cache file. */
export const HARMS = {
  removed: (file) => fs.rmSync(file),
  halved: (file) => fs.truncateSync(file, fs.statSync(file).size >> 1),
  "replaced by text": (file) => fs.writeFileSync(file, "[null, 1]"),
  "changed in place": (file) => {
    const { atime, mtime } = fs.statSync(file);
    const changed = fs.readFileSync(file).map((byte) => (byte === 0x61 ? 0x62 : byte === 0x40 ? 0x41 : byte));
    fs.writeFileSync(file, changed);
    fs.utimesSync(file, atime, mtime);
  },
};
