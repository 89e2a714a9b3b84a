import { StdinBuffer } from "@mariozechner/pi-tui";
import xterm from "@xterm/headless";
import { expect, onTestFinished, vi } from "vitest";
import { App } from "../../src/tui/app.js";

export const [ENTER, ESC, UP, DOWN] = ["\r", "\x1b", "\x1b[A", "\x1b[B"];

/** Runs the interface on an emulated terminal, so that tests see what a user would. */
export async function onScreen(box, { columns = 80, rows = 30, resume = false, ...options } = {}) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const input = new StdinBuffer({ timeout: 1 });
  const titles = [];
  emulator.onTitleChange((title) => titles.push(title));
  let resized = () => {};
  const terminal = {
    start(onInput, onResize) {
      input.on("data", onInput).on("paste", (text) => onInput(`\x1b[200~${text}\x1b[201~`));
      resized = onResize;
    },
    write: (text) => emulator.write(text),
    get columns() {
      return emulator.cols;
    },
    rows,
    stop() {},
    async drainInput() {},
    hideCursor() {},
    showCursor() {},
  };
  const { home, project } = await box.open();
  const session = resume ? await project.resumeSession() : undefined;
  const app = new App({ home, project, session, terminal, ...options });
  const left = app.run();
  onTestFinished(() => {
    app.quit();
    return left;
  });

  function text() {
    const { active } = emulator.buffer;
    return Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true).trimEnd())
      .join("\n")
      .trimEnd();
  }
  const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 20 });
  const shows = (wanted) => eventually(() => expect(text()).toMatch(wanted));
  const idle = () => eventually(() => expect(text()).not.toMatch(/Esc to interrupt|Esc cancel/));
  const press = (keys) => input.process(keys);
  await shows("/help");
  return {
    app,
    project,
    titles,
    left,
    text,
    shows,
    idle,
    press,
    async enter(line, outcome) {
      press(line + ENTER);
      await shows(outcome);
    },
    /** Presses the number of the choice with this label. */
    async choose(label) {
      const choice = new RegExp(`(\\d)\\. ${label}( {2}.*)?$`, "m");
      await shows(choice);
      press(choice.exec(text())[1]);
    },
    resize(width) {
      emulator.resize(width, rows);
      resized();
    },
  };
}
