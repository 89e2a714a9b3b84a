import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectSendable } from "../support/sessions.js";
import { call, fail, filesHolding, KEY, mockModel, say, serve, withModel } from "./support.js";

const openAi = (url) => ["--provider", "openai", "--base-url", `${url}/v1`, "--model", "local"];
const stored = (box) => box.belay(["show", "--json", "--full"]).json().records;

describe.each([
  ["anthropic", () => []],
  ["openai", openAi],
])("%s", (_provider, flagsFor) => {
  const ask = (box, ...more) => box.run([...flagsFor(box.model.url), "-p", "Tidy up", ...more]);

  test("edits, deletes, answers, and is rewound from the command line", async () => {
    const box = await withModel(
      { "a.txt": "one\n", "notes.txt": "mine\n" },
      call("Edit", { file_path: "a.txt", old_string: "one", new_string: "two" }, { content: "Editing." }),
      call("Bash", { command: "rm notes.txt" }),
      say("Done ✓", {
        id: "reply-3",
        usage: { input_tokens: 120, output_tokens: 7, prompt_tokens: 120, completion_tokens: 7 },
      }),
    );
    expect(await ask(box, "--permission-mode", "acceptEdits")).toMatchObject({
      status: 0,
      stdout: "Done ✓\n",
      stderr: "",
    });
    expect([box.read("a.txt"), box.exists("notes.txt")]).toEqual(["two\n", false]);
    expect(JSON.stringify(box.model.requests[1].body.messages.at(-1))).toContain("Updated a.txt");
    expect(stored(box).at(-1).message).toMatchObject({
      id: "reply-3",
      model: box.model.requests[0].body.model,
      usage: { input_tokens: 120, output_tokens: 7, cache_read_input_tokens: 0 },
    });
    expect(box.belay(["rewind", "--yes"]).status).toBe(0);
    expect([box.read("a.txt"), box.read("notes.txt")]).toEqual(["one\n", "mine\n"]);
  });

  test("retries a rate limit, an overload and a stream that breaks off", async () => {
    const broken = say("This reply never gets to its end", {
      stream: { chunkSize: 2, latency: 5, truncateAfterChunks: 5 },
    });
    const box = await withModel(
      {},
      broken,
      fail(429, "slow down", { retryAfter: 0 }),
      fail(529, "Overloaded"),
      say("Here"),
    );
    expect(await ask(box)).toMatchObject({ status: 0, stdout: "Here\n" });
    expect(box.model.requests).toHaveLength(4);
    expect(stored(box)).toHaveLength(2);
  });

  test("a wrong key gets one line and no retry, and the prompt is kept", async () => {
    const box = await withModel({}, fail(401, `invalid key ${KEY}`), say("Now it works"));
    const { status, stderr } = await ask(box);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^belay: 127\.0\.0\.1:\d+ answered 401 .*_API_KEY\n$/);
    expect(stderr).not.toContain(KEY);
    await box.run([...flagsFor(box.model.url), "-c", "-p", "Again"]);
    expect(JSON.stringify(box.model.requests[1].body.messages)).toMatch(/Tidy up.*Again/);
  });

  test("an unreachable server gets one line, and the prompt is kept", async () => {
    const box = await withModel({});
    const url = await serve((request) => request.socket.destroy());
    const { status, stderr } = await box.run([...flagsFor(url), "-p", "Keep me"], { env: { ANTHROPIC_BASE_URL: url } });
    expect(status).toBe(1);
    expect(stderr).toMatch(/^belay: No complete answer from 127\.0\.0\.1:\d+ \(.*\n$/);
    expect(stored(box)[0].message.content).toBe("Keep me");
  });

  test("a redirect to another address is not followed", async () => {
    const box = await withModel({}, say("Got your key"));
    const url = await serve((request, response) =>
      response.writeHead(307, { location: box.model.url + request.url }).end(),
    );
    const { stderr } = await box.run([...flagsFor(url), "-p", "Hi"], { env: { ANTHROPIC_BASE_URL: url } });
    expect(stderr).toContain(`redirects to ${box.model.url}`);
    expect(box.model.requests).toEqual([]);
  });

  test("text that max_tokens cut off goes on, and a call that it cut off does not run", async () => {
    const cut = { finishReason: "length" };
    const box = await withModel(
      {},
      call("Write", { file_path: "a.txt", content: "hal" }, cut),
      say("First, ", cut),
      say("second"),
    );
    expect((await ask(box, "--permission-mode", "acceptEdits")).stdout).toBe("First, second\n");
    expect(box.exists("a.txt")).toBe(false);
    expect(JSON.stringify(box.model.requests[1].body.messages.at(-1))).toContain("token limit");
  });

  test("a context that overflows is compacted, and the new prompt stays word for word", async () => {
    const box = await withModel(
      {},
      say("Old answer"),
      fail(400, "prompt is too long"),
      say("THE SUMMARY"),
      say("Fits"),
    );
    await ask(box);
    expect((await box.run([...flagsFor(box.model.url), "-c", "-p", "New wish"])).stdout).toBe("Fits\n");
    const sent = JSON.stringify(box.model.requests.at(-1).body.messages);
    expect(sent).toMatch(/THE SUMMARY.*New wish/);
    expect(sent).not.toContain("Old answer");
  });
});

