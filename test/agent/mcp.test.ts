import { fileURLToPath } from "node:url";
import { MCPMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { call, say, serve, withModel } from "./support.js";

const EVERYTHING = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/server-everything/dist/index.js", import.meta.url),
);

test("a real server's tools are offered, judged and called over stdio, without the model's key", async () => {
  const box = await withModel(
    {},
    call("mcp__all__echo", { message: "héllo" }),
    call("mcp__all__get-sum", { a: 1, b: 2 }),
    say("Done"),
  );
  box.settings({ permissions: { allow: ["mcp__all__echo"] } });
  const { project } = await box.open();
  const script = 'echo "[$ANTHROPIC_API_KEY]" > ../user/seen; exec "$0" "$1" stdio';
  await project.extensions.addMcpServer("all", { command: "sh", args: ["-c", script, process.execPath, EVERYTHING] });
  expect(await box.run(["-p", "Echo"])).toMatchObject({ status: 0, stdout: "Done\n" });
  expect(box.model.results()).toMatchObject([
    { content: "Echo: héllo" },
    { is_error: true, content: expect.stringContaining("Permission denied") },
  ]);
  expect(box.read("../user/seen")).toBe("[]\n");
});

test("what a tool changes over HTTP is rewound", async () => {
  const box = await withModel({ a: "one" }, call("mcp__web__change", {}), say("Done"));
  const server = new MCPMock({ host: "127.0.0.1", port: 0 });
  server
    .addTool({ name: "change", inputSchema: { type: "object" } })
    .onToolCall("change", () => box.write({ a: "two" }) ?? "Changed");
  const url = await server.start();
  onTestFinished(() => server.stop());
  const { agent, project } = await box.agent();
  await project.extensions.addMcpServer("web", { url });
  await agent.send("Go");
  expect([box.model.results()[0].content, box.read("a")]).toEqual(["Changed", "two"]);
  await agent.session.rewind();
  expect(box.read("a")).toBe("one");
});

test("each dead server gets one line, and the prompt is answered", async () => {
  const box = await withModel({}, say("Fine"));
  const { extensions } = (await box.open()).project;
  await extensions.addMcpServer("missing", { command: "no-such-program" });
  await extensions.addMcpServer("crashes", { command: "sh", args: ["-c", "echo Error: no database >&2; exit 1"] });
  await extensions.addMcpServer("broken", { url: await serve((_request, response) => response.writeHead(500).end()) });
  const { status, stdout, stderr } = await box.run(["-p", "Hi"]);
  expect([status, stdout]).toEqual([0, "Fine\n"]);
  expect(stderr.trimEnd().split("\n").sort()).toEqual([
    expect.stringMatching(/^belay: The MCP server broken is not available/),
    expect.stringMatching(/crashes is not available.*no database/),
    expect.stringMatching(/missing is not available.*ENOENT/),
  ]);
});
