// The viewer in headless Chromium: a session of 50,000 messages beside one of 50.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../../scripts/chromium.mjs";
import { BIN, kept, median, race, report, scratch, timeCall } from "../harness.mjs";

const [SHORT, LONG] = [50, 50_000];
const PAGES_SCROLLED = 40;

/** Message `n` of turns that have four: a prompt, a call, its result and an answer with code. */
function message(n) {
  const contents = [
    `Message ${n}: make the next test pass`,
    [{ type: "tool_use", id: `call-${n}`, name: "Bash", input: { command: `npm test -- part-${n}` } }],
    [{ type: "tool_result", tool_use_id: `call-${n - 1}`, content: "ok - adds the prices of a cart\n".repeat(40) }],
    [{ type: "text", text: `It **passes** now:\n\n\`\`\`ts\nexport const total = sum(lines, ${n});\n\`\`\`` }],
  ];
  const role = n % 2 ? "assistant" : "user";
  const [uuid, parentUuid] = [`m${n}`, n ? `m${n - 1}` : null];
  const timestamp = new Date(Date.UTC(2026, 0, 1, 0, 0, n)).toISOString();
  return { type: role, uuid, parentUuid, timestamp, cwd: "/srv/shop", message: { role, content: contents[n % 4] } };
}

function writeHome(dir) {
  fs.mkdirSync(join(dir, "projects/-srv-shop"), { recursive: true });
  for (const length of [SHORT, LONG]) {
    const lines = Array.from({ length }, (_, n) => `${JSON.stringify(message(n))}\n`);
    fs.writeFileSync(join(dir, `projects/-srv-shop/s${length}.jsonl`), lines.join(""));
  }
}

export default async function () {
  if (!chromiumPath) return console.log(`viewer: skipped, since ${NO_CHROMIUM}`);
  const from = kept("viewer-home", writeHome);
  const browser = await launchChromium();

  /** With a new server, home and browser profile, so that nothing is cached. */
  async function inViewer(work) {
    const server = spawn(process.execPath, [BIN, "ui", "--json", "--from", from], { env: { HOME: scratch() } });
    const page = await browser.newPage();
    try {
      return await work(page, JSON.parse((await once(server.stdout, "data"))[0]).url);
    } finally {
      await page.close();
      server.kill();
      await once(server, "exit");
    }
  }

  /** From the start of the navigation to the frame after the one that holds the message. */
  async function show(page, url, length, at) {
    await page.addInitScript(
      (uuid) => {
        window.shown = new Promise((resolve) => {
          const look = () =>
            requestAnimationFrame(document.getElementById(`m-${uuid}`) ? () => resolve(performance.now()) : look);
          look();
        });
      },
      at ?? `m${length - 1}`,
    );
    await page.goto(`${url}#/session/s${length}${at ? `?at=${at}` : ""}`);
    return page.evaluate(() => window.shown);
  }

  const first = await race(7, {
    short: () => inViewer((page, url) => show(page, url, SHORT)),
    long: () => inViewer((page, url) => show(page, url, LONG)),
  });
  report("viewer, first screen of 50 messages", { belay: first.short });
  report(`viewer, first screen of 50,000 messages (${(first.long / first.short).toFixed(2)} times that)`, {
    belay: first.long,
  });
  report(
    "viewer, link to the 100th of 50,000 messages",
    await race(3, { belay: () => inViewer((page, url) => show(page, url, LONG, "m100")) }),
  );

  await inViewer(async (page, url) => {
    await show(page, url, LONG);
    report("viewer, outline of 50,000 messages", {
      belay: await timeCall(() => page.locator(".panel a").first().waitFor()),
    });
    const times = [];
    for (let n = 0; n < PAGES_SCROLLED; n++) times.push(await page.evaluate(scrollToEarlier));
    const rows = await page.locator(".row").count();
    assert.ok(
      rows < 200 && Number((await page.locator(".row").first().getAttribute("data-row")).slice(1)) < LONG - 1000,
    );
    report(`viewer, one page further back (${rows} rows held after ${PAGES_SCROLLED} pages)`, { belay: median(times) });
  });
  await browser.close();
}

/** Runs in the page. */
async function scrollToEarlier() {
  const [start, first] = [performance.now(), document.querySelector(".row")];
  document.querySelector(".scrolls").scrollTo(0, 0);
  while (document.querySelector(".row") === first) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}
