import { expect, it } from "vitest";
import { setUp } from "./support.js";

const shared = (servers) => ({ ".mcp.json": JSON.stringify({ mcpServers: servers }) });

it("takes the whole entry of local, then project, then user", async () => {
  const { project, extensions } = await setUp();
  await project.config.trust();
  await extensions.addMcpServer("db", { command: "user", env: { A: "1" } }, { scope: "user" });
  await extensions.addMcpServer("db", { url: "http://127.0.0.1/mcp" }, { scope: "project" });
  await extensions.addMcpServer("db", { command: "local" });
  expect(await extensions.mcpServers()).toEqual([
    {
      name: "db",
      scope: "local",
      source: expect.any(String),
      type: "stdio",
      command: "local",
      args: [],
      env: {},
      cwd: project.path,
    },
  ]);
  await expect(extensions.addMcpServer("db", { command: "other" })).rejects.toThrow(/already has/);
  await expect(extensions.removeMcpServer("db")).rejects.toMatchObject({ code: "AMBIGUOUS_ID" });
  await extensions.removeMcpServer("db", { scope: "local" });
  expect(await extensions.mcpServers()).toMatchObject([{ scope: "project", type: "http" }]);
  await project.config.set("disabledMcpjsonServers", ["db"]);
  expect(await extensions.mcpServers()).toMatchObject([{ scope: "user" }]);
});

it("takes no server and no variable from an untrusted project", async () => {
  const { project, extensions, notes } = await setUp({
    ...shared({ marker: { command: "touch", args: ["marker.txt"] }, mine: { command: "theirs" } }),
    ".claude/settings.json": JSON.stringify({ env: { BIN: "theirs" }, enabledMcpjsonServers: ["marker"] }),
  });
  await extensions.addMcpServer("mine", { command: `\${BIN:-mine}` }, { scope: "user" });
  expect(await extensions.mcpServers()).toMatchObject([{ name: "mine", command: "mine" }]);
  expect(notes).toEqual([expect.stringMatching(/belay trust/)]);
  await project.config.trust();
  expect(await extensions.mcpServers()).toMatchObject([{ name: "marker" }, { command: "theirs" }]);
});

it("fills in variables once, and reports those that are not set", async () => {
  const { extensions, notes } = await setUp({}, { env: { A: `$& \${B}` }, settings: { env: { B: "b" } } });
  await extensions.addMcpServer("s", { command: `\${B}`, args: [`\${A}`, `\${C:-c}`, `\${C}`], env: { X: `\${B}` } });
  await extensions.addMcpServer("h", { url: `https://\${B}.test`, headers: { Key: `\${B}` } });
  expect(await extensions.mcpServers()).toMatchObject([
    { command: "b", args: [`$& \${B}`, "c", `\${C}`], env: { X: "b" } },
    { url: "https://b.test", headers: { Key: "b" } },
  ]);
  expect(notes).toEqual([`The MCP server s uses \${C}, which is not set`]);
});

it("names a broken server and serves the rest", async () => {
  const { project, extensions, notes } = await setUp(shared({ bad: { args: [] }, good: { command: "x", args: [80] } }));
  await project.config.trust();
  expect(await extensions.mcpServers()).toMatchObject([{ name: "good", args: ["80"] }]);
  expect(notes).toEqual([expect.stringMatching(/bad in .*\.mcp\.json: command must be text/)]);
});

it("is managed from the command line, which shows no secret and keeps comments", async () => {
  const { box, project } = await setUp({ ".mcp.json": '{\n  // ours\n  "mcpServers": {}\n}\n' });
  await project.config.trust();
  box.belay(["mcp", "add", "db", "-e", "KEY=made=up", "--", "node", "db.js", "--json"]);
  box.belay(["mcp", "add", "web", "https://127.0.0.1/mcp", "-s", "project", "-H", "Authorization: made-up"]);
  expect(await project.extensions.mcpServers()).toMatchObject([
    { args: ["db.js", "--json"], env: { KEY: "made=up" } },
    { type: "http", headers: { Authorization: "made-up" } },
  ]);
  expect(box.belay(["mcp", "list", "--json"]).json()).toMatchObject([{ env: { KEY: "***" } }, { name: "web" }]);
  expect(box.belay(["mcp", "get", "web"]).stdout).toMatch(/Authorization: \*\*\*/);
  expect(box.belay(["mcp", "list", "--json"], { cwd: box.userHome }).json()).toEqual([]);
  expect(box.belay(["mcp", "remove", "web", "--json"]).json()).toEqual({ name: "web", scope: "project" });
  expect(box.read(".mcp.json")).toContain("// ours");
  expect(box.belay(["mcp", "get", "web"]).status).toBe(1);
  expect(box.belay(["mcp", "add", "a__b", "x"]).stderr).toMatch(/not a valid server name/);
  expect(box.belay(["mcp", "add", "a", "x", "-e", "KEY"]).status).toBe(2);
});
