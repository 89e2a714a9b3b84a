import { parseJson } from "../../disk/read.js";
import { BelayError } from "../../errors.js";
import { ConflictError, type Home, type Plan, printable, type RewindOptions } from "../../index.js";
import { previewLines } from "../../session/rewind/wording.js";
import { listChanges, showChanges } from "../changes.js";
import type { Preview, RestoreRequest } from "../protocol.js";

const MOST_NOTES = 50;

/** Rewinds, redos and their previews. They run one at a time, so that the viewer never finds itself in the way. */
export class Restores {
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly home: Home) {}

  run(id: string, body: string): Promise<Preview> {
    const request = checked(parseJson(body));
    const result = this.last.then(() => this.restore(id, request));
    this.last = result.catch(() => {});
    return result;
  }

  async idle(): Promise<void> {
    await this.last;
  }

  /** The session is held for no longer than this, so an agent can resume it while a preview is on the screen. */
  private async restore(id: string, { action, to, scope, except, force, expect }: RestoreRequest): Promise<Preview> {
    const session = await this.home.resumeSession(id);
    const act = (more: RewindOptions): Promise<Plan> => session[action]({ to, scope, except, force, ...more });
    try {
      const plan = await act({ dryRun: true });
      if (expect === undefined) return { ...plan, ...showChanges(plan), notes: notesOn(plan) };
      if (expect !== plan.digest)
        throw new ConflictError(plan, "Something changed after the preview, so nothing was done. This is the new one");
      const done = await act({ expect: plan.finishes ? undefined : expect });
      return { ...done, ...listChanges(done), notes: notesOn(done) };
    } finally {
      await session.close({ summary: false });
    }
  }
}

function notesOn(plan: Plan): string[] {
  const [_heading, ...notes] = previewLines({ ...plan, changes: [] }, "Rewind", (text) => printable(text), MOST_NOTES);
  return notes.map((note) => note.trim());
}

function checked(body: Partial<RestoreRequest> | null | undefined): RestoreRequest {
  const { action, to = "", expect = "", except = [], force = false } = body ?? {};
  const hasTexts = Array.isArray(except) && [to, expect, ...except].every((value) => typeof value === "string");
  if ((action === "rewind" || action === "redo") && hasTexts && typeof force === "boolean") return { ...body, action };
  throw new BelayError("INVALID_INPUT", "That is not a request to rewind or redo");
}
