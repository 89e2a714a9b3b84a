// Settings are loaded by every command and hook call, each a new process, so the first load is what counts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { BIN, LIBRARY, race, report, runOffline, scratch, timeProcess } from "../harness.mjs";

function homeWith(ruleCount, comment = "") {
  const dir = scratch();
  const allow = Array.from({ length: ruleCount }, (_, n) => `Bash(tool${n} *)`);
  const text = comment + JSON.stringify({ model: "m", permissions: { allow } }, null, 2);
  if (ruleCount > 0) fs.writeFileSync(join(dir, "settings.json"), text);
  return dir;
}

export default async function () {
  const cwd = scratch();
  for (const [ruleCount, comment] of [[0], [20], [20, "// mine\n"], [1000]]) {
    const source = `import { openHome } from "${LIBRARY}";
      const { config } = await (await openHome({ dir: "${homeWith(ruleCount, comment)}" })).project("${cwd}");
      const times = [performance.now()];
      const { values } = await config.settings();
      times.push(performance.now());
      await config.countFeature("bench");
      times.push(performance.now());
      console.log(JSON.stringify({ load: times[1] - times[0], count: times[2] - times[1], values }));`;
    for (const [figure, job] of [
      ["load", "first load of settings"],
      ["count", "counting a use after it"],
    ]) {
      const belay = () => {
        const result = runOffline(source);
        assert.equal(result.values.permissions.allow.length, ruleCount);
        return result[figure];
      };
      report(`${job}, ${ruleCount} rules${comment ? " and a comment" : ""}`, await race(9, { belay }));
    }
  }

  const env = { BELAY_HOME: homeWith(20) };
  const belay = (...args) => timeProcess(process.execPath, [BIN, "config", ...args], { cwd, env });
  const emptyNode = () => timeProcess(process.execPath, ["-e", ""]).ms;
  report("config set", await race(9, { belay: (round) => belay("set", "model", `m${round}`).ms, emptyNode }));
  report("config get", await race(9, { belay: () => belay("get", "model").ms, emptyNode }));
  assert.equal(belay("get", "model").stdout, "m8\n");
}
