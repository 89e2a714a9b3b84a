import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { sys } from "../../src/disk/sys.js";
import { writeFiles } from "../support/sandbox.js";
import { setUp, skill } from "./support.js";

const ENTRY = { name: "kit", source: "./kit" };
const kit = (version, description = `version ${version}`) => ({
  "kit/.claude-plugin/plugin.json": JSON.stringify({ name: "kit", version }),
  "kit/skills/review/SKILL.md": skill(description),
  "kit/.mcp.json": JSON.stringify({ db: { command: `\${CLAUDE_PLUGIN_ROOT}/serve` } }),
  "kit/serve": "#!/bin/sh\n",
});

async function withKit(files = {}) {
  const all = await setUp(files);
  all.offer([ENTRY], kit("1.0.0"));
  await all.extensions.addMarketplace(all.market);
  return all;
}

describe("a plugin's life", () => {
  it("goes through the command line", async () => {
    const { box, market, offer, stored } = await setUp();
    const json = (...args) => box.belay([...args, "--json"]).json();
    const parts = () => [...json("skills"), ...json("mcp", "list")].map(({ name, scope }) => `${scope} ${name}`);
    offer([ENTRY], kit("1.0.0"));
    expect(json("plugin", "marketplace", "add", "../market")).toMatchObject({ name: "team", source: market });
    expect(parts()).toEqual([]);
    expect(json("plugin", "install", "kit")).toMatchObject({ id: "kit@team", version: "1.0.0", enabled: true });
    expect(parts()).toEqual(["plugin kit:review", "plugin db"]);
    expect(json("plugin", "disable", "kit@team").enabled).toBe(false);
    expect(parts()).toEqual([]);
    offer([ENTRY], kit("1.1.0"));
    expect(json("plugin", "update")).toMatchObject([{ version: "1.1.0", changed: true, enabled: false }]);
    expect(stored("cache/team/kit")).toEqual(["1.1.0"]);
    expect(json("plugin", "enable", "kit").enabled).toBe(true);
    expect(json("plugin", "remove", "kit")).toEqual({ id: "kit@team" });
    expect([...parts(), ...json("plugin", "list"), ...stored("cache"), ...stored("data")]).toEqual([]);
    expect(fs.readFileSync(join(box.dir, "settings.json"), "utf8")).not.toContain("kit");
    json("plugin", "install", "kit");
    expect(json("plugin", "marketplace", "remove", "team").plugins).toEqual(["kit@team"]);
    expect(json("plugin", "marketplace", "list")).toEqual([]);
    expect(fs.existsSync(join(market, "kit/serve"))).toBe(true);
  });

  it("runs from a private copy, which changes only on update", async () => {
    const { extensions, market, offer, skills } = await withKit();
    fs.chmodSync(join(market, "kit/serve"), 0o755);
    const { path } = await extensions.installPlugin("kit");
    expect(await extensions.mcpServers()).toMatchObject([{ command: join(path, "serve") }]);
    expect(["serve", ".mcp.json", "skills"].map((name) => fs.statSync(join(path, name)).mode & 0o777)).toEqual([
      0o700, 0o600, 0o700,
    ]);
    expect(await extensions.updatePlugins()).toMatchObject([{ changed: false }]);
    offer([ENTRY], kit("1.0.0", "edited"));
    expect(await skills()).toEqual({ "kit:review": "version 1.0.0" });
    await extensions.updatePlugins("kit");
    expect(await skills()).toEqual({ "kit:review": "edited" });
  });

  it("is not switched on by an untrusted project, nor while the settings are in doubt", async () => {
    const { box, project, extensions, skills, notes } = await withKit();
    expect((await extensions.installPlugin("kit", { scope: "project" })).enabled).toBe(false);
    expect(notes).toEqual([expect.stringMatching(/belay trust/)]);
    await project.config.trust();
    expect(await skills()).toHaveProperty("kit:review");
    expect(box.belay(["skills", "--json"], { cwd: box.userHome }).json()).toEqual([]);
    box.write({ ".belay/settings.local.json": '{"enabledPlugins": {"kit@team": fals' });
    expect(await skills()).toEqual({});
  });

  it("gives entries that share a folder only their own skills", async () => {
    const { extensions, market, offer, skills } = await setUp();
    const entry = (name) => ({ name, source: "./", strict: false, skills: [`./skills/${name}`] });
    offer([entry("a"), entry("b")], {
      "skills/a/SKILL.md": skill("a", "name: first\n"),
      "skills/b/SKILL.md": skill("b"),
    });
    await extensions.addMarketplace(market);
    await extensions.installPlugin("a");
    expect(await skills()).toEqual({ "a:first": "a" });
  });

  it("adds custom skills, replaces commands, and honours pluginRoot and defaultEnabled", async () => {
    const { extensions, market, offer, skills } = await setUp();
    const manifest = { name: "kit", skills: "./more", commands: ["./x/go.md"], defaultEnabled: false };
    const files = {
      "all/kit/.claude-plugin/plugin.json": JSON.stringify(manifest),
      "all/kit/skills/a/SKILL.md": "a",
      "all/kit/more/b/SKILL.md": "b",
      "all/kit/commands/no.md": "no",
      "all/kit/x/go.md": "go",
    };
    offer([{ name: "kit", source: "kit" }], files, { metadata: { pluginRoot: "./all" } });
    await extensions.addMarketplace(market);
    expect(await extensions.installPlugin("kit")).toMatchObject({ version: "unknown", enabled: false });
    await extensions.setPluginEnabled("kit", true);
    expect(await skills()).toEqual({ "kit:a": "a", "kit:b": "b", "kit:go": "go" });
  });

  it("never overwrites a damaged registry or sweeps by it", async () => {
    const { box, extensions, skills, stored } = await withKit({ ".belay/commands/a.md": "a" });
    await extensions.installPlugin("kit");
    writeFiles(box.dir, { "plugins/installed_plugins.json": '{"version": 2, "plug' });
    await expect(extensions.installPlugin("kit")).rejects.toThrow(/installed_plugins.json, line 1/);
    expect(stored("cache/team/kit")).toEqual(["1.0.0"]);
    expect(await skills()).toEqual({ a: "a" });
  });

  it("leaves the old version or the new, whole, wherever an update is cut off", async () => {
    const { extensions, offer, skills, stored } = await withKit();
    await extensions.installPlugin("kit");
    for (let cut = 1, wasCut = true; wasCut; cut++) {
      offer([ENTRY], kit("1.0.0", `round ${cut}`));
      const before = (await skills())["kit:review"];
      let calls = 0;
      // Like a dead process, it changes nothing more after the cut.
      for (const name of Object.keys(sys).filter((name) => name !== "close")) {
        const real = sys[name];
        vi.spyOn(sys, name).mockImplementation((...args) => {
          if (++calls >= cut) throw Object.assign(new Error("cut"), { code: "EIO" });
          return real(...args);
        });
      }
      const failure = await extensions.updatePlugins().then(
        () => undefined,
        (error) => error,
      );
      vi.restoreAllMocks();
      wasCut = calls >= cut;
      expect(failure ? [before, `round ${cut}`] : [`round ${cut}`]).toContain((await skills())["kit:review"]);
      expect(fs.existsSync((await extensions.mcpServers())[0].command)).toBe(true);
      await extensions.updatePlugins();
      expect(await skills()).toEqual({ "kit:review": `round ${cut}` });
      expect(stored("cache/team/kit")).toHaveLength(1);
    }
  });
});

