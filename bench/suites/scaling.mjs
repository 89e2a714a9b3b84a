// Each job at a usual size and at ten times that, in a new process. Linear growth is a factor of 10 or less.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { sourceTree } from "../corpus/tree.mjs";
import { LIBRARY, runOffline, scratch } from "../harness.mjs";

const append = (count, size) =>
  `for (let n = 0; n < ${count}; n++) await session.append({ type: n % 2 ? "assistant" : "user", message: { content: "x".repeat(${size}) } });`;

/** `prepare` is not timed. `work` leaves in `found` what must equal the size. */
const JOBS = {
  "append and resume, by records": {
    usual: 10_000,
    work: (size) =>
      `${append(size, 1000)} await session.close(); found = (await (await project.resumeSession()).messages()).length;`,
  },
  "append and resume, by bytes in one record": {
    usual: 5_000_000,
    work: (size) => `${append(1, size)} found = (await session.messages())[0].content.length;`,
  },
  "record and rewind, by turns": {
    usual: 200,
    work: (
      size,
    ) => `for (let n = 0; n < ${size}; n++) { await session.prompt("go"); await session.step(() => fs.writeFileSync("f" + n, "" + n), { paths: ["f" + n] }); }
      found = (await session.rewind({ to: (await session.turns())[0].uuid })).changes.length;`,
  },
  "checkpoint, delete and rewind, by files": {
    usual: 5000,
    prepare: (root, size) => execFileSync("cp", ["-a", sourceTree(size), `${root}/src`]),
    work: () =>
      `await session.step(() => fs.rmSync("src", { recursive: true })); found = (await session.rewind()).changes.length;`,
  },
  "diff and merge, by lines in one file": {
    usual: 20_000,
    work: (
      size,
    ) => `const write = (mark) => fs.writeFileSync("f", Array.from({ length: ${size} }, (_, n) => n + mark(n) + "\\n").join(""));
      write(() => ""); await session.step(() => write((n) => (n % 10 ? "" : "a")));
      found = (await session.diff()).changes[0].linesAdded * 10;
      write((n) => (n % 5 ? "" : n % 10 ? "b" : "a")); await session.rewind();`,
  },
};

function measure({ prepare, work }, size) {
  const cwd = scratch();
  prepare?.(cwd, size);
  const source = `import fs from "node:fs"; import { openHome } from "${LIBRARY}";
    const project = await (await openHome({ dir: "${scratch()}" })).project(".");
    const session = await project.startSession();
    let found; const start = performance.now(); ${work(size)}
    console.log(JSON.stringify({ ms: performance.now() - start, found }));`;
  const result = runOffline(source, { cwd });
  assert.equal(result.found, size);
  return result;
}

export default async function () {
  for (const [name, job] of Object.entries(JOBS)) {
    const [usual, large] = [job.usual, job.usual * 10].map((size) => measure(job, size));
    const growth = (key, unit) =>
      `${usual[key].toFixed(0)} to ${large[key].toFixed(0)} ${unit} (${(large[key] / usual[key]).toFixed(1)}x)`;
    console.log(`${name}, ${job.usual} to ${job.usual * 10}: ${growth("ms", "ms")}, ${growth("rssMb", "MB")}`);
  }
}
