import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { snapshot } from "../support/files.js";
import { BIN, sandbox } from "../support/sandbox.js";
import { started } from "../support/sessions.js";

const shell = (script) => ["run", "--", "sh", "-c", script];

test("run, diff, rewind and redo, in a plain folder with no git on the PATH", () => {
  const { belay, root } = sandbox({ a: "1\n", b: "2\n" });
  const env = { PATH: "" };
  const before = snapshot(root);
  const script = 'fs.writeFileSync("a", "3\\n"); fs.renameSync("b", "c"); console.log("out"); process.exit(7)';
  expect(belay(["run", "--", process.execPath, "-e", script], { env })).toMatchObject({ status: 7, stdout: "out\n" });
  const after = snapshot(root);
  expect(belay(["diff", "--json"], { env }).json().changes).toMatchObject([
    { path: "a", kind: "modified", patch: expect.stringContaining("-1\n+3\n") },
    { path: "b", kind: "deleted" },
    { path: "c", kind: "added" },
  ]);
  expect(belay(["rewind", "--yes", "--json"], { env }).json()).toMatchObject({
    changes: { length: 3 },
    conflicts: [],
    skipped: [],
  });
  expect(snapshot(root)).toEqual(before);
  expect(belay(["redo", "--yes"], { env }).status).toBe(0);
  expect(snapshot(root)).toEqual(after);
});

test("runs share a session, and with --json the command's output goes to stderr", () => {
  const { belay } = sandbox();
  const [first, second] = [
    belay(["run", "--json", "--", "echo", "--json"]),
    belay(["--json", ...shell("kill -TERM $$")]),
  ];
  expect(first.stderr).toBe("--json\n");
  expect([second.status, second.json().sessionId]).toEqual([143, first.json().sessionId]);
  expect(belay(["turns", "--json"]).json()).toHaveLength(2);
});

test("without a terminal, a rewind shows its preview, asks for --yes and changes nothing", () => {
  const { belay, read } = sandbox({ a: "1\n" });
  belay(shell("echo 2 >> a"));
  expect(belay(["rewind"], { input: "y\n" })).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/a +\+0 -1/),
    stderr: expect.stringContaining("--yes"),
  });
  expect(belay(["rewind", "--json"]).json()).toMatchObject({
    error: { code: "CONFIRMATION_REQUIRED" },
    changes: [{ path: "a" }],
  });
  expect(belay(["rewind", "--dry-run", "--yes"]).status).toBe(0);
  expect(read("a")).toBe("1\n2\n");
});

test("a conflict exits with 3 and lists the plan", () => {
  const { belay, write } = sandbox({ a: "1\n" });
  belay(shell("echo 2 > a"));
  write({ a: "3\n" });
  const refused = belay(["rewind", "--yes", "--json"]);
  expect([refused.status, refused.json()]).toMatchObject([
    3,
    { error: { code: "CONFLICT" }, conflicts: [{ path: "a", reason: "edited" }] },
  ]);
});

test("a command that never ran leaves no turn to rewind", () => {
  const { belay, read } = sandbox({ a: "1" });
  belay(shell("rm a"));
  expect(belay(["run", "--", "no-such-program"])).toMatchObject({
    status: 127,
    stderr: "belay: Command not found: no-such-program\n",
  });
  belay(["rewind", "--yes"]);
  expect(read("a")).toBe("1");
});

test.each([
  [["show", "nope"], 1, 'No session "nope"'],
  [["show", "../../etc/passwd"], 1, "No session"],
  [["diff"], 1, "There is no session in"],
  [["sessions", "--from", "/no/such/folder"], 1, "/no/such/folder does not exist"],
  [["sessions", "--limit", "many"], 2, "whole number"],
  [["rewind", "--files", "--chat"], 2, "cannot be used with"],
  [["run"], 2, "missing required argument"],
  [["rewnd"], 2, "rewnd"],
])("%j fails with one line", (args, status, cause) => {
  const { belay } = sandbox();
  const failed = belay(args);
  expect([failed.status, failed.stdout, failed.stderr.split("\n")]).toEqual([
    status,
    "",
    [expect.stringContaining(cause), ""],
  ]);
  expect(belay([...args, "--json"]).json().error.message).toContain(cause);
});

test("the user's home and / are refused before the command runs", () => {
  const { belay, userHome, base } = sandbox();
  for (const cwd of [userHome, "/"]) {
    expect(belay(["run", "--", "touch", join(base, "ran")], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("checkpoint.allowHome"),
    });
  }
  expect(fs.existsSync(join(base, "ran"))).toBe(false);
});

/** Runs Belay without root's power to ignore modes. */
function asPlainUser(box, args) {
  const drop = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const [program, ...rest] = [...drop, process.execPath, BIN, ...args];
  return spawnSync(program, rest, { cwd: box.root, env: box.env, encoding: "utf8" });
}

test("an unreadable file stops the command, unless git ignores it", () => {
  const box = sandbox({ secret: "1", a: "1" });
  fs.chmodSync(box.path("secret"), 0);
  expect(asPlainUser(box, shell("rm -f secret"))).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^belay: Cannot read .*secret \(permission denied\).*\n$/),
  });
  box.write({ ".gitignore": "secret" });
  expect(asPlainUser(box, shell("rm a")).status).toBe(0);
  expect(box.exists("secret")).toBe(true);
});

