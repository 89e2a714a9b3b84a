import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportSession, exportStream } from "../../src/exchange/index.js";
import { snapshot } from "../support/files.js";
import { sandbox } from "../support/sandbox.js";
import { answer, linesOf, started, textsOf } from "../support/sessions.js";
import { clientSession } from "./support.js";

async function textOf(home, id, options) {
  const pieces = [];
  for await (const piece of exportStream(home, id, options)) pieces.push(piece);
  return Buffer.concat(pieces).toString();
}

const user = (content) => ({ type: "user", message: { role: "user", content } });
const call = (input) => ({
  type: "assistant",
  message: { role: "assistant", content: [{ type: "tool_use", id: "t", name: "Bash", input }] },
});

test.each(["md", "html"])(
  "%s holds all 250 messages around a compaction, before and after a restart",
  async (format) => {
    const box = await started();
    const { session } = box;
    for (let n = 0; n < 250; n++) {
      if (n === 200) await session.compact("The story so far");
      await session.append((n % 2 ? answer : user)(`message-${n}`));
    }
    const before = await textOf(box.home, session.id, { format });
    await session.close("A closing summary");
    expect(box.belay(["export", session.id, "--format", format]).stdout).toBe(before);
    const body = before.slice(before.indexOf(session.id));
    const expected = Array.from({ length: 250 }, (_, n) => `message-${n}`).toSpliced(200, 0, "compacted here");
    expect(body.match(/message-\d+|compacted here/g)).toEqual(expected);
  },
);

test.each(["md", "html"])("%s is redacted by default, in every place that text comes from", async (format) => {
  const box = await started();
  const { session, home } = box;
  const configured = "plain-looking-value";
  const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  box.write({ ".claude/settings.json": JSON.stringify({ env: { SERVICE: configured } }) });
  await session.prompt(`${"word ".repeat(36)}${key} and ${configured}`);
  await session.append(call({ command: `first\n${key}`, nested: [{ configured }] }));
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "UElDVFVSRQ==" } };
  await session.append(
    user([{ type: "tool_result", tool_use_id: "t", content: [{ type: "text", text: key }, image] }]),
  );
  await (await session.startSubagent()).prompt(`In a subagent: ${key}`);
  const text = await textOf(home, session.id, { format });
  expect(text).not.toMatch(/ghp_|plain-looking|UElDVFVSRQ/);
  expect(text).toContain("In a subagent: [redacted");
  const whole = box.belay(["export", "--format", format, "--no-redact"]).stdout;
  for (const kept of [key, configured, "data:image/png;base64,UElDVFVSRQ=="]) expect(whole).toContain(kept);
});

test("text stays text", async () => {
  const box = await started();
  const hostile = "</pre><script>alert(1)</script> ![x](https://example.com/x) [y](javascript:z) \x1b[2J";
  await box.session.prompt(hostile);
  await box.session.append(answer("Use `List<T>`:\n## User\n```html\n<b>never closed"));
  await box.session.append(call({ command: "```\n<i>" }));
  const html = await textOf(box.home, box.session.id, { format: "html" });
  expect(html).toContain("&lt;/pre&gt;&lt;script&gt;");
  expect(html).not.toMatch(/<(script|i|img|link)\b|<b>never/);
  const markdown = await textOf(box.home, box.session.id, { format: "md" });
  expect(markdown).toContain("&lt;script>alert(1)&lt;/script> \\![x](https://example.com/x) [y\\](javascript:z) ␛[2J");
  expect(markdown).toContain("Use `List<T>`:\n#### User\n```html\n<b>never closed\n```\n");
  expect(markdown).toContain("````\ncommand: ```\n<i>\n````\n");
});

test("html shows Markdown, highlighted code, and each result inside its call", async () => {
  const { home, session } = await started();
  await session.append(answer("**Bold**\n```js\nconst a = 1;\n```"));
  await session.append(call({ command: "ls" }));
  await session.append(user([{ type: "tool_result", tool_use_id: "t", content: "cart.ts", is_error: true }]));
  const html = await textOf(home, session.id, { format: "html" });
  expect(html).toContain("<strong>Bold</strong>");
  expect(html).toContain('<span class="hljs-keyword">const</span>');
  expect(html.match(/<details.*<\/details>/gs)).toEqual([
    expect.stringMatching(/^<details class="fold tool failed">.*>ls<.*cart\.ts/s),
  ]);
});

test("a Claude Code home is exported without a change, and never into itself", () => {
  const box = sandbox({ a: "1\n" });
  const client = clientSession(box);
  client.prompt("Count", { a: "0\n" });
  client.edit("a", "0\n", "0", "1");
  const before = snapshot(client.dir);
  const exportTo = (out) => box.belay(["export", "--from", client.dir, "--out", out, "--json"]).json();
  expect(exportTo(join(client.dir, "a.md")).error.code).toBe("INVALID_INPUT");
  expect(exportTo(box.base).error.message).toContain("is not a file");
  const { path, format } = exportTo(join(box.base, "a.bundle"));
  expect([format, fs.statSync(path).mode & 0o777, snapshot(client.dir)]).toEqual(["bundle", 0o600, before]);
  box.belay(["import", path]);
  box.belay(["rewind", "--yes"]);
  expect(box.read("a")).toBe("0\n");
});

test("the export for Claude Code is one chain, and never replaces what the client wrote", async () => {
  const box = await started();
  const session = await box.project.startSession({ id: "not-a-uuid" });
  for (const script of ["true", "echo rewound"]) await box.turn(script, session);
  await session.rewind();
  const options = { format: "claude-code", out: join(box.base, "client") };
  await exportSession(box.home, session.id, options);
  const { id, path } = await exportSession(box.home, session.id, options);
  const records = linesOf(path).map((line) => JSON.parse(line));
  expect(id).toMatch(/^[0-9a-f-]{36}$/);
  expect(textsOf(records)).toEqual(["true", "done"]);
  expect(records).toMatchObject([{ parentUuid: null, sessionId: id }, { parentUuid: records[0].uuid }]);
  fs.appendFileSync(path, `${JSON.stringify(user("typed in the client"))}\n`);
  await expect(exportSession(box.home, session.id, options)).rejects.toThrow("left as it is");
  expect(linesOf(path)).toHaveLength(3);
});

test("700 MB with one 16 MB line is exported, and imported again, under a 256 MB heap", {
  timeout: 600_000,
}, async () => {
  const box = await started();
  const { session } = box;
  const text = "a line of ordinary output, with <marks> in it\n".repeat(1500);
  await session.prompt("Begin");
  await session.append(answer(text.repeat(240)));
  while (fs.statSync(session.file).size < 700e6) await session.append(answer(text));
  await session.compact("The story so far");
  const last = randomUUID();
  await session.append(answer(last));
  await session.close();
  const run = (...args) => {
    const result = box.belay([...args, "--json"], { env: { NODE_OPTIONS: "--max-old-space-size=256" } });
    expect([result.status, result.stderr]).toEqual([0, ""]);
    return result.json();
  };
  const out = join(box.base, "out");
  for (const format of ["md", "html", "claude-code"]) {
    const { path, bytes } = run("export", "--format", format, "--out", out);
    expect(bytes).toBeGreaterThan(650e6);
    expect(box.sh(`tail -c 1000 '${path}'`)).toContain(last);
    fs.rmSync(out, { recursive: true });
  }
  run("export", "--format", "bundle", "--out", out);
  const home = ["--home", join(box.base, "other")];
  run("import", out, ...home);
  expect(textsOf(run("show", ...home).records)).toEqual(["The story so far", last]);
});
