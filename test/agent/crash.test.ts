import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { snapshot } from "../support/files.js";
import { expectSendable } from "../support/sessions.js";
import { call, say, withModel } from "./support.js";

const edit = call("Edit", { file_path: "a", old_string: "one", new_string: "two" });
const hang = call("Bash", { command: "rm notes; touch ../user/ready; sleep 60" });
const slow = say("word ".repeat(500), { stream: { chunkSize: 5, latency: 20 } });
const isHanging = (box) => box.exists("../user/ready");

test.each([
  ["while streaming", [edit, slow], (box) => box.model.requests.length === 2, []],
  ["during a tool", [edit, hang], isHanging, [{ path: "notes", reason: "interrupted" }]],
  [
    "during a subagent",
    [call("Task", { prompt: "Clean" }), edit, hang],
    isHanging,
    [{ path: "notes", reason: "interrupted" }],
  ],
])(
  "after SIGKILL %s, -c sends a valid request and the changes can be rewound",
  async (_when, replies, isThere, conflicts) => {
    const box = await withModel({ a: "one", notes: "mine" }, ...replies, say("Back"));
    const before = snapshot(box.root);
    const { child, ended } = box.start(["--permission-mode", "bypassPermissions", "-p", "First"]);
    await vi.waitUntil(() => isThere(box), 30_000);
    await sleep(200);
    child.kill("SIGKILL");
    await ended;
    expect(box.read("a")).toBe("two");

    expect(await box.run(["-c", "-p", "Second"])).toMatchObject({ status: 0, stdout: "Back\n" });
    const { messages } = box.model.requests.at(-1).body;
    expectSendable(messages);
    expect(JSON.stringify(messages)).toMatch(
      conflicts.length > 0 ? /First.*Outcome unknown.*Second/ : /First.*Updated a.*Second/,
    );

    const to = ["--to", box.belay(["show", "--json"]).json().records[0].uuid];
    expect(box.belay(["rewind", ...to, "--dry-run", "--json"]).json().conflicts).toEqual(conflicts);
    expect(box.belay(["rewind", ...to, "--yes", "--force"]).status).toBe(0);
    expect(snapshot(box.root)).toEqual(before);
  },
);

test("SIGINT ends the command and closes the session, so a rewind has no conflict", async () => {
  const box = await withModel({ notes: "mine" }, hang);
  const { child, ended } = box.start(["--permission-mode", "bypassPermissions", "-p", "First"]);
  await vi.waitUntil(() => isHanging(box), 30_000);
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ status: 130, stderr: expect.stringContaining("Interrupted") });
  expect(box.belay(["rewind", "--yes"]).status).toBe(0);
  expect(box.read("notes")).toBe("mine");
});
