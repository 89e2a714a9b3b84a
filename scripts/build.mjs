// Bundles the library, the command line and their pure-JavaScript dependencies into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { buildPage } from "./build-page.mjs";
import { licenceNotices } from "./licence-notices.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const published = Object.values(manifest.exports)
  .filter((entry) => entry.types)
  .map((entry) => [basename(entry.default, ".js"), entry.types.replace("dist/types", "src").replace(".d.ts", ".ts")]);
const workers = readdirSync("src", { recursive: true })
  .filter((file) => file.endsWith("-worker.ts"))
  .map((file) => [basename(file, ".ts"), `src/${file}`]);

rmSync("dist", { recursive: true, force: true });
const { output } = await build({
  input: Object.fromEntries([...published, ...workers, ["belay", "src/cli/launcher.ts"]]),
  platform: "node",
  external: [...Object.keys(manifest.dependencies), "koffi"],
  resolve: { mainFields: ["module", "main"], extensionAlias: { ".js": [".ts", ".js"] } },
  transform: { target: "node20" },
  logLevel: "warn",
  output: {
    // Chunks lie beside the entries, so that any module finds a worker or an asset by its own URL.
    dir: "dist",
    // Node loads a CommonJS chunk several times faster than a module, and a command loads dozens.
    format: "cjs",
    dynamicImportInCjs: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    minify: { compress: true, mangle: false },
  },
});
for (const [name] of [...published, ...workers]) {
  const { exports } = output.find((chunk) => chunk.isEntry && chunk.name === name);
  writeFileSync(
    `dist/${name}.js`,
    `import entry from "./${name}.cjs";\nexport const { ${exports.join(", ")} } = entry;\n`,
  );
}
chmodSync(manifest.bin.belay, 0o755);
const bundled = [...output, ...(await buildPage())].flatMap((chunk) => chunk.moduleIds ?? []);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotices(bundled));
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck"], { stdio: "inherit" });
