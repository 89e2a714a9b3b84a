import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openHome } from "../../src/index.js";
import { sandbox, writeFiles } from "../support/sandbox.js";

test("a new home is private and has a format number", async () => {
  const { dir, open } = sandbox();
  await open();
  expect(fs.statSync(dir).mode & 0o777).toBe(0o700);
  expect(fs.readFileSync(join(dir, "version"), "utf8")).toBe("1\n");
});

test("another program's home is refused and left as it was", async () => {
  const { dir } = sandbox();
  writeFiles(dir, { "projects/-a/s.jsonl": "" });
  await expect(openHome({ dir })).rejects.toMatchObject({ code: "FOREIGN_HOME" });
  expect(fs.readdirSync(dir)).toEqual(["projects"]);
});

test("a newer format is refused, for reading too", async () => {
  const { dir } = sandbox();
  writeFiles(dir, { version: "2\n" });
  await expect(openHome({ dir })).rejects.toMatchObject({ code: "NEWER_FORMAT" });
  await expect(openHome({ dir, readOnly: true })).rejects.toMatchObject({ code: "NEWER_FORMAT" });
});

test("a project is the nearest folder with a .git, but never the user's home", async () => {
  const { root, userHome, open } = sandbox({ ".git/HEAD": "", "src/a.ts": "", "vendor/lib/.git": "gitdir: x" });
  writeFiles(userHome, { ".git/HEAD": "", "notes/a.md": "" });
  const { home } = await open();
  expect((await home.project(join(root, "src"))).path).toBe(root);
  expect((await home.project(join(root, "vendor/lib"))).path).toBe(join(root, "vendor/lib"));
  expect((await home.project(join(userHome, "notes"))).path).toBe(join(userHome, "notes"));
});
