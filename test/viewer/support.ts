import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../../scripts/chromium.mjs";
import { BIN, sandbox, writeFiles } from "../support/sandbox.js";
import { FILES, recordShop } from "./shop.js";

/** Runs the built `belay ui` until the test ends. */
export async function serve(box, args = []) {
  const child = spawn(process.execPath, [BIN, "ui", "--json", ...args], { cwd: box.root, env: box.env });
  const exited = once(child, "exit");
  // It writes in its home as it ends, so that folder cannot be removed any sooner.
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
  await once(child.stdout, "data");
  const { url } = JSON.parse(output.stdout);
  const { origin, port, searchParams } = new URL(url);
  const token = searchParams.get("token");
  const api = async (path, body = undefined) => {
    const init = { method: body ? "POST" : "GET", body: body && JSON.stringify(body) };
    return (await fetch(`${origin}/api${path}`, { ...init, headers: { Authorization: `Bearer ${token}` } })).json();
  };
  return { child, output, url, origin, port, token, api };
}

export async function servedShop() {
  const box = sandbox(FILES);
  const { home, project } = await box.open();
  const shop = await recordShop(home, project);
  return { ...box, home, project, shop, ...(await serve(box)) };
}

/** A record as another program writes it. */
export function record(uuid, parentUuid, type, content, more = {}) {
  return {
    type,
    uuid,
    parentUuid,
    cwd: "/srv/app",
    timestamp: "2026-03-01T10:00:00Z",
    message: { role: type, content },
    ...more,
  };
}

/** Prompts and answers in turn, each the child of the one before. */
export function chainOf(prefix, count, parent = null) {
  return Array.from({ length: count }, (_, n) =>
    record(`${prefix}${n}`, n ? `${prefix}${n - 1}` : parent, n % 2 ? "assistant" : "user", `Text of ${prefix}${n}.`),
  );
}

export const jsonLines = (records) =>
  records.map((one) => `${typeof one === "string" ? one : JSON.stringify(one)}\n`).join("");

/** A Claude Code home whose session "one" has these records, or lines. */
export async function servedRecords(records) {
  const box = sandbox();
  const from = join(box.base, "claude");
  writeFiles(from, { "projects/-srv-app/one.jsonl": jsonLines(records) });
  const file = join(from, "projects/-srv-app/one.jsonl");
  const append = (more) => fs.appendFileSync(file, jsonLines(more));
  return { ...box, from, file, append, ...(await serve(box, ["--from", from])) };
}

export const eventually = (read) => expect.poll(read, { timeout: 20_000 });

/** A group of tests that get `open(url)`, which gives a page in a new profile. An uncaught error in it fails the test. */
export function inChromium(title, tests) {
  if (!chromiumPath) process.stderr.write(`Skipped "${title}": ${NO_CHROMIUM}\n`);
  describe.skipIf(!chromiumPath)(title, () => {
    let browser;
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());
    tests(async (url, options = {}) => {
      const context = await browser.newContext(options);
      const errors = [];
      onTestFinished(async () => {
        await context.close();
        expect(errors).toEqual([]);
      });
      const page = await context.newPage();
      page.on("pageerror", (error) => errors.push(error.message));
      const requests = [];
      page.on("request", (request) => requests.push(request));
      await page.goto(url);
      return Object.assign(page, { requested: requests, textOf: (selector) => page.locator(selector).allInnerTexts() });
    });
  });
}
