import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { encodeProjectPath } from "../../src/transcript/layout.js";
import { writeFiles } from "../support/sandbox.js";

/** Writes a transcript as Claude Code does, into a home of its own in the sandbox. */
export function clientSession(box, { id = randomUUID(), cwd = box.root, version = "2.1.358", start } = {}) {
  const dir = join(box.base, "client");
  const file = join(dir, "projects", encodeProjectPath(cwd), `${id}.jsonl`);
  writeFiles("/", { [file]: "" });
  let time = start ?? Date.parse("2026-01-01T00:00:00Z");
  let count = 0;
  const write = (record) => fs.appendFileSync(file, `${JSON.stringify(record)}\n`);
  const client = {
    id,
    dir,
    file,
    write,
    leaf: null,
    turn: undefined,
    add(type, content, more = {}) {
      const uuid = randomUUID();
      time += 10;
      const envelope = { parentUuid: client.leaf, uuid, sessionId: id, cwd, version, timestamp: new Date(time) };
      write({ type, ...envelope, message: { role: type, content }, ...more });
      client.leaf = uuid;
      return uuid;
    },
    /** `backups` maps a path to its text before the turn, or to null. */
    prompt(text, backups, more) {
      client.turn = client.add("user", text, more);
      if (backups) client.snapshot(backups, false);
      return client.turn;
    },
    backup(text) {
      const backupFileName = text === null ? null : `${++count}@v1`;
      if (text !== null) writeFiles(join(dir, "file-history", id), { [backupFileName]: text });
      return { backupFileName, version: 1 };
    },
    snapshot(backups, isSnapshotUpdate = true, store = client.backup) {
      const trackedFileBackups = Object.fromEntries(Object.entries(backups).map(([path, text]) => [path, store(text)]));
      const snapshot = { messageId: client.turn, trackedFileBackups };
      write({ type: "file-history-snapshot", messageId: client.leaf, snapshot, isSnapshotUpdate });
    },
    delta(trackingPath, text) {
      write({ type: "file-history-delta", snapshotMessageId: client.turn, trackingPath, backup: client.backup(text) });
    },
    call(name, input, toolUseResult, callId = `toolu_${++count}`) {
      client.add("assistant", [{ type: "tool_use", id: callId, name, input }]);
      client.add("user", [{ type: "tool_result", tool_use_id: callId, content: "ok" }], { toolUseResult });
    },
    edit(path, originalFile, old_string, new_string) {
      client.call("Edit", { file_path: join(cwd, path), old_string, new_string }, { originalFile });
    },
    create(path, content) {
      client.call("Write", { file_path: join(cwd, path), content }, { type: "create", content, originalFile: null });
    },
    wait: (ms) => (time += ms),
    say: (text) => client.add("assistant", [{ type: "text", text }]),
  };
  return client;
}

export const kindsOf = ({ changes }) => changes.map(({ kind, path }) => `${kind} ${path}`);
