import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type HomeInfo, type Outline, type RestoreRequest, sessionLink, withQuery } from "../../protocol.js";
import { sessionPath, useRequest } from "../api.js";
import { Icon } from "../controls.js";
import { usePolling, useTitle } from "../events.js";
import { formatTime, shortPath, titleOf } from "../format.js";
import { changesLink, go, projectLink, type Route } from "../route.js";
import { ChangesView } from "./changes.js";
import type { FeedState } from "./feed.js";
import { OutlinePanel } from "./outline.js";
import { RestoreDialog } from "./restore.js";
import { Timeline } from "./timeline.js";
import { TurnBar } from "./turn-bar.js";

const OUTLINE_REFRESH_MS = 1000;
/** An outline takes a pass over the transcript, so that of a large one is refreshed less often. */
const OUTLINE_BYTES_PER_MS = 5000;
const LIVE_MS = 10_000;
const TOAST_MS = 8000;

export function SessionView({ route, home }: { route: Route; home: HomeInfo }): VNode {
  const { id, query } = route;
  const isChanges = route.view === "changes";
  const [read, setRead] = useState<Pick<FeedState, "size" | "leaf"> & Pick<Route, "visit">>();
  const [version, setVersion] = useState(0);
  const [restore, setRestore] = useState<RestoreRequest>();
  const [toast, setToast] = useState("");
  const [showsPanel, setShowsPanel] = useState(false);
  const [isLive, setIsLive] = useState(false);
  const growth = useRef({ isOutlined: true, at: 0 });

  // It waits for the first screen, which it would otherwise delay.
  const outlinePath = read || isChanges ? withQuery(sessionPath(id, "outline"), { agent: query.agent }) : undefined;
  const outline = useRequest<Outline>(outlinePath, { version });
  const { info, turns, wasRewound } = outline.value ?? {};
  const turnsById = useMemo(() => new Map(turns?.map((turn) => [turn.uuid, turn])), [turns]);
  const title = outline.value ? titleOf(info?.title) : "Session";
  useTitle(title);
  useEffect(() => setShowsPanel(false), [route.visit]);
  useEffect(() => {
    const timer = setTimeout(() => setToast(""), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  usePolling(OUTLINE_REFRESH_MS, async () => {
    setIsLive(Date.now() - growth.current.at < LIVE_MS);
    if (growth.current.isOutlined || outline.isLoading) return;
    growth.current.isOutlined = true;
    setVersion(version + 1);
    await new Promise((resolve) => setTimeout(resolve, (read?.size ?? 0) / OUTLINE_BYTES_PER_MS));
  });

  function onRead({ size, leaf }: FeedState): void {
    if (read && size !== read.size)
      growth.current = { isOutlined: false, at: read.visit === route.visit ? Date.now() : 0 };
    setRead({ size, leaf, visit: route.visit });
  }

  function onRestored(message: string): void {
    setRestore(undefined);
    setToast(message);
    setVersion(version + 1);
    go(sessionLink(id));
  }

  const onRewind = home.isReadOnly ? undefined : (to: string): void => setRestore({ action: "rewind", to });
  function turnBar(uuid: string): VNode | undefined {
    const turn = turnsById.get(uuid);
    return turn && <TurnBar id={id} turn={turn} onRewind={onRewind} />;
  }

  return (
    <div class="session">
      <header class="heading">
        <div class="names">
          <h1 title={title}>{title}</h1>
          <p class="aside">
            {info && (
              <>
                <a href={projectLink(info.cwd)}>{shortPath(info.cwd, home.userHome)}</a> · {formatTime(info.updatedAt)}{" "}
                ·{" "}
              </>
            )}
            <code title={id}>{id.slice(0, 8)}</code>
          </p>
        </div>
        {isLive && <span class="live">Live</span>}
        <nav class="tabs" aria-label="Session">
          <a href={sessionLink(id)} aria-current={!isChanges && "page"}>
            Conversation
          </a>
          <a href={changesLink(id)} aria-current={isChanges && "page"}>
            Changes
          </a>
        </nav>
        {wasRewound && !home.isReadOnly && (
          <button type="button" onClick={() => setRestore({ action: "redo" })}>
            <Icon name="redo" />
            Redo…
          </button>
        )}
        <button
          type="button"
          class="narrow-only"
          aria-label="Outline"
          aria-expanded={showsPanel}
          onClick={() => setShowsPanel(!showsPanel)}
        >
          <Icon name="outline" />
        </button>
      </header>
      <div class="columns">
        {isChanges ? (
          <ChangesView
            key={query.turn}
            id={id}
            uuid={query.turn}
            turn={turnsById.get(query.turn ?? "")}
            onRewind={onRewind}
          />
        ) : (
          <Timeline route={route} turnBar={turnBar} onRead={onRead} />
        )}
        <aside class={showsPanel ? "panel menu open" : "panel menu"} aria-label="Outline">
          {outline.value && <OutlinePanel route={route} leaf={read?.leaf} outline={outline.value} />}
          {outline.failure && <p class="aside">{outline.failure.message}</p>}
        </aside>
      </div>
      {restore && <RestoreDialog id={id} asked={restore} onDone={onRestored} onClose={() => setRestore(undefined)} />}
      <div role="status">{toast && <p class="toast">{toast}</p>}</div>
    </div>
  );
}
