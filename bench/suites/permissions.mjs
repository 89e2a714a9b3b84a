// Permission checks against 1,000 rules, in a running process and in a fresh one.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { BIN, LIBRARY, median, race, report, scratch, timeProcess } from "../harness.mjs";

const RULES = 1000;
const TARGET_MS = 1;

/** The rule that decides each call comes last in its list. */
function settingsOf(shapes, last) {
  const permissions = { deny: [], ask: [], allow: [] };
  for (let index = 0; index < RULES - 2; index++) {
    Object.values(permissions)[index % 3].push(shapes[index % shapes.length].replace("N", index));
  }
  permissions.deny.push(last.deny);
  permissions.allow.push(last.allow);
  return { permissions };
}

const SETS = {
  "command rules": {
    settings: settingsOf(["Bash(toolN run *)", "Bash(git taskN:*)", "Bash(* --flagN *)", "Bash(npm run jobN)"], {
      deny: "Bash(git push *)",
      allow: "Bash(npm test *)",
    }),
    calls: [
      ["one command", "Bash", { command: "npm test -- src/cart.test.ts" }, "allow"],
      ["a chain of four", "Bash", { command: "git status && cd src && CI=1 npm test 2>&1 | tail -20" }, "allow"],
      ["a nested denial", "Bash", { command: "sudo sh -c 'git -C src push origin'" }, "deny"],
    ],
  },
  "path rules": {
    settings: settingsOf(["Read(**/*.extN)", "Edit(/areaN/**)", "Read(secretN/**)", "Edit(src/**/genN-*.ts)"], {
      deny: "Read(.env)",
      allow: "Edit(/src/**)",
    }),
    calls: [
      ["a read", "Read", { file_path: "src/cart/total.ts" }, "allow"],
      ["an edit", "Edit", { file_path: "src/cart/total.ts" }, "allow"],
      ["a denied path in a command", "Bash", { command: "cat src/cart/total.ts src/.env" }, "deny"],
    ],
  },
};

export default async function permissionsSuite() {
  const { openHome } = await import(LIBRARY);
  for (const [name, { settings, calls }] of Object.entries(SETS)) {
    const [dir, root] = [scratch(), scratch()];
    fs.mkdirSync(join(root, "src/cart"), { recursive: true });
    fs.writeFileSync(join(root, "src/cart/total.ts"), "");
    const home = await openHome({ dir, userHome: scratch() });
    const project = await home.project(root);
    await project.config.set("permissions", settings.permissions, { scope: "project" });
    await project.config.trust();
    const permissions = await project.permissions();
    assert.equal(permissions.rules.length, RULES);

    for (const [job, tool, input, wanted] of calls) {
      const times = Array.from({ length: 1000 }, () => {
        const start = performance.now();
        const { decision } = permissions.check(tool, input);
        const ms = performance.now() - start;
        assert.equal(decision, wanted);
        return ms;
      });
      report(`check ${job}, 1,000 ${name}`, { belay: median(times), target: TARGET_MS });
    }

    const [, tool, input, wanted] = calls[0];
    const argv = [BIN, "permissions", "check", tool, JSON.stringify(input), "--json", "--home", dir];
    const figures = await race(9, {
      belay: () => {
        const { ms, stdout } = timeProcess(process.execPath, argv, { cwd: root });
        assert.equal(JSON.parse(stdout).decision, wanted);
        return ms;
      },
      "empty Node process": () => timeProcess(process.execPath, ["-e", ""]).ms,
    });
    report(`fresh \`belay permissions check\`, 1,000 ${name}`, figures);
    await home.close();
  }
}
