import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural, printable } from "../../../text.js";
import type { Preview, RestoreRequest } from "../../protocol.js";
import { type Failure, request, sessionPath, useRequest } from "../api.js";
import { Choice, Dialog } from "../controls.js";
import { titleOf } from "../format.js";
import { Await } from "../states.js";
import { FileDiff, Unlisted } from "./changes.js";

const VERBS = { added: "restore", modified: "revert", deleted: "remove" };
const SCOPES: [RestoreRequest["scope"], string][] = [
  ["files", "Files"],
  ["chat", "Conversation"],
  ["both", "Both"],
];
const OPEN_FILES = 3;

interface Props {
  id: string;
  asked: RestoreRequest;
  onDone(message: string): void;
  onClose(): void;
}

/** Previews a rewind or a redo, and carries out exactly what it showed. */
export function RestoreDialog({ id, asked, onDone, onClose }: Props): VNode {
  const isRewind = asked.action === "rewind";
  const action = isRewind ? "Rewind" : "Redo";
  const [scope, setScope] = useState<RestoreRequest["scope"]>("both");
  const [except, setExcept] = useState<string[]>([]);
  const [forced, setForced] = useState<Preview>();
  const [isRunning, setIsRunning] = useState(false);
  const [refusal, setRefusal] = useState<Failure>();
  const path = sessionPath(id, "restore");
  const body = { ...asked, scope, except };
  const preview = useRequest<Preview>(path, { body });
  const plan = preview.isLoading ? undefined : preview.value;
  // Consent to overwrite holds for the preview that it was given on, and for no later one.
  const force = plan !== undefined && forced === plan;
  const isReady = plan && !isRunning && (force || plan.conflicts.length === 0);

  async function confirm(): Promise<void> {
    setIsRunning(true);
    try {
      const done = await request<Preview>(path, { ...body, force, expect: plan?.digest });
      onDone(isRewind ? `Rewound ${extentOf(done)}. Redo brings it back.` : `Redone: ${extentOf(done)}.`);
    } catch (failure) {
      setRefusal(failure as Failure);
      setIsRunning(false);
      preview.reload();
    }
  }

  const keep = (paths: string[]): void => setExcept([...except, ...paths]);
  return (
    <Dialog title={isRewind ? "Rewind to before this prompt" : "Redo what was rewound"} onClose={onClose}>
      <div class="restore" aria-busy={preview.isLoading}>
        {preview.value?.turn && <blockquote>{titleOf(preview.value.turn.text)}</blockquote>}
        {isRewind && <Choice label="What to rewind" options={SCOPES} value={scope} onChange={setScope} />}
        {refusal && !preview.failure && (
          <p class="notice bad" role="alert">
            {refusal.message}
          </p>
        )}
        <Await loaded={preview}>
          {({ changes, total, conflicts, notes, finishes }) => (
            <>
              {finishes && <p class="notice">An earlier rewind or redo was cut off. This finishes it.</p>}
              {notes.length > 0 && (
                <div class={conflicts.length > 0 ? "notice bad notes" : "notice notes"}>
                  {notes.map((note) => (
                    <p key={note}>{note}</p>
                  ))}
                  {conflicts.length > 0 && (
                    <div class="settle">
                      <button type="button" onClick={() => keep(conflicts.map(({ path }) => path))}>
                        Keep {conflicts.length > 1 ? "these as they are" : "it as it is"}
                      </button>
                      <label>
                        <input type="checkbox" checked={force} onChange={() => setForced(force ? undefined : plan)} />{" "}
                        Overwrite, after saving the present content
                      </label>
                    </div>
                  )}
                </div>
              )}
              {changes.map((change, index) => (
                <FileDiff key={change.path} change={change} verb={VERBS[change.kind]} startsOpen={index < OPEN_FILES}>
                  <button
                    type="button"
                    class="quiet small"
                    aria-label={`Keep ${change.path}`}
                    onClick={() => keep([change.path])}
                  >
                    Keep
                  </button>
                </FileDiff>
              ))}
              <Unlisted count={total - changes.length} />
            </>
          )}
        </Await>
        {except.map((kept) => (
          <p key={kept} class="kept">
            <span class="tag">keep</span>
            <code>{printable(kept)}</code>
            <button
              type="button"
              class="quiet small"
              onClick={() => setExcept(except.filter((other) => other !== kept))}
            >
              Include
            </button>
          </p>
        ))}
      </div>
      <footer>
        <span class="aside">{plan && `This changes ${extentOf(plan)}. The present is saved first.`}</span>
        {/* Enter must destroy nothing. */}
        <button type="button" autofocus onClick={onClose}>
          Cancel
        </button>
        <button type="button" class="primary" disabled={!isReady} onClick={confirm}>
          {action}
        </button>
      </footer>
    </Dialog>
  );
}

function extentOf({ total, conversation }: Preview): string {
  const parts = [total > 0 && plural(total, "path"), conversation && "the conversation"];
  return parts.filter(Boolean).join(" and ") || "no files";
}
