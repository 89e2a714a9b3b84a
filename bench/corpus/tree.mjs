import fs from "node:fs";
import { join } from "node:path";
import { kept } from "../harness.mjs";
import { Random } from "./random.mjs";
import { Text } from "./text.mjs";

/** A folder of generated source files, about 5.5 kB each, ten to a folder and three folders deep. */
export function sourceTree(files) {
  return kept(`tree-${files}`, (root) => {
    const random = new Random(files);
    const text = new Text(random);
    for (let n = 0; n < files; n++) {
      const leaf = Math.floor(n / 10);
      const folder = join(
        root,
        `package-${Math.floor(leaf / 200)}`,
        `area-${Math.floor(leaf / 20) % 10}`,
        `module-${leaf % 20}`,
      );
      if (n % 10 === 0) fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(join(folder, `${text.word()}-${n}.ts`), text.code(random.logNormal(3300, 1, 200_000)));
    }
  });
}
