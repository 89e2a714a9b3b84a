import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLIENTS, packages, WITH_PEERS } from "../support/peers.js";
import { SHARED, sandbox } from "../support/sandbox.js";
import { assistant, chained, fingerprint, foreignHome, jsonl, user } from "./support.js";

const archive = join(SHARED, "cases/claude-code-homes.tar.gz");

const FIELDS = {
  responses: "responses",
  input: "input_tokens",
  output: "output_tokens",
  cacheCreation: "cache_creation_input_tokens",
  cacheRead: "cache_read_input_tokens",
};
const figures = (countOf) =>
  Object.fromEntries(Object.entries(FIELDS).map(([ours, theirs]) => [ours, countOf(theirs)]));

test.skipIf(!fs.existsSync(archive)).each(["2.0.76", "2.1.358"])(
  "a home written by client %s is listed, counted, searched and checked without a change",
  (version) => {
    const box = sandbox();
    execFileSync("tar", ["xzf", archive, "-C", box.base]);
    const folder = join(box.base, "homes", version);
    const expected = JSON.parse(fs.readFileSync(join(folder, "expected.json")));
    const before = fingerprint(folder);
    const run = (...args) => box.belay([...args, "--from", join(folder, ".claude"), "--json"]).json();
    const byId = (pairs) => Object.fromEntries(pairs);

    const listed = expected.sessions.filter((session) => session.listed);
    // The Agent SDK, which gave the expected titles, takes a 2.0 summary even when it is of another session.
    const titleOf = ({ info }) => (version.startsWith("2.0") ? (info.customTitle ?? info.firstPrompt) : info.summary);
    expect(byId(run("sessions", "--all", "--limit", "0").map(({ id, title, cwd }) => [id, [title, cwd]]))).toEqual(
      byId(listed.map((session) => [session.sessionId, [titleOf(session), session.info.cwd]])),
    );

    const { totals, rows } = run("usage", "--by", "session");
    expect(totals).toMatchObject(figures((field) => expected.totals.onDiskRecorded[field]));
    for (const { sessionId, scenario, tokens } of expected.sessions) {
      const own = figures(
        (field) => tokens.mainRecorded[field] + tokens.subagentsRecorded[field] - tokens.inheritedTrue[field],
      );
      expect(rows.find(({ key }) => key === sessionId) ?? figures(() => 0), scenario).toMatchObject(own);
    }

    const sessionsWith = (text) => new Set(run("search", text, "--role", "user").map(({ sessionId }) => sessionId));
    const asked = listed.filter(({ info }) => info.firstPrompt.includes("fruit shop"));
    expect(sessionsWith("FRUIT sho")).toEqual(new Set(asked.map(({ sessionId }) => sessionId)));
    expect(run("doctor", "--repair", "--out", join(box.base, "out"))).toMatchObject({ ok: true, problems: [] });
    expect(fingerprint(folder)).toEqual(before);
  },
);

const resumeCheck = join(SHARED, "tools/resume-check.mjs");

test.skipIf(!WITH_PEERS || !fs.existsSync(resumeCheck))(
  "Claude Code resumes a mended copy whole",
  { timeout: 600_000 },
  async () => {
    const { home, put, from, base, root } = await foreignHome();
    const id = randomUUID();
    const texts = ["one", "two", "three", "lost", "four", "five"];
    // Hours apart, since the client bridges a short gap by itself.
    const records = texts.map((text, at) =>
      (at % 2 ? assistant : user)(text, { timestamp: `2026-03-01T1${at}:00:00.000Z` }),
    );
    const lines = jsonl(chained(id, records, { cwd: root }));
    put(`${root.replace(/[^a-z0-9]/gi, "-")}/${id}.jsonl`, `${lines.replace('"lost"}', "\0\0")}{"type":"us`);
    const { out } = await home.doctor({ repair: true, out: join(base, "out") });
    const client = join(await packages(`claude-code@${CLIENTS.at(-1)}`), "claude-code");
    const sentFrom = (config) => {
      const { messages } = JSON.parse(
        execFileSync(process.execPath, [resumeCheck, client, config, root, id], { env: {} }),
      );
      return messages.flatMap(({ content }) => content.map(({ text }) => text.trim()));
    };
    expect(sentFrom(from)).not.toContain("one");
    expect(sentFrom(out)).toEqual(["one", "two", "three", "four", "five", "RESUME-CHECK"]);
  },
);
