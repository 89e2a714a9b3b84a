import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { numberedLines, snapshot } from "../support/files.js";
import { SHARED, sandbox, writeFiles } from "../support/sandbox.js";
import { clientSession, kindsOf } from "./support.js";

const diff = (box, client, ...more) => box.belay(["diff", client.id, "--from", client.dir, "--json", ...more]).json();

function imported(box, client, ...more) {
  const before = snapshot(client.dir);
  const result = box.belay(["import", client.dir, "--json", ...more]);
  expect(result.stderr.replace(/^belay: Imported \d+ of .*\n/gm, "")).toBe("");
  expect(snapshot(client.dir)).toEqual(before);
  return result.json().sessions;
}

const rewind = (box, ...more) => box.belay(["rewind", "--yes", "--json", ...more]);

describe.each(["2.0.76", "2.1.358"])("backups in the form of %s", (version) => {
  function twoTurns(box) {
    const client = clientSession(box, { version });
    const track = (path, text) => (version === "2.0.76" ? client.snapshot({ [path]: text }) : client.delta(path, text));
    const first = client.prompt("Raise the apple", {});
    track("prices", "apple 3\npear 4\n");
    client.edit("prices", "apple 3\npear 4\n", "apple 3", "apple 5");
    const second = client.prompt("Raise the pear", { prices: "apple 5\npear 4\n" });
    client.edit("prices", "apple 5\npear 4\n", "pear 4", "pear 6");
    track("note", null);
    client.create("note", "up\n");
    box.write({ prices: "apple 5\npear 6\n", note: "up\n" });
    return { client, first, second };
  }

  test("diff reads them in place", () => {
    const box = sandbox();
    const { client, second } = twoTurns(box);
    const before = snapshot(client.dir);
    expect(kindsOf(diff(box, client))).toEqual(["added note", "modified prices"]);
    expect(diff(box, client).changes[1].patch).toContain("-apple 3\n-pear 4\n+apple 5\n+pear 6\n");
    expect(diff(box, client, "--to", second).changes[1].patch).toContain(" apple 5\n-pear 4\n+pear 6\n");
    expect(snapshot(client.dir)).toEqual(before);
  });

  test("each turn rewinds after an import", () => {
    const box = sandbox();
    const { client } = twoTurns(box);
    expect(imported(box, client)).toMatchObject([{ status: "new", project: box.root }]);
    fs.utimesSync(client.file, 1, 1);
    expect(imported(box, client)).toMatchObject([{ status: "unchanged" }]);
    expect(kindsOf(rewind(box).json())).toEqual(["deleted note", "modified prices"]);
    expect(box.read("prices")).toBe("apple 5\npear 4\n");
    rewind(box);
    expect(box.read("prices")).toBe("apple 3\npear 4\n");
  });

  test("a later hand edit is a conflict", () => {
    const box = sandbox();
    const { client } = twoTurns(box);
    box.write({ note: "mine\n" });
    imported(box, client);
    expect(rewind(box).json().conflicts).toEqual([{ path: "note", reason: "edited" }]);
    expect(box.read("note")).toBe("mine\n");
  });
});

test("hand edits between and after the turns are merged and kept", () => {
  const box = sandbox();
  const client = clientSession(box);
  const text = numberedLines(30);
  const first = client.prompt("One", { a: text });
  client.edit("a", text, "line 1\n", "agent\n");
  const between = text.replace("line 1\n", "agent\n").replace("line 15", "mine");
  client.prompt("Thanks", { a: between });
  box.write({ a: between.replace("line 30", "mine too") });
  imported(box, client);
  expect(rewind(box, "--to", first).status).toBe(0);
  expect(box.read("a")).toBe(text.replace("line 15", "mine").replace("line 30", "mine too"));
});

test("backups given inline show in a diff, and without proof of what the turn left a rewind asks", () => {
  const box = sandbox({ "a.py": "new\n" });
  const client = clientSession(box);
  client.prompt("Change it");
  client.snapshot({ [box.path("a.py")]: "old\n" }, false, (text) => text);
  client.say("Done");
  expect(diff(box, client).changes).toMatchObject([{ path: "a.py", patch: expect.stringContaining("-old\n+new\n") }]);
  imported(box, client);
  expect(rewind(box).status).toBe(3);
  expect(rewind(box, "--force").status).toBe(0);
  expect(box.read("a.py")).toBe("old\n");
});

test.each([
  ["within the turn holds what the turn left", -30_000, "old\n"],
  ["before the turn, as in another checkout, is not the session's", 30_000, "new\n"],
  ["after the turn is not the session's", -90_000, "new\n"],
])("a file last changed %s", (_, offset, expected) => {
  const box = sandbox({ a: "new\n" });
  const client = clientSession(box, { start: Date.now() + offset });
  client.prompt("Change it", { a: "old\n" });
  client.wait(60_000);
  client.call("Bash", { command: "echo new > a" });
  imported(box, client);
  expect(rewind(box).status).toBe(expected === "old\n" ? 0 : 3);
  expect(box.read("a")).toBe(expected);
});

