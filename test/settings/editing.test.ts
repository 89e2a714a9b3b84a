import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sys } from "../../src/disk/sys.js";
import { editJsonc } from "../../src/settings/jsonc-edit.js";
import { parseJsonc } from "../../src/settings/jsonc-syntax.js";
import { formatKey, parseKey } from "../../src/settings/keys.js";
import { sandbox, writeFiles } from "../support/sandbox.js";

async function withUserFile(content) {
  const box = sandbox();
  const { home, project } = await box.open();
  const file = join(box.dir, "settings.json");
  if (content !== undefined) fs.writeFileSync(file, content);
  return { box, file, config: home.config, project };
}

describe("an edit keeps the rest as typed", () => {
  test.each([
    ['{"a":1,   "b" : 1.50}', "a", 2, '{"a":2,   "b" : 1.50}'],
    ['{"a": 1}', "b.c", true, '{"a": 1, "b": {"c":true}}'],
    ["{}", "a", 1, '{\n  "a": 1\n}'],
    ["// mine", "a", 1, '// mine\n{\n  "a": 1\n}\n'],
    ['{\r\n\t"a": 1 // one\r\n}\r\n', "b", [2], '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n'],
    ['{\n    "a": 1,\n}', "b", 2, '{\n    "a": 1,\n    "b": 2,\n}'],
    ['{\n  "a": [\n    "x" // why\n  ]\n}', "a", ["x", "y"], '{\n  "a": [\n    "x", // why\n    "y"\n  ]\n}'],
    ['{\n  "a": 1, // one\n  // two\n  "b": 2\n}', "b", undefined, '{\n  "a": 1 // one\n  // two\n}'],
    ['{\n  // one\n  "a": 1,\n  "b": 2\n}', "a", undefined, '{\n  // one\n  "b": 2\n}'],
    ['{ "a": 1, "b": 2 }', "b", undefined, '{ "a": 1 }'],
    ['{"a": 1, "a": 2}', "a", 3, '{"a": 3}'],
    ['{"a": 1, "a": 2}', "a", undefined, "{}"],
  ])("%j, %s = %j", (text, key, value, expected) => {
    expect(editJsonc(text, "f", parseKey(key), value)).toBe(expected);
  });

  test("in any layout", () => {
    const name = fc.constantFrom("a", "b", "c");
    const leaf = fc.oneof(fc.nat(9), fc.constantFrom("x", '"}, //'), fc.array(fc.nat(1), { maxLength: 3 }));
    const document = fc.dictionary(name, fc.oneof(leaf, fc.dictionary(name, leaf)));
    const gaps = fc.infiniteStream(fc.constantFrom("", "", " ", "\n", "\r\n\t", " /* , */ ", " // }\n  "));
    const edit = fc.tuple(fc.array(name, { minLength: 1, maxLength: 2 }), fc.option(leaf, { nil: undefined }));
    const property = fc.property(document, gaps, fc.boolean(), edit, (original, gap, trailing, [path, value]) => {
      const tokens = JSON.stringify(original).match(/"(?:[^"\\]|\\.)*"|./g);
      const commaBefore = (at) => trailing && /^[\]}]$/.test(tokens[at]) && !/^[[{]$/.test(tokens[at - 1]);
      const text = tokens.map((token, at) => (commaBefore(at) ? "," : "") + gap.next().value + token).join("");
      const expected = JSON.parse(JSON.stringify(original));
      if (path.length === 2 && value !== undefined) expected[path[0]] ??= {};
      const parent = path.length === 2 ? expected[path[0]] : expected;
      fc.pre(parent?.constructor === Object);
      const isNew = parent[path.at(-1)] === undefined;
      parent[path.at(-1)] = value;
      const edited = editJsonc(text, "f", path, value);
      expect(parseJsonc(edited, "f")).toEqual(expected);
      const comments = (of) => of.match(/\/\* , \*\/|\/\/ \}/g);
      if (isNew) expect(comments(edited)).toEqual(comments(text));
      if (!trailing) JSON.parse(edited.replace(/\/\* , \*\/|\/\/ \}/g, ""));
    });
    fc.assert(property, { numRuns: 3000 });
  });
});

test("any key can be written and read back", () => {
  const names = fc.array(fc.string({ unit: fc.constantFrom(...'a."\\ \né') }), { minLength: 1, maxLength: 3 });
  fc.assert(fc.property(names, (path) => void expect(parseKey(formatKey(path))).toEqual(path)));
  expect(parseKey("prices.gpt-4.1.input")).toEqual(["prices", "gpt-4.1", "input"]);
  expect(parseKey("enabledPlugins.a@example.com")).toEqual(["enabledPlugins", "a@example.com"]);
  for (const key of ["", "a..b", "a.", '"a']) expect(() => parseKey(key)).toThrow("is not a key");
});

