// npm run bench [-- NAME...]: runs the suites in bench/suites, or the named ones.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";

const available = readdirSync(new URL("suites", import.meta.url)).map((file) => file.replace(/\.mjs$/, ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : available;
const unknown = chosen.find((name) => !available.includes(name));
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${available.join(", ")}`);
  process.exit(2);
}

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
for (const name of chosen) {
  console.log(`\n## ${name}`);
  await (await import(`./suites/${name}.mjs`)).default();
}
