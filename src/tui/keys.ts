import { isKeyRelease, matchesKey } from "@mariozechner/pi-tui";
import type { PermissionMode } from "../index.js";
import type { Place } from "./place.js";

const SECOND_PRESS_MS = 1000;
const MODE_CYCLE: PermissionMode[] = ["default", "acceptEdits", "plan"];

export interface KeyActions {
  isBusy(): boolean;
  interrupt(): void;
  undo(): void;
}

/** The keys that mean the same everywhere. The function that it returns says whether it has used a key. */
export function globalKeys({ screen, agent, quit }: Place, actions: KeyActions): (key: string) => boolean {
  const { editor, status } = screen;
  let waiting: { name: string; timer: NodeJS.Timeout } | undefined;

  function forget(): void {
    clearTimeout(waiting?.timer);
    waiting = undefined;
    status.hint = "";
    screen.redraw();
  }

  function onSecondPress(name: string, earlier: string | undefined, purpose: string, act: () => void): void {
    if (earlier === name) {
      act();
      return;
    }
    status.hint = `${name} again to ${purpose}`;
    waiting = { name, timer: setTimeout(forget, SECOND_PRESS_MS).unref() };
  }

  return (key) => {
    if (isKeyRelease(key)) return false;
    const earlier = waiting?.name;
    forget();
    // Two quick presses arrive as one sequence.
    const isDouble = key === "\x1b\x1b";
    const isEscape = isDouble || matchesKey(key, "escape");
    if (screen.hasDialog) {
      if (!isDouble && !matchesKey(key, "ctrl+c")) return false;
      screen.cancelDialog();
    } else if (isEscape && !editor.isShowingAutocomplete()) {
      if (actions.isBusy()) actions.interrupt();
      else onSecondPress("Esc", isDouble ? "Esc" : earlier, "undo the last turn", actions.undo);
    } else if (matchesKey(key, "ctrl+c")) {
      if (actions.isBusy()) actions.interrupt();
      else if (editor.getText()) editor.setText("");
      else onSecondPress("Ctrl+C", earlier, "leave", quit);
    } else if (matchesKey(key, "ctrl+d") && !editor.getText()) quit();
    else if (matchesKey(key, "ctrl+o")) screen.chat.expandLastOutput();
    else if (matchesKey(key, "shift+tab"))
      agent.mode = MODE_CYCLE[(MODE_CYCLE.indexOf(agent.mode) + 1) % MODE_CYCLE.length] ?? "default";
    else return false;
    return true;
  };
}
