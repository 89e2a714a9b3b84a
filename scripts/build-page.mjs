// Bundles the viewer's page into dist/page/.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "rolldown";

const SOURCE = "src/viewer/page";

/** Returns the chunks, whose modules need their licence notices. */
export async function buildPage() {
  const { output } = await build({
    input: { page: `${SOURCE}/main.tsx` },
    platform: "browser",
    tsconfig: `${SOURCE}/tsconfig.json`,
    resolve: { extensionAlias: { ".js": [".ts", ".tsx", ".js"] } },
    // The page shares text helpers with the library, and leaves out those that need Node.
    external: /^node:/,
    treeshake: { moduleSideEffects: "no-external" },
    logLevel: "warn",
    output: { dir: "dist/page", format: "esm", minify: true },
  });
  const [{ imports }] = output;
  if (imports.length > 0) throw new Error(`The page cannot use ${imports.join(", ")}`);
  const sheets = readdirSync(`${SOURCE}/styles`).sort();
  writeFileSync("dist/page/page.css", sheets.map((name) => readFileSync(`${SOURCE}/styles/${name}`, "utf8")).join(""));
  copyFileSync(`${SOURCE}/index.html`, "dist/page/index.html");
  return output;
}
