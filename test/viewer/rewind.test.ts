import fs from "node:fs";
import { expect, test } from "vitest";
import { FILES } from "./shop.js";
import { eventually, inChromium, servedShop } from "./support.js";

inChromium("changes and rewinds in Chromium", (open) => {
  /** The session's page, with `preview()` to ask for a rewind of its last turn. */
  async function opened() {
    const viewer = await servedShop();
    const page = await open(`${viewer.url}#/session/${viewer.shop.id}`);
    const dialog = page.getByRole("dialog");
    const button = (name) => dialog.getByRole("button", { name, exact: true });
    const preview = () => page.locator(`[data-row="${viewer.shop.second.uuid}"]`).getByText("Rewind to here").click();
    const sources = () =>
      Object.fromEntries(fs.readdirSync(viewer.path("src")).map((name) => [name, viewer.read(`src/${name}`)]));
    return { ...viewer, page, dialog, button, preview, sources };
  }

  test("shows a turn's files side by side", async () => {
    const { page } = await opened();
    await eventually(() => page.textOf(".turn-bar a")).toEqual(["cart.ts", "legacy-total.js", "money.ts"]);
    await page.locator(".turn-bar a").first().click();
    await eventually(() => page.textOf(".file .tag")).toEqual(["modified", "deleted", "added"]);
    const removed = page.locator(".removed", { hasText: "let sum = 0;" });
    const added = page.locator(".added", { hasText: "const cents" });
    expect([await removed.getAttribute("data-line"), await added.getAttribute("data-line")]).toEqual(["9", "10"]);
    const [left, right] = [await removed.boundingBox(), await added.boundingBox()];
    expect([right.x, right.y]).toEqual([left.x + left.width, left.y]);
  });

  test("previews, changes nothing on Enter, rewinds and redoes", async () => {
    const { page, dialog, button, preview, sources } = await opened();
    const after = sources();
    await preview();
    await eventually(() => page.textOf("dialog .tag")).toEqual(["revert", "restore", "remove"]);
    await page.keyboard.press("Enter");
    await dialog.waitFor({ state: "detached" });
    expect(sources()).toEqual(after);

    await preview();
    await button("Rewind").click();
    await page.getByText("Rewound 3 paths and the conversation").waitFor();
    expect(sources()).toEqual({ "cart.ts": FILES["src/cart.ts"], "legacy-total.js": FILES["src/legacy-total.js"] });
    await eventually(() => page.locator(".message.user").count()).toBe(1);

    await page.getByRole("button", { name: "Redo" }).click();
    await button("Redo").click();
    await eventually(() => page.locator(".message.user").count()).toBe(2);
    expect(sources()).toEqual(after);
  });

  test("rewinds the conversation alone", async () => {
    const { page, dialog, button, preview, exists } = await opened();
    await preview();
    await dialog.getByRole("radio", { name: "Conversation" }).check();
    await button("Rewind").click();
    await eventually(() => page.locator(".message.user").count()).toBe(1);
    expect(exists("src/money.ts")).toBe(true);
  });

  test.each(["Keep it as it is", "Overwrite"])("waits for a conflict to be settled: %s", async (choice) => {
    const { page, dialog, button, preview, write, sources, belay } = await opened();
    write({ "src/money.ts": "mine\n" });
    await preview();
    await dialog.getByText("conflict src/money.ts").waitFor();
    expect(await button("Rewind").isDisabled()).toBe(true);
    await dialog.getByText(choice).click();
    await button("Rewind").click();
    await page.locator(".toast").waitFor();
    expect(sources()["cart.ts"]).toBe(FILES["src/cart.ts"]);
    expect(sources()["money.ts"]).toBe(choice === "Overwrite" ? undefined : "mine\n");
    expect(belay(["redo", "--yes"]).status).toBe(0);
    expect(sources()["money.ts"]).toBe("mine\n");
  });

  test("does nothing if a file changed after the preview, and asks for consent again", async () => {
    const { dialog, button, preview, write, sources } = await opened();
    write({ "src/money.ts": "mine\n" });
    await preview();
    await dialog.getByText("Overwrite").click();
    write({ "src/money.ts": "newer\n" });
    const before = sources();
    await button("Rewind").click();
    await dialog.getByText("changed after the preview").waitFor();
    await dialog.getByText("newer").waitFor();
    expect(await button("Rewind").isDisabled()).toBe(true);
    expect(sources()).toEqual(before);
  });

  test("says that a session is in use, until it is not", async () => {
    const { home, shop, dialog, button, preview } = await opened();
    const session = await home.resumeSession(shop.id);
    await preview();
    await dialog.getByText(`is open in process ${process.pid}`).waitFor();
    expect(await button("Rewind").isDisabled()).toBe(true);
    await session.close();
    await button("Try again").click();
    await eventually(() => button("Rewind").isEnabled()).toBe(true);
  });

  test("says that file history has expired", async () => {
    const { page, shop, dialog, preview } = await opened();
    fs.appendFileSync(shop.file, `${JSON.stringify({ type: "belay-expired", sessionId: shop.id })}\n`);
    await page.reload();
    await page.getByText("File history expired").waitFor();
    await preview();
    await dialog.getByText("This file history has expired").waitFor();
  });
});
