import fs from "node:fs";
import { onTestFinished } from "vitest";
import { sys } from "../../src/disk/sys.js";

/** Everything under a folder, read without any of Belay's code: names and content as bytes, modes, link targets. */
export function snapshot(root, { skip = [".git"] } = {}) {
  const found = {};
  const walk = (folder, prefix) => {
    for (const name of fs.readdirSync(folder, "buffer")) {
      const key = prefix + name.toString("latin1");
      if (skip.includes(key)) continue;
      const path = Buffer.concat([folder, Buffer.from("/"), name]);
      const stats = fs.lstatSync(path);
      const mode = (stats.mode & 0o7777).toString(8);
      if (stats.isSymbolicLink()) found[`/${key}`] = `link ${fs.readlinkSync(path, "latin1")}`;
      else if (stats.isFile()) found[`/${key}`] = `file ${mode} ${fs.readFileSync(path, "latin1")}`;
      else found[`/${key}`] = `${stats.isDirectory() ? "folder" : "special"} ${mode}`;
      if (stats.isDirectory()) walk(path, `${key}/`);
    }
  };
  walk(Buffer.from(root), "");
  return found;
}

export function systemError(code) {
  return Object.assign(new Error(`${code}: injected`), { code });
}

/** Replaces one call of the disk seam until the returned function is called, or the test ends. */
export function intercept(name, replacement) {
  const real = sys[name];
  sys[name] = (...args) => replacement(real, ...args);
  const restore = () => {
    sys[name] = real;
  };
  onTestFinished(restore);
  return restore;
}

export const numberedLines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");