test.each([
  ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16 LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16 BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("%s is read, and written back the same way", async (_, encode) => {
  const text = (model) => `{\r\n  // café 🙂\r\n  "model": "${model}",\r\n}\r\n`;
  const { config, file } = await withUserFile(encode(text("é")));
  expect(await config.get("model")).toBe("é");
  await config.set("model", "ü");
  expect(fs.readFileSync(file)).toEqual(encode(text("ü")));
});

test.each(["", " \r\n", "\ufeff", "/* nothing yet */"])("the empty file %j sets nothing", async (text) => {
  const { config } = await withUserFile(text);
  expect((await config.settings()).warnings).toEqual([]);
  await config.set("model", "m");
  expect(await config.get("model")).toBe("m");
});

test.each([
  ['{\r\n  "a": 1\r\n  "b": 2\r\n}', "line 3, column 3: a comma is expected"],
  ['{\n  "a": "C:\\Users"\n}', "line 2, column 8: a backslash"],
  ["{“a”: 1}", "straight double quotes"],
  [Buffer.from('{"model": "caf\xe9"}', "latin1"), "save it as UTF-8"],
  ["[".repeat(100_000), "nested more than"],
])("a file that cannot be read is an error and stays as it is (%#)", async (content, message) => {
  const { config, file } = await withUserFile(content);
  await expect(config.get("model")).rejects.toThrow(message);
  await expect(config.set("model", "m")).rejects.toThrow(message);
  expect(fs.readFileSync(file)).toEqual(Buffer.from(content));
});

test("a value that could not be read back is not written", async () => {
  const { config, file } = await withUserFile('{"a": 1}');
  for (const value of [() => {}, JSON.parse("[".repeat(200) + "]".repeat(200))]) {
    await expect(config.set("a", value)).rejects.toThrow("The new value of a");
  }
  expect(fs.readFileSync(file, "utf8")).toBe('{"a": 1}');
});

test("a pipe in a file's place is refused, not waited for", async () => {
  const { config, file } = await withUserFile();
  execFileSync("mkfifo", [file]);
  await expect(config.get("model")).rejects.toThrow("not a regular file");
});

test("a link is written through, even before its target exists, and the mode stays", async () => {
  const { config, file, box } = await withUserFile();
  const target = join(box.userHome, "dotfiles/belay.json");
  fs.symlinkSync("../user/dotfiles/belay.json", file);
  await config.set("model", "a");
  fs.chmodSync(target, 0o664);
  await config.set("model", "b");
  expect(fs.lstatSync(file).isSymbolicLink()).toBe(true);
  expect(JSON.parse(fs.readFileSync(target, "utf8"))).toEqual({ model: "b" });
  expect(fs.statSync(target).mode & 0o777).toBe(0o664);
});

test("a project's link is written through only once the project is trusted", async () => {
  const { project, box } = await withUserFile();
  writeFiles(box.userHome, { "other/settings.json": "{}" });
  fs.symlinkSync(join(box.userHome, "other"), box.path(".belay"));
  await expect(project.config.set("model", "m", { scope: "project" })).rejects.toThrow("not trusted");
  expect(box.read(".belay/settings.json")).toBe("{}");
  await project.config.trust();
  await project.config.set("model", "m", { scope: "project" });
  expect(await project.config.get("model")).toBe("m");
});

test("the local file is kept out of git, and the shared one is not", async () => {
  const { project, box } = await withUserFile();
  for (const scope of ["project", "local"]) await project.config.set("model", "m", { scope });
  expect(box.sh("git init -q && git status --porcelain -uall")).toBe("?? .belay/settings.json\n");
});

test.each(["open", "write", "syncData", "rename"])("a full disk at %s leaves the old bytes", async (step) => {
  const { config, file, box } = await withUserFile('{"model": "old"} // mine');
  const real = sys[step];
  const spy = vi.spyOn(sys, step).mockImplementation((...args) => {
    if (String(args[0]).endsWith(".lock")) return real(...args);
    throw Object.assign(new Error(), { code: "ENOSPC" });
  });
  onTestFinished(() => spy.mockRestore());
  await expect(config.set("model", "new")).rejects.toMatchObject({ code: "DISK_FULL" });
  expect(fs.readFileSync(file, "utf8")).toBe('{"model": "old"} // mine');
  expect(fs.readdirSync(box.dir).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  spy.mockRestore();
  await config.set("model", "new");
  expect(await config.get("model")).toBe("new");
});
