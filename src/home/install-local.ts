import fs from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { withLock } from "../disk/lock.js";
import { listFolder, readIfExists, readJson } from "../disk/read.js";
import { ensureFolder, PRIVATE_FILE, quietly, remove, replaceFile, syncFolder } from "../disk/write.js";
import { BelayError } from "../errors.js";
import { type HomeScope, requireWritable } from "../scope.js";

export interface LocalInstall {
  version: string;
  /** The program to run, or to link to from a folder on the PATH. */
  launcher: string;
  /** The copy that it starts. */
  dir: string;
}

interface Manifest {
  name: string;
  version: string;
  bin: { belay: string };
  files: string[];
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

const PRIVATE_PROGRAM = 0o700;
const COPY_NAME = /^belay-.+-\d{13}$/;

/** Copies the running Belay into local/. The launcher is switched last, so a failure leaves the earlier copy in use. */
export async function installLocal(home: HomeScope): Promise<LocalInstall> {
  requireWritable(home);
  const source = fileURLToPath(new URL("..", import.meta.url));
  const manifest = readJson<Manifest>(join(source, "package.json"));
  if (manifest?.name !== "belay") throw new BelayError("NOT_FOUND", `${source} is not a built Belay package`);
  const local = join(home.dir, "local");
  const launcher = join(local, "belay");
  return withLock(join(local, "install.lock"), () => {
    const name = `belay-${manifest.version}-${Date.now()}`;
    const dir = join(local, name);
    try {
      for (const part of ["package.json", "LICENSE", ...manifest.files]) copy(join(source, part), join(dir, part));
      copyDependencies(source, dir, []);
      syncFolder(dir);
    } catch (error) {
      quietly(() => remove(dir));
      throw error;
    }
    const earlier = readIfExists(launcher) ?? "";
    const script = `#!/usr/bin/env node\nimport(${JSON.stringify(`./${name}/${manifest.bin.belay}`)});\n`;
    replaceFile(launcher, script, { mode: PRIVATE_PROGRAM });
    // The copy before this one stays: a running process may have parts of it still to load.
    const unused = listFolder(local).filter((other) => COPY_NAME.test(other) && other !== name);
    for (const other of unused) if (!earlier.includes(other)) remove(join(local, other));
    return { version: manifest.version, launcher, dir };
  });
}

/** Each package gets its own dependencies inside it, which is right however the originals were laid out. */
function copyDependencies(from: string, to: string, ancestors: string[]): void {
  const { dependencies, optionalDependencies = {} } = readJson<Manifest>(join(from, "package.json")) as Manifest;
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    const found = findPackage(name, from);
    if (!found && !Object.hasOwn(optionalDependencies, name)) {
      throw new BelayError("NOT_FOUND", `${name} is not installed for ${from}; run npm install first`);
    }
    if (!found || ancestors.includes(found)) continue;
    copy(found, join(to, "node_modules", name));
    copyDependencies(found, join(to, "node_modules", name), [...ancestors, found]);
  }
}

function findPackage(name: string, from: string): string | undefined {
  const folders = createRequire(join(from, "package.json")).resolve.paths(name) ?? [];
  const found = folders.map((folder) => join(folder, name)).find((path) => fs.existsSync(join(path, "package.json")));
  return found && fs.realpathSync(found);
}

/** Follows links, so that the copy depends on nothing outside it. */
function copy(from: string, to: string): void {
  const stats = fs.statSync(from, { throwIfNoEntry: false });
  if (stats?.isFile()) {
    replaceFile(to, fs.readFileSync(from), { sync: "file", mode: stats.mode & 0o100 ? PRIVATE_PROGRAM : PRIVATE_FILE });
  } else if (stats?.isDirectory() && isNeeded(from)) {
    ensureFolder(to);
    for (const name of listFolder(from)) copy(join(from, name), join(to, name));
    syncFolder(to);
  }
}

/** Native packages ship a binary for each platform. */
function isNeeded(folder: string): boolean {
  if (basename(dirname(folder)) === "prebuilds") return basename(folder).startsWith(`${process.platform}-`);
  return basename(folder) !== "node_modules";
}
