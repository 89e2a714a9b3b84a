// Bundles the library, the command line and their pure-JavaScript dependencies into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  ...common,
  entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts", "walk-worker": "src/files/scan/walk-worker.ts" },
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
