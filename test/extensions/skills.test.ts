import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeFiles } from "../support/sandbox.js";
import { setUp, skill } from "./support.js";

async function read(content) {
  const { project, extensions } = await setUp({ ".belay/skills/a/SKILL.md": content });
  await project.config.trust();
  return (await extensions.skills())[0];
}

describe("which skills count", () => {
  it("ranks user over .belay over .claude, and any skill over a command", async () => {
    const { box } = await setUp({
      ".claude/skills/a/SKILL.md": skill("claude a"),
      ".claude/skills/b/SKILL.md": skill("claude b"),
      ".claude/skills/c/SKILL.md": skill("claude c", "name: only-a-label\n"),
      ".claude/commands/web/d.md": "# Heading\n\nFirst\nparagraph.\n\nSecond.",
      ".claude/skills/README.md": "not a skill",
      ".belay/skills/a/SKILL.md": skill("belay a"),
      ".belay/skills/b/SKILL.md": skill(">\n  belay b"),
    });
    writeFiles(box.dir, { "skills/a/SKILL.md": skill("user a"), "commands/c.md": "command c" });
    expect(box.belay(["skills", "--json"]).json()).toMatchObject([
      { name: "a", description: "user a", scope: "user" },
      { name: "b", description: "belay b", scope: "project" },
      { name: "c", description: "claude c", scope: "project" },
      { name: "web:d", description: "First paragraph.", scope: "project" },
    ]);
  });

  it("names a clashing skill below the root after its folder", async () => {
    const { box } = await setUp({
      ".git/HEAD": "",
      ".claude/skills/a/SKILL.md": skill("root"),
      "web/.claude/skills/a/SKILL.md": skill("web"),
    });
    const listed = box.belay(["skills", "--json"], { cwd: box.path("web") }).json();
    expect(listed.map(({ name }) => name)).toEqual(["a", "web:a"]);
  });

  it("follows links, loads each skill once, and survives loops", async () => {
    const { box, skills } = await setUp({ ".claude/commands/c.md": "c" });
    writeFiles(box.base, { "dotfiles/a/SKILL.md": skill("linked") });
    box.sh(`mkdir .claude/skills; cd .claude; ln -s ../../../dotfiles/a skills/a; ln -s a skills/b
      ln -s loop skills/loop; ln -s gone skills/dangling; ln -s . commands/again; mkfifo commands/pipe.md`);
    expect(await skills()).toEqual({ a: "linked", c: "c" });
  });

  it("grants nothing, and reads no private file, until the project is trusted", async () => {
    const { box, project, extensions } = await setUp({
      ".claude/skills/a/SKILL.md": skill("a", "allowed-tools: Bash\ndisallowed-tools: Edit\nmodel: big\n"),
    });
    writeFiles(box.userHome, { "private.md": "private" });
    fs.mkdirSync(box.path(".claude/commands"));
    fs.symlinkSync(join(box.userHome, "private.md"), box.path(".claude/commands/b.md"));
    expect(await extensions.skills()).toMatchObject([
      { allowedTools: [], disallowedTools: ["Edit"], model: undefined },
    ]);
    await project.config.trust();
    expect(await extensions.skills()).toMatchObject([{ allowedTools: ["Bash"], model: "big" }, { name: "b" }]);
  });

  it("names a broken skill and lists the rest", async () => {
    const { skills, notes } = await setUp({
      ".belay/skills/a/SKILL.md": "---\ndescription: never closed\n",
      ".belay/skills/b/SKILL.md": skill("b", "disable-model-invocation: maybe\n"),
      ".belay/skills/c/skill.md": skill("c"),
    });
    expect(await skills()).toEqual({ c: "c" });
    expect(notes).toEqual([expect.stringMatching(/no closing ---/), expect.stringMatching(/must be true or false/)]);
  });

  it("keeps control characters off the terminal", async () => {
    const { box } = await setUp({ ".belay/skills/a/SKILL.md": skill("red \x1b[31m") });
    expect(box.belay(["skills"]).stdout + box.belay(["skills", "a"]).stdout).toMatch(/^(.*red ␛\[31m\n){2}$/);
  });
});

describe("SKILL.md as people write it", () => {
  it.each([
    ["Use when: a test fails", "Use when: a test fails"],
    ["Fix issue #12 # a note", "Fix issue #12"],
    ["[WIP] *new* thing", "[WIP] *new* thing"],
    ['"Quoted" and more', '"Quoted" and more'],
    ['"a \\"b\\": c" # a note', 'a "b": c'],
    ["'it''s'", "it's"],
    ["1.10", "1.10"],
    [">-\n  folded\n  lines", "folded lines"],
    ["|\n\tone\n\ttwo: 2", "one\ntwo: 2"],
    ["\n  on the next line: yes\n  and more", "on the next line: yes and more"],
    ["wrapped by\nan editor", "wrapped by an editor"],
    ["this\nwhen_to_use: then", "this then"],
    ["x".repeat(2000), "x".repeat(1536)],
  ])("reads description %#", async (written, expected) => {
    expect((await read(skill(written))).description).toBe(expected);
  });

  it("reads what Windows editors save", async () => {
    const text = `\ufeff\r\n${skill("café").replaceAll("\n", " \r\n")}`;
    expect((await read(text)).description).toBe("café");
    expect((await read(Buffer.from(text, "utf16le"))).description).toBe("café");
  });

  it.each([
    "Read, Bash(git add *)",
    "Read Bash(git add *)",
    "Read,Bash (git add *)",
    '[Read, "Bash(git add *)"]',
    "\n  - Read\n  - Bash(git add *)",
    "\n- Read # a note\n- Bash(git add *)",
  ])("reads allowed-tools: %j", async (written) => {
    expect((await read(skill("a", `allowed-tools: ${written}\n`))).allowedTools).toEqual(["Read", "Bash(git add *)"]);
  });

  it("reads hints and switches, and keeps nested keys apart", async () => {
    const fields = "argument-hint: [a] [b]\npaths: **/*.ts\nuser-invocable: No\nmetadata:\n  description: other\n";
    expect(await read(skill("a", fields))).toMatchObject({
      description: "a",
      argumentHint: "[a] [b]",
      userInvocable: false,
      modelInvocable: true,
    });
  });
});

describe("invoking", () => {
  it.each([
    ["Fix $ARGUMENTS now", "a $0 $&", "Fix a $0 $& now"],
    ["$1/$ARGUMENTS[0]/$7", `"a b" it's`, "it's/a b/$7"],
    ["$file $line: $ARGUMENTS", "a", "a : a"],
    ["Pay $1.50, \\$0 or $HOME", "a b", "Pay $1.50, $0 or $HOME\n\nARGUMENTS: a b"],
    ["Plain", "", "Plain"],
    [`\${CLAUDE_SESSION_ID} !\`touch ran\``, "", "s1 !`touch ran`"],
  ])("fills in %j", async (body, given, prompt) => {
    const { extensions } = await setUp({ ".belay/commands/a.md": `---\narguments: file line\n---\n${body}` });
    expect((await extensions.invokeSkill("/a", { arguments: given, sessionId: "s1" })).prompt).toBe(prompt);
  });

  it("knows its folders, and who may call it", async () => {
    const { box, extensions } = await setUp({
      ".belay/skills/a/SKILL.md": `---\ndisable-model-invocation: true\n---\n\${CLAUDE_SKILL_DIR} \${CLAUDE_PROJECT_DIR}`,
    });
    expect((await extensions.invokeSkill("a", { by: "user" })).prompt).toBe(
      `${box.path(".belay/skills/a")} ${box.root}`,
    );
    await expect(extensions.invokeSkill("a", { by: "model" })).rejects.toThrow(/not for the model/);
    await expect(extensions.invokeSkill("b")).rejects.toMatchObject({ code: "NOT_FOUND" });
  });
});
