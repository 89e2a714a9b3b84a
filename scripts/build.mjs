// Bundles the library, the command line and their pure-JavaScript dependencies into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { licenceNotices } from "./licence-notices.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const common = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: "warning",
};

const published = Object.values(manifest.exports)
  .filter((entry) => entry.types)
  .map((entry) => ({
    in: entry.types.replace("dist/types", "src").replace(".d.ts", ".ts"),
    out: basename(entry.default, ".js"),
  }));
const workers = readdirSync("src", { recursive: true })
  .filter((file) => file.endsWith("-worker.ts"))
  .map((file) => ({ in: `src/${file}`, out: basename(file, ".ts") }));

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  ...common,
  entryPoints: [...published, ...workers, { in: "src/cli/main.ts", out: "cli" }],
  // Chunks lie beside the entries, so that any module finds a worker or an asset by its own URL.
  outdir: "dist",
  format: "esm",
  splitting: true,
  metafile: true,
  external: [...Object.keys(manifest.dependencies), "koffi"],
  banner: {
    js: 'import{createRequire as __requireFrom}from"node:module";const require=__requireFrom(import.meta.url);',
  },
});
await build({ ...common, entryPoints: ["src/cli/launcher.ts"], outfile: manifest.bin.belay });
chmodSync(manifest.bin.belay, 0o755);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotices(Object.keys(metafile.inputs)));
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck"], { stdio: "inherit" });
