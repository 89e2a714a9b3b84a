// Whole commands on a small project, beside a Node that does nothing.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { BIN, race, report, scratch, timeProcess } from "../harness.mjs";

export default async function () {
  const options = { cwd: scratch(), env: { BELAY_HOME: scratch() } };
  const belay = (args) => timeProcess(process.execPath, [BIN, ...args], options);
  fs.writeFileSync(join(options.cwd, "notes.txt"), "");
  belay(["run", "--", "sh", "-c", "echo first >> notes.txt"]);
  for (const [args, expected] of [
    [["--version"], /^\d+\.\d+/],
    [["sessions"], /echo first/],
    [["show"], /Exit code 0/],
    [["diff"], /\+first/],
    [["rewind", "--dry-run"], /notes\.txt/],
    [["run", "--", "echo", "ran"], /ran/],
  ]) {
    const times = await race(21, {
      belay() {
        const { ms, stdout } = belay(args);
        assert.match(stdout, expected);
        return ms;
      },
      node: () => timeProcess(process.execPath, ["-e", "0"]).ms,
    });
    report(`belay ${args.join(" ")} (${(times.belay / times.node).toFixed(2)} times \`node -e 0\`)`, {
      belay: times.belay,
    });
  }
}