test("a backup taken too late, CRLF and a mode all come back right, also with no snapshot at all", () => {
  const box = sandbox({ late: "b\n", dos: "x\r\nz\r\n" });
  fs.chmodSync(box.path("dos"), 0o755);
  const client = clientSession(box);
  client.prompt("Edit", { late: "b\n" });
  client.edit("late", "a\n", "a", "b");
  client.edit("dos", "x\ny\n", "y", "z");
  imported(box, client);
  expect(rewind(box).status).toBe(0);
  expect(snapshot(box.root)).toEqual({ "/late": "file 644 a\n", "/dos": "file 755 x\r\ny\r\n" });
});

test("a backup that is gone, or lies elsewhere, is never taken for a file that did not exist", () => {
  const box = sandbox({ a: "new\n", b: "new\n" });
  writeFiles(box.base, { secret: "secret" });
  const client = clientSession(box);
  client.prompt("Edit");
  client.snapshot({ a: "gone@v1", b: "../../../secret" }, false, (backupFileName) => ({ backupFileName }));
  expect(diff(box, client)).toMatchObject({ changes: [], skipped: [{ path: "a" }, { path: "b" }] });
  imported(box, client);
  expect(rewind(box, "--force").json()).toMatchObject({ changes: [], skipped: [{ path: "a" }, { path: "b" }] });
});

test("a turn that went on after the first import rewinds whole after the second", () => {
  const box = sandbox({ a: "2\n" });
  const client = clientSession(box);
  client.prompt("Count", { a: "0\n" });
  client.edit("a", "0\n", "0", "1");
  imported(box, client);
  client.edit("a", "1\n", "1", "2");
  expect(imported(box, client)).toMatchObject([{ status: "updated", records: 3 }]);
  expect(rewind(box).status).toBe(0);
  expect(box.read("a")).toBe("0\n");
});

test("--remap moves sessions, one begun in a subfolder joins its project, and equal folder names stay apart", () => {
  const box = sandbox({ ".git/HEAD": "ref: refs/heads/main\n", "web/a": "1\n" });
  const client = clientSession(box, { cwd: "/old/shop/web" });
  client.prompt("Edit", { a: "0\n" });
  client.edit("a", "0\n", "0", "1");
  for (const cwd of ["/nowhere/a-b", "/nowhere/a/b"]) clientSession(box, { cwd }).prompt("Hello");
  const projects = imported(box, client, "--remap", `/old/shop=${box.root}`).map(({ project }) => project);
  expect(projects.sort()).toEqual(["/nowhere/a-b", "/nowhere/a/b", box.root].sort());
  expect(fs.readdirSync(join(box.dir, "projects"))).toHaveLength(3);
  expect(kindsOf(rewind(box).json())).toEqual(["modified web/a"]);
});

test("what cannot be imported is named, and the rest goes on", () => {
  const box = sandbox();
  const [good, bad] = [clientSession(box), clientSession(box)];
  good.prompt("Hello");
  fs.appendFileSync(good.file, '{"type":"assi');
  bad.prompt("Hello");
  bad.write({
    type: "belay-step",
    phase: "resolved",
    stepId: "s",
    changes: [{ path: "../x", before: null, after: null }],
  });
  const result = box.belay(["import", good.dir, "--json"]);
  expect(result.json()).toMatchObject({ sessions: [{ id: good.id }], failures: [{ id: bad.id, code: "DAMAGED" }] });
  expect([result.status, result.stderr]).toEqual([1, expect.stringContaining("1 damaged place")]);
  expect(box.belay(["import", box.root]).stderr).toContain("no projects folder");
  expect(box.belay(["import", box.dir]).stderr).toContain("the home that it would be imported into");
});

test.skipIf(!fs.existsSync(SHARED)).each(["2.0.76", "2.1.358"])("a home that client %s wrote", async (version) => {
  const box = sandbox();
  box.sh(`tar xzf '${SHARED}/cases/claude-code-homes.tar.gz' -C '${box.base}'`);
  const folder = join(box.base, "homes", version);
  const dir = join(folder, ".claude");
  const sessions = imported(box, { dir }, "--remap", `/tmp/demo=${folder}/files`);
  const [{ home }, { home: source }] = [await box.open(), await box.open({ dir, readOnly: true })];
  expect(sessions).toHaveLength((await source.listSessions({ limit: 0 })).length);
  for (const { id } of sessions) {
    const uuids = async (one) => (await one.readSession(id)).records.map(({ uuid }) => uuid);
    expect(await uuids(home)).toEqual(await uuids(source));
    // A warm-up agent that began under a resumed session's passing id comes along too, as usage counts it there.
    expect(await home.listSubagents(id)).toEqual(expect.arrayContaining(await source.listSubagents(id)));
    expect(await home.state.todos(id)).toEqual(await source.state.todos(id));
  }
  expect((await home.usage()).totals).toEqual((await source.usage()).totals);
  for (const { id } of await home.listSessions({ limit: 0 })) {
    const [first] = await (await home.review(id)).turns();
    if (/^(Raise the apple|Add a second line)/.test(first?.text))
      expect(rewind(box, id, "--to", first.uuid).status).toBe(0);
  }
  expect(fs.readFileSync(join(folder, "files/shop/prices.txt"), "utf8")).toBe("apple 3\npear 4\n");
  expect(fs.readFileSync(join(folder, "files/My Project.v2_x/notes.txt"), "utf8")).toBe("first line\n");
});
