import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { shellWord } from "../../src/index.js";
import { call, say, withModel } from "../agent/support.js";
import { BIN } from "../support/sandbox.js";

const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** The built command in a real terminal, on a tmux server of its own. */
function inTmux(box) {
  const options = { cwd: box.root, env: box.env, encoding: "utf8" };
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(box.base, "tmux"), "-f", "/dev/null", ...args], options);
  tmux(
    "new-session",
    "-d",
    "-x",
    "80",
    "-y",
    "30",
    `${shellWord(process.execPath)} ${shellWord(BIN)}; echo "exit $?"; stty -a; sleep 60`,
  );
  const close = () => void spawnSync("tmux", ["-S", join(box.base, "tmux"), "kill-server"]);
  onTestFinished(close);
  return {
    close,
    type: (...keys) => tmux("send-keys", ...keys),
    shows: (wanted) => vi.waitFor(() => expect(tmux("capture-pane", "-p", "-S", "-")).toMatch(wanted), 20_000),
  };
}

test.runIf(hasTmux).each(["y", "n"])(
  "the trust question answered %s, a deletion undone, and the terminal restored",
  async (answer) => {
    const files = { ".belay/settings.json": '{"permissions": {"allow": ["Bash(rm *)"]}}', notes: "mine" };
    const box = await withModel(files, call("Bash", { command: "rm notes" }), say("Gone"));
    const { type, shows } = inTmux(box);
    await shows(/Bash\(rm \*\).*Trust this project/s);
    type(answer, "Enter");
    await shows("/help");
    type("Remove the notes", "Enter");
    if (answer === "n") {
      await shows("Allow this Bash call?");
      type("Enter");
    }
    await shows("1 path changed");
    expect(box.exists("notes")).toBe(false);
    type("Escape", "Escape");
    await shows("2. Rewind");
    type("2");
    await shows("Rewound");
    expect(box.read("notes")).toBe("mine");
    type("C-c", "C-d");
    await shows(/belay -r \w{8}\nexit 0\n.*\sicanon/s);
  },
);

test.runIf(hasTmux)("when its terminal is closed, it ends its command, writes the summary and exits", async () => {
  const box = await withModel({});
  const { type, shows, close } = inTmux(box);
  await shows("/help");
  type("!echo $PPID > pid; echo started; sleep 60", "Enter");
  await shows(/^ +started/m);
  close();
  await vi.waitFor(() => expect(box.sh("ps -o stat= -p $(cat pid) || true")).toMatch(/^(Z\S*)?\s*$/), 20_000);
  const [{ file }] = box.belay(["sessions", "--json"]).json();
  expect(fs.readFileSync(file, "utf8")).toMatch(/Interrupted by the user.*"type":"summary"/s);
});

test.runIf(hasTmux)("with sync.auto, a push starts after each turn", async () => {
  const box = await withModel({}, say("Hello"));
  // With no bucket the push fails at once, and the next turn says so.
  box.belay(["config", "set", "sync.auto", "true"]);
  const { type, shows } = inTmux(box);
  await shows("/help");
  type("Hi", "Enter");
  await vi.waitFor(() => expect(box.sh("cat $BELAY_HOME/cache/sync/due/* 2>&1")).toBe("INVALID_SETTINGS"), 20_000);
  type("!true", "Enter");
  await shows("The last automatic push failed");
});
