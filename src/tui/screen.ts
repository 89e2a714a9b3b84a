import { type Component, Editor, type Terminal, TUI } from "@mariozechner/pi-tui";
import type { PermissionMode, Project } from "../index.js";
import { fit } from "./blocks.js";
import { Chat } from "./chat.js";
import type { Dialog } from "./dialog.js";
import { Status } from "./status.js";
import { editorTheme, paint, safe } from "./theme.js";

/** A dialog that opens over a half-typed prompt takes no keys until the typing has paused this long. */
const TYPING_PAUSE_MS = 600;

/** The layout: the chat, and under it the status with the editor, or a dialog. */
export class Screen {
  readonly tui: TUI;
  readonly chat: Chat;
  readonly editor: Editor;
  readonly status = new Status(() => this.redraw());
  mode: () => PermissionMode = () => "default";
  private dialog: { view: Component; cancel(): void } | undefined;
  private typedAt = 0;
  private asksNoMore = false;

  constructor(terminal: Terminal, project: Project) {
    this.tui = new TUI(terminal);
    this.chat = new Chat(project.path);
    this.editor = new Editor(this.tui, editorTheme, { paddingX: 1, autocompleteMaxVisible: 8 });
    this.editor.onChange = (text) => {
      this.typedAt = text ? Date.now() : 0;
      this.editor.borderColor = text.startsWith("!") ? paint.yellow : paint.dim;
    };
    this.tui.addChild(this.chat);
    this.tui.addChild({ invalidate() {}, render: (width) => this.bottom(width).map((line) => fit(line, width)) });
    this.tui.setFocus(this.editor);
  }

  get hasDialog(): boolean {
    return this.dialog !== undefined;
  }

  redraw(): void {
    this.tui.requestRender();
  }

  /** Puts text back in the editor, before whatever has been typed since. */
  giveBack(text: string): void {
    this.editor.setText([safe(text), this.editor.getExpandedText()].filter(Boolean).join("\n"));
    this.typedAt = 0;
  }

  ask<T>(dialog: Dialog<T>): Promise<T | undefined> {
    if (this.asksNoMore) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const done = (answer?: T): void => {
        this.dialog = undefined;
        this.tui.setFocus(this.editor);
        this.redraw();
        resolve(answer);
      };
      const view = dialog(done);
      this.dialog = { view, cancel: done };
      const handleInput = (key: string): void => {
        const isTyping = Date.now() - this.typedAt < TYPING_PAUSE_MS;
        if (!isTyping) view.handleInput?.(key);
        else if (key !== "\r") this.editor.handleInput(key);
      };
      this.tui.setFocus({ ...view, handleInput });
      this.redraw();
    });
  }

  cancelDialog(): void {
    this.dialog?.cancel();
  }

  /** Backs out of the open dialog, and of any that work under way would still open. */
  stopAsking(): void {
    this.asksNoMore = true;
    this.cancelDialog();
  }

  /** Leaves the conversation on the terminal, without the editor. */
  async leave(): Promise<void> {
    this.tui.children = [this.chat];
    this.redraw();
    // Long enough for a last frame, and for key releases that would otherwise reach the user's shell.
    await this.tui.terminal.drainInput(200, 30);
    this.tui.stop();
  }

  private bottom(width: number): string[] {
    if (this.dialog) return ["", ...this.dialog.view.render(width)];
    return ["", ...this.status.above(), ...this.editor.render(width), this.status.below(this.mode())];
  }
}
