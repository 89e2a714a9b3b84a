// The browser that the viewer's tests and benchmark drive.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

export const NO_CHROMIUM = `none of ${NAMES.join(", ")} is on PATH`;

export const chromiumPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find(existsSync);

/** Headless, with a scratch HOME, and unable to look up any host. */
export async function launchChromium() {
  const { chromium } = await import("playwright-core");
  const home = mkdtempSync(join(tmpdir(), "belay-chromium-"));
  const browser = await chromium.launch({
    executablePath: chromiumPath,
    env: { PATH: process.env.PATH, HOME: home },
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  return browser.on("disconnected", () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
}
