import fs from "node:fs";
import { join } from "node:path";
import { sandbox, writeFiles } from "../support/sandbox.js";

export const skill = (description, more = "") =>
  `---\ndescription: ${description}\n${more}---\nBody of ${description}\n`;

/** A sandbox with an open project, the notes that it gives, and a marketplace folder named team. */
export async function setUp(files = {}, options = {}) {
  const box = sandbox(files);
  const notes = [];
  const { project } = await box.open({ notify: (note) => notes.push(note), ...options });
  const market = join(box.base, "market");
  const offer = (plugins, more = {}, catalog = {}) =>
    writeFiles(market, {
      ".claude-plugin/marketplace.json": JSON.stringify({ name: "team", owner: { name: "Team" }, plugins, ...catalog }),
      ...more,
    });
  const commit = (folder = market) => {
    box.sh(`cd '${folder}'; test -d .git || git init -q -b main; git add -A; git commit -qm change`);
    return box.sh(`git -C '${folder}' rev-parse HEAD`).trim();
  };
  const { extensions } = project;
  const skills = async () =>
    Object.fromEntries((await extensions.skills()).map((each) => [each.name, each.description]));
  const stored = (path) => fs.readdirSync(join(box.dir, "plugins", path));
  return { box, project, extensions, notes, market, offer, commit, skills, stored };
}
