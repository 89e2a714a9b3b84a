import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.js";
import { PIXEL, respond } from "./shop.js";
import { chainOf, eventually, inChromium, record, serve, servedRecords, servedShop } from "./support.js";

const isOnScreen = (page, text) =>
  page
    .getByRole("main")
    .getByText(text)
    .first()
    .evaluate((element) => {
      const { left, top, height } = element.getClientRects()[0];
      return element.contains(document.elementFromPoint(left + 2, top + height / 2));
    });

const rowIds = (page) => page.locator(".row").evaluateAll((rows) => rows.map((row) => row.dataset.row));

inChromium("browsing in Chromium", (open) => {
  test("leads from a project to a session, its tools, its subagent, its todos and its plan", async () => {
    const { url } = await servedShop();
    const page = await open(url);
    await page.getByRole("navigation", { name: "Projects" }).getByText("shop").first().click();
    await page.getByText("Fix the rounding of cart totals").click();
    await eventually(() => page.textOf(".prose strong")).toEqual(["floating-point"]);
    expect(await page.textOf(".prose pre .hljs-keyword")).toEqual(["const"]);
    expect(await page.locator(".thinking .body").isVisible()).toBe(false);
    await page.locator("summary", { hasText: "npm test -- cart" }).click();
    expect(await page.textOf(".failed .result pre")).toEqual([expect.stringContaining("expected 0.3")]);
    await eventually(() => page.textOf(".panel [data-status=in_progress]")).toEqual(["Add prices as whole cents"]);
    expect(await page.textOf(".panel .prose h1")).toEqual(["Exact totals"]);
    await page.getByText("Open subagent").click();
    await eventually(() => page.textOf("main .prose")).toEqual(["Only total and the legacy module add prices."]);
  });

  test("searches while the user types, and jumps into a folded result by keys alone", async () => {
    const { url, shop } = await servedShop();
    const page = await open(url);
    await page.getByText("Fix the rounding").waitFor();
    await page.keyboard.type("/expected 0");
    await eventually(() => page.textOf("#hits mark")).toEqual(["expected 0"]);
    await page.keyboard.press("Enter");
    await eventually(() => page.locator(".target").getAttribute("data-uuid")).toBe(shop.failure.uuid);
    expect(await isOnScreen(page, "expected 0.3")).toBe(true);
    await page.keyboard.type("/module add prices\n");
    await eventually(() => page.locator(".target").getAttribute("data-uuid")).toBe(shop.report.uuid);
    await page.keyboard.type("/no such words");
    await page.getByText("No matches").waitFor();
  });

  test("gives every message a link that survives a reload and holds no token", async () => {
    const { url, shop, token, home } = await servedShop();
    const page = await open(`${url}#/session/${shop.id}`);
    const { records } = await home.readSession(shop.id);
    const links = () =>
      page.locator(".permalink").evaluateAll((all) => all.map((link) => link.hash.split("at=")[1]).sort());
    await eventually(links).toEqual(records.map(({ uuid }) => uuid).sort());
    await page.locator(`[data-uuid="${shop.second.uuid}"] .permalink`).click();
    expect(page.url()).not.toContain(token);
    await page.reload();
    await eventually(() => page.textOf(".target .plain")).toEqual([shop.second.message.content]);
  });

  test("follows a running session, and its rewind", async () => {
    const { url, shop, home } = await servedShop();
    const session = await home.resumeSession(shop.id);
    const page = await open(`${url}#/session/${shop.id}`);
    await page.getByText("all 12 tests pass").waitFor();
    await session.prompt("Now the invoices");
    await respond(session, { type: "tool_use", id: "late", name: "Bash", input: { command: "ls invoices" } });
    await page.locator(".unanswered summary").click();
    const result = { type: "tool_result", tool_use_id: "late", content: "march.pdf" };
    await session.append({ type: "user", message: { role: "user", content: [result] } });
    await page.getByText("march.pdf").waitFor();
    for (let n = 0; n < 200; n++) await respond(session, `Invoice ${n} is fine.`);
    await eventually(() => isOnScreen(page, "Invoice 199 is fine.")).toBe(true);
    await page.locator(".live").waitFor();
    await session.rewind();
    await eventually(() => page.textOf(".mark.rewind")).toEqual(["Rewound"]);
    expect(await page.getByRole("main").innerText()).not.toContain("Invoice");
  });

  test("scrolls through a long session without holding it all or losing the reader's place", async () => {
    const { url, append } = await servedRecords(chainOf("m", 6000));
    const page = await open(`${url}#/session/one`);
    await eventually(() => isOnScreen(page, "Text of m5999.")).toBe(true);
    for (let round = 0; round < 7; round++) {
      const [first] = await rowIds(page);
      await page.locator(".scrolls").evaluate((box) => box.scrollTo(0, 0));
      await eventually(async () => (await rowIds(page))[0]).not.toBe(first);
      expect(await isOnScreen(page, `Text of ${first}.`)).toBe(true);
    }
    const rows = await rowIds(page);
    expect(rows).toEqual(Array.from({ length: 125 }, (_, n) => `m${Number(rows[0].slice(1)) + n}`));
    append(chainOf("n", 2, "m5999"));
    await page.locator(".live").waitFor();
    expect(await rowIds(page)).toEqual(rows);
    await page.keyboard.press("g");
    await eventually(() => isOnScreen(page, "Text of m0.")).toBe(true);
    await page.locator(".scrolls").evaluate((box) => box.scrollTo(0, box.scrollHeight));
    await eventually(() => rowIds(page)).toContain("m40");
    await page.getByRole("button", { name: "Latest" }).click();
    await eventually(() => isOnScreen(page, "Text of n1.")).toBe(true);
  });

  test("opens links behind a compaction and on another branch, and switches branches", async () => {
    const boundary = {
      type: "system",
      subtype: "compact_boundary",
      uuid: "cut",
      parentUuid: null,
      logicalParentUuid: "a999",
    };
    const { url, origin } = await servedRecords([
      ...chainOf("a", 1000),
      ...chainOf("left", 100, "a501"),
      boundary,
      ...chainOf("b", 4, "cut"),
    ]);
    const page = await open(`${url}#/session/one?at=a300`);
    await eventually(() => isOnScreen(page, "Text of a300.")).toBe(true);
    await page.goto(`${origin}/#/session/one?at=left50`);
    await eventually(() => isOnScreen(page, "Text of left50.")).toBe(true);
    await page.getByText("a branch that the conversation has left").waitFor();
    await page.locator(".panel a", { hasText: "Active" }).click();
    await eventually(() => page.textOf(".mark")).toEqual(["Conversation compacted here"]);
    await page.locator(".panel a", { hasText: "Text of left99." }).click();
    await eventually(() => isOnScreen(page, "Text of left99.")).toBe(true);
    await page.goto(`${origin}/#/session/one?at=absent`);
    await page.getByText("The linked message is not in this conversation").waitFor();
  });

  test("shows a Claude Code home with its damage, interruptions, parallel calls and images, and only reads it", async () => {
    const use = (uuid, parent) => {
      const content = [{ type: "tool_use", id: uuid, name: "Read", input: { file_path: uuid } }];
      return record(uuid, parent, "assistant", content, { message: { id: "msg", role: "assistant", content } });
    };
    const answer = (id, content) =>
      record(`${id}-result`, id, "user", [{ type: "tool_result", tool_use_id: id, content }]);
    const { url, file, from } = await servedRecords([
      record("ask", null, "user", `Look ${"and look ".repeat(2000)}to the end`),
      use("one", "ask"),
      use("two", "one"),
      answer("two", [{ type: "image", source: { type: "base64", media_type: "image/png", data: PIXEL } }]),
      answer("one", "first file"),
      '{"type":"assistant","uuid":"lo',
      record("stop", "one-result", "user", "[Request interrupted by user]"),
    ]);
    const stored = () => [fs.readdirSync(from, { recursive: true }), fs.readFileSync(file, "utf8")];
    const before = stored();
    const page = await open(`${url}#/session/one`);
    await eventually(() => page.textOf(".mark")).toEqual([
      expect.stringContaining("30 bytes cannot be read"),
      "Request interrupted by user",
    ]);
    expect(await page.locator(".tool.done").count()).toBe(2);
    await eventually(() => page.locator(".result img").evaluate((image) => image.naturalWidth)).toBe(1);
    await page.locator(".show-all").click();
    await page.getByText("to the end").waitFor();
    await page.getByText("View only").waitFor();
    await page.locator(".turn-bar").waitFor();
    expect(await page.getByText("Rewind").count()).toBe(0);
    expect(stored()).toEqual(before);
  });

  test("charts the usage that the library reports, and the disk", async () => {
    const { url, home } = await servedShop();
    const page = await open(`${url}#/usage`);
    const cost = `$${(await home.usage()).totals.cost.toFixed(2)}`;
    await eventually(() => page.textOf(".totals dd")).toEqual([cost, "8K", "1.6K", "0", "72K", "8"]);
    await page.getByRole("radio", { name: "Tokens" }).check();
    await page.getByRole("radio", { name: "7 days" }).check();
    await eventually(() => page.locator(".plot > div").count()).toBe(7);
    await eventually(() => page.textOf(".ranking li")).toEqual(
      expect.arrayContaining(["claude-sonnet-4-5\n81.6K", "shop\n81.6K", expect.stringMatching(/^file-history\n.*B$/)]),
    );
  });

  test("fits a narrow window, and follows the system's theme until told otherwise", async () => {
    const { url, origin, shop } = await servedShop();
    const page = await open(url, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
    const views = {
      "/": ".sessions",
      "/usage": ".plot",
      [`/changes/${shop.id}`]: ".diff",
      [`/session/${shop.id}`]: ".turn-bar",
    };
    for (const [view, part] of Object.entries(views)) {
      await page.goto(`${origin}/#${view}`);
      await page.locator(part).first().waitFor();
      const overflows = (boxes) => boxes.map((box) => box.scrollWidth - box.clientWidth);
      expect([view, await page.locator("html, .scrolls").evaluateAll(overflows)]).toEqual([view, [0, 0]]);
    }
    await page.getByRole("button", { name: "Outline" }).click();
    await page.getByText("Check the invoices too").waitFor();
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).not.toBe("rgb(255, 255, 255)");
    await page.keyboard.press("t");
    await page.reload();
    expect(await background()).toBe("rgb(255, 255, 255)");
  });

  test("says what to do when there is nothing to show", async () => {
    const { url, origin, child } = await serve(sandbox());
    const page = await open(url);
    await page.getByText("No sessions yet").waitFor();
    await page.goto(`${origin}/#/session/absent`);
    await page.getByText("There is no such session").waitFor();
    child.kill();
    await once(child, "exit");
    await page.getByRole("button", { name: "Try again" }).click();
    await page.getByText("The viewer has stopped").waitFor();
  });
});
