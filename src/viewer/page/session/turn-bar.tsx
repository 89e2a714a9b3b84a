import type { VNode } from "preact";
import type { TurnInfo } from "../../../index.js";
import { plural } from "../../../text.js";
import { type Changes, withQuery } from "../../protocol.js";
import { sessionPath, useRequest } from "../api.js";
import { Icon } from "../controls.js";
import { nameOf } from "../format.js";
import { changesLink } from "../route.js";

const MOST_NAMED = 4;

export type OnRewind = ((uuid: string) => void) | undefined;

/** Below a prompt: the files that its turn changed, and the way back. */
export function TurnBar({ id, turn, onRewind }: { id: string; turn: TurnInfo; onRewind: OnRewind }): VNode {
  const { uuid, steps, openSteps, unprotected } = turn;
  const path = withQuery(sessionPath(id, "changes"), { turn: uuid, brief: true });
  const { value, failure } = useRequest<Changes>(steps > 0 ? path : undefined, { version: [steps, openSteps] });
  const link = changesLink(id, uuid);
  const named = value?.changes.slice(0, MOST_NAMED) ?? [];
  const more = (value ? value.total + value.skipped.length : 0) - named.length;
  return (
    <div class="turn-bar">
      <div class="files">
        {named.map(({ path, kind }) => (
          <a key={path} class={`tag ${kind}`} href={link} title={`${path}: ${kind}`}>
            {nameOf(path)}
          </a>
        ))}
        {more > 0 && (
          <a class="tag" href={link}>
            {plural(more, "more file")}
          </a>
        )}
        {failure && (
          <a class="tag" href={link}>
            {failure.code === "HISTORY_EXPIRED" ? "File history expired" : "Changes unavailable"}
          </a>
        )}
        {openSteps.length > 0 && <span class="badge">A step is running, or was cut off</span>}
        {unprotected && (
          <span class="badge" title={unprotected}>
            Not all changes were recorded
          </span>
        )}
      </div>
      <RewindButton uuid={uuid} onRewind={onRewind} />
    </div>
  );
}

export function RewindButton({ uuid, onRewind }: { uuid: string; onRewind: OnRewind }): VNode | null {
  if (!onRewind) return null;
  return (
    <button type="button" class="quiet small" onClick={() => onRewind(uuid)}>
      <Icon name="rewind" />
      Rewind to here
    </button>
  );
}
