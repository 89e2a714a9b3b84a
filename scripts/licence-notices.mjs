import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence text of every package that one of the bundled source files belongs to. */
export function licenceNotices(sourceFiles) {
  const folders = sourceFiles.map((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]).filter(Boolean);
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const texts = readdirSync(folder)
        .filter((file) => /^(licen[sc]e|notice)/i.test(file))
        .map((file) => readFileSync(join(folder, file), "utf8"));
      return [`${name} ${version} (${license})`, ...texts].join("\n\n");
    })
    .join(`\n${"-".repeat(80)}\n`);
}
