import { randomUUID } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { listFolder } from "../disk/read.js";
import { sys } from "../disk/sys.js";
import { ensureFolder, replaceFile, syncFolder } from "../disk/write.js";
import { attempt } from "../errors.js";
import { toJson } from "../transcript/json.js";
import { type SessionLocation, sessionFile, sideFolder, subagentsOf } from "../transcript/layout.js";
import { idOf } from "../transcript/link.js";
import { isMessage } from "../transcript/records.js";
import { scanRecords } from "../transcript/scan.js";
import { PIN } from "./history/records.js";

const CHUNK = 1 << 20;

/** Copies a session under a new id, with its uuids and its steps. It only reads the original, which may be in use. */
export function copySession(original: SessionLocation): SessionLocation {
  const id = randomUUID();
  const file = sessionFile(dirname(original.file), id);
  const results = join(sideFolder(original.file), "tool-results");
  linkInto(
    join(sideFolder(file), "tool-results"),
    listFolder(results).map((name) => join(results, name)),
  );
  linkInto(
    join(sideFolder(file), "subagents"),
    subagentsOf(original).map((subagent) => subagent.file),
  );
  replaceFile(file, copiedLines(original, id));
  return { id, file };
}

/** Links, so that the copy keeps these files when the original is removed. */
function linkInto(folder: string, files: string[]): void {
  if (files.length === 0) return;
  ensureFolder(folder);
  for (const file of files) attempt(`copy ${file}`, () => sys.link(file, join(folder, basename(file))));
  syncFolder(folder);
}

function* copiedLines(original: SessionLocation, id: string): Generator<Buffer> {
  let lines = "";
  for (const located of scanRecords(original.file)) {
    const { record } = located;
    if (record.type === PIN) continue;
    if (isMessage(record)) {
      record.uuid = idOf(located);
      record.forkedFrom ??= { sessionId: original.id, messageUuid: record.uuid };
    }
    if ("sessionId" in record) record.sessionId = id;
    lines += `${toJson(record)}\n`;
    if (lines.length < CHUNK) continue;
    yield Buffer.from(lines);
    lines = "";
  }
  yield Buffer.from(lines);
}
