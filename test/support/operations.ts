import fs from "node:fs";
import fc from "fast-check";

// Few names, so that operations meet: one is not UTF-8, and one is a property of every object.
const NAMES = ["a", "b", "c d", "\xff\n", "__proto__"];

/** Random changes to a folder. With `rules`, they include what alters a checkpoint's coverage, and hard links. */
export function operations(maxLength, { rules = false } = {}) {
  const name = fc.constantFrom(...NAMES, ...(rules ? [".gitignore", "node_modules"] : []));
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
  const content = fc.constantFrom("", "a\n", "b\n", "1\n2\n3\n4\n5\n", "0\n2\n3\n4\n5\n", "1\n2\n3\n4\n6\n", "\0\xfe");
  const kinds = ["write", "write", "write", "append", "remove", "move", "folder", "link", "mode", "replaceFolder"];
  const kind = fc.constantFrom(...kinds, ...(rules ? ["hardLink", "large", "tag", "untag"] : []));
  return fc.array(fc.record({ kind, path, other: path, content, mode: fc.constantFrom(0o700, 0o755, 0o775) }), {
    maxLength,
    size: "max",
  });
}

/** Applies them as a careless script would: one that cannot be done is passed over. No link leads anywhere. */
export function applyOperations(root, list) {
  const at = (path) => Buffer.from(`${root}/${path}`, "latin1");
  const removeAll = (path) => {
    if (!fs.lstatSync(at(path)).isDirectory()) return fs.unlinkSync(at(path));
    for (const name of fs.readdirSync(at(path), "latin1")) removeAll(`${path}/${name}`);
    fs.rmdirSync(at(path));
  };
  const makeParents = (path) => {
    for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1)) {
      if (!fs.existsSync(at(path.slice(0, slash)))) fs.mkdirSync(at(path.slice(0, slash)));
    }
    return at(path);
  };
  const actions = {
    write: ({ path, content }) => fs.writeFileSync(makeParents(path), content, "latin1"),
    append: ({ path, content }) => fs.appendFileSync(at(path), content, "latin1"),
    remove: ({ path }) => removeAll(path),
    move: ({ path, other }) => fs.renameSync(at(path), makeParents(other)),
    folder: ({ path }) => fs.mkdirSync(makeParents(path)),
    link: ({ path, other }) => fs.symlinkSync(Buffer.from(`nowhere/${other}`, "latin1"), makeParents(path)),
    mode: ({ path, mode }) => fs.chmodSync(at(path), mode),
    replaceFolder: ({ path }) => {
      removeAll(path);
      fs.mkdirSync(at(path));
    },
    hardLink: ({ path, other }) => fs.linkSync(at(path), makeParents(other)),
    large: ({ path, mode }) => {
      fs.writeFileSync(makeParents(path), "");
      fs.truncateSync(at(path), mode === 0o700 ? 11e6 : 2e6);
    },
    tag: ({ path }) => fs.writeFileSync(at(`${path}/CACHEDIR.TAG`), ""),
    untag: ({ path }) => fs.unlinkSync(at(`${path}/CACHEDIR.TAG`)),
  };
  for (const operation of list) {
    try {
      actions[operation.kind](operation);
    } catch (error) {
      if (!error.syscall) throw error;
    }
  }
}
