import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openHome } from "../../src/index.js";
import { toMessages } from "../../src/transcript/messages.js";
import { SHARED, scratch, writeFiles } from "../support/sandbox.js";
import { expectSendable } from "../support/sessions.js";

async function activeUuids(records) {
  const dir = scratch();
  writeFiles(dir, { "projects/-p/s.jsonl": records.map((record) => `${JSON.stringify(record)}\n`).join("") });
  return (await (await openHome({ dir, readOnly: true })).readSession("s")).records.map(({ uuid }) => uuid).join(" ");
}

const record = (uuid, parentUuid, more = {}) => ({
  type: "user",
  uuid,
  parentUuid,
  message: { role: "user", content: uuid },
  ...more,
});
const call = (uuid, parent) =>
  record(uuid, parent, { type: "assistant", message: { id: "r", content: [{ type: "tool_use", id: uuid }] } });
const result = (uuid, parent) =>
  record(uuid, parent, { message: { content: [{ type: "tool_result", tool_use_id: parent }] } });

test("results that hang from their own calls are all read", async () => {
  const records = [
    record("p", null),
    call("c1", "p"),
    call("c2", "c1"),
    result("r2", "c2"),
    result("r1", "c1"),
    record("next", "r1"),
  ];
  expect(await activeUuids(records)).toBe("p c1 c2 r2 r1 next");
});

test("2.0 follows the newest timestamp, and 2.1 its last-prompt", async () => {
  const forked = (version) => [
    record("p", null, { version, timestamp: "2026-01-01T00:00:00Z" }),
    record("a", "p", { version, timestamp: "2026-01-01T00:00:09Z" }),
    record("b", "p", { version, timestamp: "2026-01-01T00:00:05Z" }),
  ];
  expect(await activeUuids(forked("2.0.76"))).toBe("p a");
  expect(await activeUuids(forked("2.1.0"))).toBe("p b");
  expect(await activeUuids([...forked("2.1.0"), { type: "last-prompt", leafUuid: "a" }])).toBe("p a");
  expect(await activeUuids([...forked("2.1.0"), { type: "last-prompt", leafUuid: "p", explicit: true }])).toBe("p");
});

const archive = join(SHARED, "cases/claude-code-homes.tar.gz");

test.skipIf(!fs.existsSync(archive)).each(["2.0.76", "2.1.358"])(
  "sessions written by client %s are read whole",
  async (version) => {
    const folder = scratch();
    execFileSync("tar", ["xzf", archive, "-C", folder]);
    const home = await openHome({ dir: join(folder, "homes", version, ".claude"), readOnly: true });
    for (const { sessionId, scenario, messageUuids } of JSON.parse(
      fs.readFileSync(join(folder, "homes", version, "expected.json")),
    ).sessions) {
      const { records, damage } = await home.readSession(sessionId);
      // The expected lists come from the Agent SDK, which leaves out the client's own notes.
      expect
        .soft(
          records.filter(({ isMeta }) => !isMeta).map(({ uuid }) => uuid),
          scenario,
        )
        .toEqual(messageUuids);
      expect.soft(damage, scenario).toEqual([]);
      expectSendable(toMessages(records));
    }
  },
);