describe("git sources", () => {
  /** Puts a git on PATH that counts fetches. */
  function countFetches({ box, project }) {
    const real = box.sh("command -v git").trim();
    const log = join(box.base, "fetches");
    writeFiles(box.base, {
      fetches: "",
      "bin/git": `#!/bin/sh\ncase "$*" in *" fetch "*) printf x >> ${log};; esac\nexec ${real} "$@"`,
    });
    fs.chmodSync(join(box.base, "bin/git"), 0o755);
    project.scope.home.env = { ...box.env, PATH: `${box.base}/bin:${box.env.PATH}`, GIT_DIR: join(box.base, "other") };
    return () => fs.statSync(log).size;
  }

  it("fetches each commit once, and keeps the last good one", async () => {
    const all = await setUp();
    const { extensions, market, offer, commit, skills, stored } = all;
    const fetches = countFetches(all);
    offer([ENTRY], kit("1.0.0"));
    commit();
    await extensions.addMarketplace(`file://${market}`);
    await extensions.addMarketplace(`file://${market}`);
    await extensions.installPlugin("kit");
    await extensions.updatePlugins();
    expect(fetches()).toBe(1);
    offer([ENTRY], kit("2.0.0"));
    const second = commit();
    await extensions.updatePlugins();
    expect([fetches(), await skills()]).toEqual([2, { "kit:review": "version 2.0.0" }]);
    offer("broken");
    commit();
    await expect(extensions.updateMarketplaces()).rejects.toThrow(/plugins must be a list/);
    fs.rmSync(market, { recursive: true });
    await expect(extensions.updateMarketplaces()).rejects.toMatchObject({ code: "REMOTE_ERROR" });
    expect(stored("marketplaces")).toEqual([second]);
    await extensions.removePlugin("kit");
    expect((await extensions.installPlugin("kit")).version).toBe("2.0.0");
  });

  it("installs from another repository, where sha wins over ref", async () => {
    const all = await setUp();
    const { box, extensions, market, offer, commit, skills } = all;
    const fetches = countFetches(all);
    const other = join(box.base, "tools");
    writeFiles(other, { "sub/commands/a.md": "old" });
    const sha = commit(other);
    writeFiles(other, { "sub/commands/a.md": "new" });
    commit(other);
    box.sh(`git -C ${other} tag -a v2 -m v2`);
    const source = { source: "git-subdir", url: `file://${other}`, path: "sub", ref: "v2" };
    offer([
      { name: "pinned", source: { ...source, sha } },
      { name: "tagged", source },
      { name: "twin", source },
    ]);
    await extensions.addMarketplace(market);
    expect((await extensions.installPlugin("pinned")).version).toBe(sha.slice(0, 12));
    await extensions.installPlugin("tagged");
    await extensions.installPlugin("twin");
    await extensions.updatePlugins();
    expect([fetches(), await skills()]).toEqual([2, { "pinned:a": "old", "tagged:a": "new", "twin:a": "new" }]);
  });
});