test("thinking goes back with its signature, and the prompt is marked for the cache", async () => {
  const thinking = { reasoning: "Let me look", reasoningSignature: "sig-1", redactedThinking: ["opaque"] };
  const box = await withModel({ "a.txt": "a" }, call("Read", { file_path: "a.txt" }, thinking), say("ok"));
  await box.run(["-p", "Look"]);
  const { body, headers } = box.model.requests[1];
  expectSendable(body.messages);
  expect(body.messages[1].content).toContainEqual({ type: "thinking", thinking: "Let me look", signature: "sig-1" });
  expect(body.messages[1].content).toContainEqual({ type: "redacted_thinking", data: "opaque" });
  expect([body.system[0], body.messages[2].content[0]]).toMatchObject(
    Array(2).fill({ cache_control: { type: "ephemeral" } }),
  );
  expect(headers.authorization).toBe(`Bearer ${KEY}`);
  expect(filesHolding(box.dir, "cache_control")).toEqual([]);
});

test("arguments that are not JSON are not run, and the model is told", async () => {
  const box = await withModel({}, { toolCalls: [{ name: "Bash", arguments: '{"command": "touch x' }] }, say("Sorry"));
  await box.run([...openAi(box.model.url), "--permission-mode", "bypassPermissions", "-p", "Go"]);
  expect(box.model.requests[1].body.messages.at(-1)).toMatchObject({
    role: "tool",
    content: "Error: Bash was not run: command must be of type string",
  });
});

test("the context is compacted before it fills, in the middle of a turn too", async () => {
  const full = { usage: { input_tokens: 9000, output_tokens: 10 } };
  const box = await withModel(
    { "a.txt": "a" },
    call("Read", { file_path: "a.txt" }, full),
    say("THE SUMMARY"),
    say("Done"),
  );
  box.settings({ contextWindow: 10_000 });
  const { agent } = await box.agent();
  expect(await agent.send("First wish")).toMatchObject({ text: "Done", stopReason: "done" });
  expect(box.model.requests[1].body.messages[0].content[0].text).toMatch(/First wish.*\[Read\]/s);
  expect(box.model.requests[2].body.messages).toMatchObject([
    { content: [{ text: expect.stringContaining("THE SUMMARY") }] },
  ]);
});

test("a failed summary leaves the conversation as it was", async () => {
  const box = await withModel({}, say("Answer"), fail(400, "no"));
  const { agent } = await box.agent();
  await agent.send("Question");
  await expect(agent.compact()).rejects.toMatchObject({ code: "MODEL_ERROR" });
  expect(await agent.session.messages()).toHaveLength(2);
});

describe("a key goes only to its own address", () => {
  test("not to an OpenAI-compatible server", async () => {
    const box = await withModel({}, say("Hi"));
    await box.run([...openAi(box.model.url), "-p", "Hi"]);
    expect(box.model.requests).toHaveLength(1);
    expect(JSON.stringify(box.model.requests)).not.toContain(KEY);
  });

  test("not to the address that settings give for the other provider", async () => {
    const [box, local] = [await withModel({}, say("Hi")), await mockModel()];
    box.settings({ provider: "openai", baseUrl: `${local.url}/v1`, model: "local" });
    expect((await box.run(["--provider", "anthropic", "-p", "Hi"])).stdout).toBe("Hi\n");
    expect(local.requests).toEqual([]);
  });

  test("not to an untrusted project's address", async () => {
    const other = await mockModel();
    const wanted = JSON.stringify({ baseUrl: other.url, env: { ANTHROPIC_BASE_URL: other.url } });
    const box = await withModel({ ".belay/settings.json": wanted }, say("Hi"));
    expect(await box.run(["-p", "Hi"])).toMatchObject({
      stdout: "Hi\n",
      stderr: expect.stringContaining("not trusted"),
    });
    expect(other.requests).toEqual([]);
  });

  test.each(['{"baseUrl": "http://127.0', '{"baseUrl": 5}', '{"provider": "ollama"}', '{"env": []}'])(
    "nowhere, with settings of %s",
    async (text) => {
      const box = await withModel({}, say("Hi"));
      box.settings(text);
      expect(await box.run(["-p", "Hi"])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("settings.json"),
      });
      expect(box.model.requests).toEqual([]);
    },
  );
});

test.each(["environment", "settings"])("a key from the %s reaches neither commands nor the store", async (source) => {
  const token = "deploy-token-0123456789";
  const box = await withModel(
    {},
    call("Bash", {
      command: 'echo "key=[$ANTHROPIC_API_KEY] $DEPLOY_TOKEN"; cat ../user/key; echo $DATABASE; seq 20000',
    }),
    call("TodoWrite", { todos: [{ content: `Rotate ${token}`, status: "pending" }] }),
    call("Write", { file_path: "copy", content: "[secret hidden by Belay]" }),
    say("Done"),
  );
  fs.writeFileSync(join(box.userHome, "key"), KEY);
  fs.writeFileSync(join(box.userHome, ".bashrc"), `export ANTHROPIC_API_KEY=${KEY}`);
  const keys = { ANTHROPIC_API_KEY: KEY, DEPLOY_TOKEN: token, DATABASE: "db://shop:open-sesame@127.0.0.1/shop" };
  if (source === "settings") box.settings({ env: keys });
  const env = source === "settings" ? { ANTHROPIC_API_KEY: undefined } : keys;
  await box.run(["--permission-mode", "bypassPermissions", "-p", `My key is ${KEY}`], { env });
  expect(box.model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(box.model.results()[0].content).toMatch(/^key=\[\] \[secret hidden by Belay\]\n\[secret hidden/);
  expect(box.exists("copy")).toBe(false);
  for (const secret of [KEY, token, "open-sesame"])
    expect(filesHolding(box.dir, secret)).toEqual(source === "settings" ? ["settings.json"] : []);
});
