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

/** The terminal library compiles a pattern of every emoji as it loads, which is a fifth of the agent's start. */
const lazyEmojiPattern = {
  name: "lazy-emoji-pattern",
  transform: {
    filter: { id: /pi-tui\/dist\/utils\.js$/ },
    handler(code) {
      const eager = "/^\\p{RGI_Emoji}$/v";
      if (!code.includes(eager)) this.error("The emoji pattern has changed; see whether this step is still needed");
      const source = JSON.stringify(eager.slice(1, -2));
      return code.replace(
        eager,
        () => `{ test(text) { return (this.pattern ??= RegExp(${source}, "v")).test(text); } }`,
      );
    },
  },
};

rmSync("dist", { recursive: true, force: true });
const { output } = await build({
  input: Object.fromEntries([...published, ...workers, ["belay", "src/cli/launcher.ts"]]),
  platform: "node",
  external: [...Object.keys(manifest.dependencies), "koffi"],
  resolve: { mainFields: ["module", "main"], extensionAlias: { ".js": [".ts", ".js"] } },
  transform: { target: "node20" },
  logLevel: "warn",
  plugins: [lazyEmojiPattern],
  output: {
    // Chunks lie beside the entries, so that any module finds a worker or an asset by its own URL.
    dir: "dist",
    // Node loads a CommonJS chunk several times faster than a module, and a command loads dozens.
    format: "cjs",
    dynamicImportInCjs: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    // What nearly every command needs is one file, and what a session needs is another.
    codeSplitting: {
      groups: [
        { name: "base", test: /src\/(version|errors|text|files\/paths)\.ts$/, priority: 3 },
        { name: "home", test: /src\/home\/home\.ts$/, priority: 2 },
        { name: "session", test: /src\/home\/sessions\.ts$/, priority: 1 },
      ],
    },
    minify: { compress: true, mangle: false, codegen: { removeWhitespace: true, asciiOnly: true } },
  },
});
for (const [name] of published) {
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
