import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportSession } from "../../src/exchange/index.js";
import { snapshot } from "../support/files.js";
import { CLIENTS, runClient, WITH_PEERS, withSdk } from "../support/peers.js";
import { sandbox } from "../support/sandbox.js";
import { started } from "../support/sessions.js";

/** The words that these tests put into a conversation, in order. */
const marksIn = (messages) => JSON.stringify(messages.map((one) => one.message ?? one)).match(/MARK-\w+/g) ?? [];

/** With an id, as a model's has. Version 2.0 takes all answers that have none for one. */
const answer = (content) => ({
  type: "assistant",
  message: {
    id: `msg_${randomUUID()}`,
    role: "assistant",
    content: [content.type ? content : { type: "text", text: content }],
  },
});

async function exchange(session, name) {
  await session.prompt(`MARK-${name}`);
  const call = { type: "tool_use", id: `toolu_${name}`, name: "Bash", input: { command: "true" } };
  await session.append(answer(call));
  await session.step(() => {});
  const result = { type: "tool_result", tool_use_id: call.id, content: `MARK-${name}_result` };
  await session.append({ type: "user", message: { role: "user", content: [result] } });
  return session.append(answer(`MARK-${name}_answer`));
}

/** Each goes on from a session with two turns, and may return another session to look at. */
const STORIES = {
  "as it is": () => {},
  "after a rewind": async ({ session }) => void (await session.rewind()),
  "after a rewind and a new turn": async ({ session }) => {
    await session.rewind();
    await exchange(session, "three");
  },
  "after a rewind and a redo": async ({ session }) => {
    await session.rewind();
    await session.redo();
  },
  "after a compaction": async ({ session }) => {
    await session.compact("MARK-summary");
    await exchange(session, "three");
  },
  "after a compaction that preserves a message": async ({ session }) => {
    const kept = await session.prompt("MARK-kept");
    await session.compact("MARK-summary", { preserve: [kept.uuid] });
    await session.append(answer("MARK-kept_answer"));
  },
  "after a fork": async ({ project, session }) => {
    const fork = await project.forkSession(session.id);
    await exchange(fork, "three");
    return fork;
  },
  "after a fork at an earlier message": ({ project, session }, first) =>
    project.forkSession(session.id, { at: first.uuid }),
  "after answers that have no id": async ({ session }) => {
    for (const name of ["three", "four"]) {
      await session.prompt(`MARK-${name}`);
      await session.append({ type: "assistant", message: { role: "assistant", content: `MARK-${name}_answer` } });
    }
  },
  "after a rewind of everything and a new turn": async ({ session }) => {
    await session.rewind();
    await session.rewind();
    await exchange(session, "three");
  },
  "after remember": async ({ session }) => {
    await session.remember("shell", { cwd: "/" });
    await exchange(session, "three");
    await session.remember("shell", { cwd: "/tmp" });
  },
};

/** What a client reads wrongly from a plain copy of the transcript, so that those tests are expected to fail. */
const NEEDS_EXPORT = {
  "2.0.76": ["after a compaction that preserves a message", "after answers that have no id"],
  "2.1.358": [],
};

describe.skipIf(!WITH_PEERS).each(Object.keys(STORIES))("a session that Belay wrote, %s", (story) => {
  async function written(form) {
    const box = await started();
    const first = await exchange(box.session, "one");
    await exchange(box.session, "two");
    const session = (await STORIES[story](box, first)) ?? box.session;
    const expected = marksIn(await session.messages());
    await box.home.close();
    const configDir = join(box.base, "client");
    if (form === "exported") await exportSession(box.home, session.id, { format: "claude-code", out: configDir });
    else fs.cpSync(join(box.dir, "projects"), join(configDir, "projects"), { recursive: true });
    return { box, id: session.id, expected, configDir };
  }

  describe.each(["copied", "exported"])("and %s", (form) => {
    for (const version of CLIENTS) {
      (form === "copied" && NEEDS_EXPORT[version].includes(story) ? test.fails : test)(
        `is resumed by client ${version}`,
        async () => {
          const { box, id, expected, configDir } = await written(form);
          const { status, stderr, requests } = await runClient(box, version, { configDir, args: ["--resume", id] });
          expect([status, stderr]).toEqual([0, ""]);
          expect(marksIn(requests[0])).toEqual(expected);
        },
      );
    }

    test("is read alike by the Agent SDK", async () => {
      const { box, id, expected, configDir } = await written(form);
      const source = `console.log(JSON.stringify(await sdk.getSessionMessages("${id}")))`;
      expect(marksIn(JSON.parse(await withSdk(box, source, { CLAUDE_CONFIG_DIR: configDir })))).toEqual(expected);
    });
  });
});

describe.skipIf(!WITH_PEERS).each(CLIENTS)("client %s with the hooks on", (version) => {
  const bash = (command) => ({ name: "Bash", input: { command } });
  const allowed = ["--allowedTools", "Bash,Write"];

  test("has what it deleted through Bash brought back, also once its transcript is imported", async () => {
    const box = sandbox({ "precious.txt": "no other copy\n", "also.txt": "nor of this\n" });
    const configDir = join(box.base, "client");
    expect(box.belay(["hook", "install"]).status).toBe(0);
    const before = snapshot(box.root);
    const write = { name: "Write", input: { file_path: box.path("new.txt"), content: "new\n" } };
    const calls = [bash("rm precious.txt"), bash("rm also.txt; exit 1"), write];
    const { status, requests } = await runClient(box, version, { configDir, args: allowed, calls });
    expect([status, fs.readdirSync(box.root)]).toEqual([0, [".claude", "new.txt"]]);
    expect(JSON.stringify(requests)).not.toMatch(/hook (success|additional|error)|belay\.cjs|Belay/);

    expect(box.belay(["rewind", "--yes"]).status).toBe(0);
    expect(snapshot(box.root)).toEqual(before);
    box.belay(["redo", "--yes"]);
    expect(box.belay(["import", configDir, "--json"]).json().sessions).toMatchObject([{ status: "updated" }]);
    const { home } = await box.open();
    const [{ id }] = await home.listSessions();
    expect(await (await home.review(id)).turns()).toMatchObject([{ steps: 3, openSteps: [], isActive: true }]);
    expect(box.belay(["rewind", "--yes"]).status).toBe(0);
    expect(snapshot(box.root)).toEqual(before);
  });

  test("carries on when a hook fails, and tells the model nothing", async () => {
    const box = sandbox();
    box.belay(["hook", "install"]);
    fs.writeFileSync(join(box.dir, "version"), "99\n");
    const job = { configDir: join(box.base, "client"), args: allowed, calls: [bash("touch ran")] };
    const { status, requests } = await runClient(box, version, job);
    expect([status, box.exists("ran")]).toEqual([0, true]);
    expect(JSON.stringify(requests)).not.toMatch(/unprotected|Belay/);
    expect(JSON.stringify(snapshot(job.configDir))).toContain("Belay: this turn is unprotected");
  });
});