test("read-only files and folders are restored by a user who must respect modes", () => {
  const box = sandbox({ "locked/a": "1", "gone/b": "2" });
  box.sh("chmod 444 locked/a gone/b; chmod 555 locked gone");
  const before = snapshot(box.root);
  asPlainUser(
    box,
    shell("chmod u+w locked gone; rm -rf gone locked/a; mkdir made; touch made/c; chmod 555 locked made"),
  );
  const after = snapshot(box.root);
  expect(asPlainUser(box, ["rewind", "--yes"]).stderr).toBe("");
  expect(snapshot(box.root)).toEqual(before);
  asPlainUser(box, ["redo", "--yes"]);
  expect(snapshot(box.root)).toEqual(after);
});

test("a session that is held cannot be rewound or removed, but can be read", async () => {
  const { belay, turn } = await started({ a: "1" });
  await turn("rm a");
  for (const command of ["rewind", "rm"])
    expect(belay([command, "--yes", "--json"]).json().error.code).toBe("SESSION_BUSY");
  expect(belay(["diff", "--json"]).json().changes).toHaveLength(1);
});

test("fork, rename and rm", () => {
  const { belay } = sandbox();
  const { sessionId } = belay(["run", "--json", "--", "true"]).json();
  const { id } = belay(["fork", "--json"]).json();
  belay(["rename", sessionId.slice(0, 8), "\x1b[2Joriginal"]);
  expect(belay(["sessions", "--json"]).json()).toMatchObject([{ id }, { id: sessionId, title: "\x1b[2Joriginal" }]);
  expect(belay(["sessions"]).stdout).toContain("␛[2Joriginal");
  expect(belay(["rm", sessionId]).status).toBe(2);
  belay(["rm", sessionId, "--yes"]);
  expect(belay(["sessions", "--json"]).json()).toMatchObject([{ id }]);
  expect(belay(["show", id, "--json"]).json().records).toHaveLength(2);
});

test("a moved project keeps its undo, beside sessions begun at the new place", () => {
  const { belay, root, base, dir } = sandbox({ a: "1" });
  const { sessionId } = belay(["run", "--json", "--", "rm", "a"]).json();
  const cwd = join(base, "moved");
  fs.renameSync(root, cwd);
  belay(["run", "--", "true"], { cwd });
  expect(belay(["rewind", sessionId, "--yes"], { cwd }).stderr).toContain("projects move");
  expect(belay(["projects", "move", root, cwd], { cwd }).status).toBe(0);
  expect(belay(["projects", "--json"], { cwd }).json()).toMatchObject([{ path: cwd, sessions: 2, exists: true }]);
  belay(["rewind", sessionId, "--yes"], { cwd });
  expect(fs.readdirSync(cwd)).toEqual(["a"]);
  belay(["projects", "rm", cwd, "--yes"], { cwd });
  expect([...fs.readdirSync(join(dir, "projects")), ...fs.readdirSync(join(dir, "file-history"))]).toEqual([]);
});

test("a key that the shell put into the command is not stored", () => {
  const { belay, dir } = sandbox();
  const env = { SHOP_API_KEY: "made-up-key-123456" };
  expect(belay(["run", "--", "echo", `key=${env.SHOP_API_KEY}`], { env }).stdout).toContain(env.SHOP_API_KEY);
  expect(JSON.stringify(snapshot(dir))).not.toContain(env.SHOP_API_KEY);
});

test.skipIf(process.getuid() !== 0)(
  "what another user owns stops a rewind before it changes anything, and except settles it",
  () => {
    const box = sandbox({ a: "0" });
    box.sh(`chmod 755 ..; chown -R 65534 ..`);
    const asNobody = (args) =>
      spawnSync(
        "setpriv",
        [
          "--reuid=65534",
          "--inh-caps=+dac_read_search,+chown",
          "--ambient-caps=+dac_read_search,+chown",
          process.execPath,
          BIN,
          ...args,
        ],
        { cwd: box.root, env: box.env, encoding: "utf8" },
      );
    asNobody(shell("printf 1 > a; mkdir out; touch out/o; chown -R 0 out"));
    const after = snapshot(box.root);
    expect(asNobody(["rewind", "--yes"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("out/o: another user owns"),
    });
    expect(snapshot(box.root)).toEqual(after);
    expect(asNobody(["rewind", "--yes", "--except", "out"]).status).toBe(0);
    expect(box.read("a")).toBe("0");
  },
);

test("a rewound branch is listed and can be switched back to, without its files", () => {
  const { belay, exists } = sandbox();
  belay(shell("touch one"));
  belay(["rewind", "--yes"]);
  belay(shell("touch two"));
  const { leaf } = belay(["branches", "--json"])
    .json()
    .find(({ isActive }) => !isActive);
  expect(belay(["switch", leaf]).status).toBe(0);
  expect([belay(["show"]).stdout, exists("one")]).toEqual([expect.stringContaining("touch one"), false]);
});
