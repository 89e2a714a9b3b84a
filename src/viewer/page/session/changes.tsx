import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { TurnInfo } from "../../../index.js";
import { skippedText } from "../../../session/rewind/wording.js";
import { plural, printable } from "../../../text.js";
import { type Changes, type ShownChange, sessionLink, withQuery } from "../../protocol.js";
import { sessionPath, useRequest } from "../api.js";
import { Rendered } from "../controls.js";
import { titleOf } from "../format.js";
import { Await, Empty } from "../states.js";
import { type OnRewind, RewindButton } from "./turn-bar.js";

const OPEN_FILES = 10;

interface Props {
  id: string;
  /** A prompt's. Without one, the whole session's changes are shown. */
  uuid: string | undefined;
  turn: TurnInfo | undefined;
  onRewind: OnRewind;
}

export function ChangesView({ id, uuid, turn, onRewind }: Props): VNode {
  const loaded = useRequest<Changes>(withQuery(sessionPath(id, "changes"), { turn: uuid }));
  return (
    <main class="scrolls changes">
      <header>
        <div>
          <h2>{uuid ? titleOf(turn?.text ?? "One turn") : "All changes"}</h2>
          <p class="aside">
            {uuid ? (
              <>
                What this turn changed at the time. <a href={sessionLink(id, { at: uuid })}>Show the prompt</a>
              </>
            ) : (
              "The files that this session changed: before it, and as they are now."
            )}
          </p>
        </div>
        {uuid && <RewindButton uuid={uuid} onRewind={onRewind} />}
      </header>
      <Await loaded={loaded}>
        {({ changes, total, skipped }) => (
          <>
            {total + skipped.length === 0 && (
              <Empty
                title="No files changed"
                text={
                  uuid
                    ? "No change to a file was recorded in this turn."
                    : "No change was recorded, or every file is as it was before."
                }
              />
            )}
            {skipped.map((one) => (
              <p key={one.path} class="notice">
                Changed, but not saved: {printable(skippedText(one))}
              </p>
            ))}
            {changes.map((change, index) => (
              <FileDiff key={change.path} change={change} verb={change.kind} startsOpen={index < OPEN_FILES} />
            ))}
            <Unlisted count={total - changes.length} />
          </>
        )}
      </Await>
      {loaded.failure && !uuid && (
        <p class="aside hint">What a single turn changed may still be there: choose one in the outline.</p>
      )}
    </main>
  );
}

export function Unlisted({ count }: { count: number }): VNode | null {
  return count > 0 ? <p class="aside">… and {plural(count, "more path")}.</p> : null;
}

interface FileProps {
  change: ShownChange;
  verb: string;
  startsOpen: boolean;
  children?: ComponentChildren;
}

export function FileDiff({ change: { path, kind, type, lines, html }, verb, startsOpen, children }: FileProps): VNode {
  const [isOpen, setIsOpen] = useState(startsOpen);
  return (
    <details class="fold tool file" open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <span class={`tag ${kind}`}>{verb}</span>
        <span class="gist" title={path}>
          {printable(path)}
          {type === "folder" && "/"}
        </span>
        {lines && (
          <small>
            <ins>+{lines.added}</ins> <del>−{lines.removed}</del>
          </small>
        )}
        {children}
      </summary>
      {isOpen && html && <Rendered html={html} />}
    </details>
  );
}