describe("what a manifest may not do", () => {
  it.each([
    [{ source: "../shop" }, /leads outside/],
    [{ source: "./kit/../../shop" }, /leads outside/],
    [{ source: "./out" }, /leads outside/],
    [{ source: "./bare", version: "../../1" }, /not a valid plugin version/],
    [{ name: "../kit" }, /not a valid plugin name/],
    [{ skills: ["../bare"] }, /leads outside/],
    [{ commands: "..\\bare" }, /leads outside/],
    [{ mcpServers: "/servers.json" }, /leads outside/],
    [{ skills: "./missing" }, /which is not in/],
    [{ skills: 3 }, /skills must be a path or a list/],
    [{ source: "./leaky" }, /link that leads outside/],
    [{ source: { source: "url", url: "--version" } }, /not a folder, a git URL/],
    [{ source: { source: "url", url: "ext::true" } }, /not a folder, a git URL/],
    [{ source: { source: "url", url: "file:///none", ref: "--all" } }, /not a branch/],
    [{ source: { source: "url", url: "https://me:word@127.0.0.1/x" } }, /may not hold credentials/],
    [{ source: { source: "command", command: "true" } }, /installs from folders and git/],
  ])("refuses %j", async (change, message) => {
    const { box, extensions, market, offer } = await setUp({ "private.txt": "private" });
    const entry = { ...ENTRY, ...change };
    offer([entry], { ...kit("1.0.0"), "bare/a": "", "leaky/a": "" });
    fs.symlinkSync(box.root, join(market, "out"));
    fs.symlinkSync(box.path("private.txt"), join(market, "leaky/notes"));
    await extensions.addMarketplace(market);
    await expect(extensions.installPlugin(`${entry.name}@team`)).rejects.toThrow(message);
    expect(await extensions.plugins()).toEqual([]);
  });

  it("keeps a link inside the plugin pointing at the copy", async () => {
    const { extensions, market } = await withKit();
    fs.symlinkSync(join(market, "kit/serve"), join(market, "kit/skills/run"));
    const { path } = await extensions.installPlugin("kit");
    expect(fs.realpathSync(join(path, "skills/run"))).toBe(join(path, "serve"));
  });

  it("refuses a marketplace name that is a path, or that is taken", async () => {
    const { box, extensions, market, offer } = await withKit();
    fs.cpSync(market, join(box.base, "copy"), { recursive: true });
    await expect(extensions.addMarketplace("../copy")).rejects.toThrow(/already added/);
    offer([], {}, { name: "../x" });
    await expect(extensions.updateMarketplaces()).rejects.toThrow(/not a valid marketplace name/);
  });
});
