// `npm start`: a crash and an undo, on a scratch project and a scratch home. It needs no key and no network.
import assert from "node:assert/strict";
import { execSync, fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openHome } from "belay";

const TIDY = "sed s/cart/basket/g cart.js > basket.js && rm cart.js notes.txt .env";

/** The agent: it records one turn, and is killed while its second tool call is still unanswered. */
async function agent(scratch) {
  const home = await openHome({ dir: join(scratch, "home") });
  const project = await home.project(join(scratch, "shop"));
  const session = await project.startSession();
  const say = (role, block) => session.append({ type: role, message: { role, content: [block] } });

  await session.prompt("Rename the cart and tidy up");
  await say("assistant", { type: "tool_use", id: "call_1", name: "Bash", input: { command: TIDY } });
  await session.step(() => execSync(TIDY, { cwd: project.path }));
  await say("user", { type: "tool_result", tool_use_id: "call_1", content: "ok" });
  await say("assistant", { type: "tool_use", id: "call_2", name: "Bash", input: { command: "npm test" } });
  process.on("message", () => {}).send(session.id);
}

async function tour(scratch) {
  const shop = join(scratch, "shop");
  const files = () =>
    Object.fromEntries(fs.readdirSync(shop).map((name) => [name, fs.readFileSync(join(shop, name), "utf8")]));
  const heading = (text) => console.log(`\n== ${text}`);
  const showFiles = () => console.log(`   files: ${Object.keys(files()).join("  ")}`);

  heading("A project with no git, and files that exist nowhere else");
  fs.mkdirSync(shop);
  fs.writeFileSync(join(shop, "cart.js"), "export const cart = [];\n");
  fs.writeFileSync(join(shop, "notes.txt"), "Ask about discounts.\n");
  fs.writeFileSync(join(shop, ".env"), "SHOP_NAME=demo\n");
  const before = files();
  showFiles();

  heading("An agent runs a shell command, then dies of SIGKILL");
  const child = fork(fileURLToPath(import.meta.url), [scratch]);
  const [id] = await once(child, "message");
  child.kill("SIGKILL");
  await once(child, "exit");
  const after = files();
  console.log(`   $ ${TIDY}`);
  showFiles();

  heading("The session resumes, with every message and a request that is valid to send");
  const home = await openHome({ dir: join(scratch, "home") });
  const session = await (await home.project(shop)).resumeSession(id);
  for (const { role, content } of await session.messages()) {
    const text = typeof content === "string" ? content : (content[0].input?.command ?? content[0].content);
    console.log(`   ${role.padEnd(9)} ${text.split(". ")[0]}`);
  }

  heading("What the turn changed");
  for (const { patch } of (await session.diff()).changes) console.log(patch.trimEnd().replace(/^/gm, "   "));

  heading("Rewind: every byte is back");
  await session.rewind();
  assert.deepEqual(files(), before);
  showFiles();

  heading("Redo: and forward again");
  await session.redo();
  assert.deepEqual(files(), after);
  showFiles();
  await home.close();

  heading("On your own folder");
  console.log(`   npm link                  # here, once: puts belay on your PATH
   cd your-project
   belay run -- ANY COMMAND  # then: belay diff, belay rewind, belay redo
   belay                     # the terminal agent`);
}

if (process.send) {
  await agent(process.argv[2]);
} else {
  const scratch = fs.mkdtempSync(join(tmpdir(), "belay-tour-"));
  await tour(scratch).finally(() => fs.rmSync(scratch, { recursive: true }));
}
