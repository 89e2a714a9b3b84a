import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { START, sessionLink } from "../../protocol.js";
import { Icon, Rendered } from "../controls.js";
import { usePolling, useShortcuts } from "../events.js";
import type { Route } from "../route.js";
import { Empty, Failed, Loading, Sentence } from "../states.js";
import { Feed, type FeedState } from "./feed.js";
import { arriveAt, firstVisibleRow, holdPlace, isAtEnd } from "./scrolling.js";

const POLL_MS = 400;
/** More rows are fetched when the end of those at hand comes this close to the screen. */
const LOOK_AHEAD_PX = 600;

interface Props {
  route: Route;
  /** What stands below a prompt. */
  turnBar(uuid: string): ComponentChildren;
  onRead(state: FeedState): void;
}

export function Timeline({ route, turnBar, onRead }: Props): VNode {
  const { id, query, visit } = route;
  const { agent, leaf, at, find } = query;
  const scroller = useRef<HTMLDivElement>(null);
  const [, setRevision] = useState(0);
  const [isAway, setIsAway] = useState(false);
  const feed = useMemo(() => new Feed(id, agent, () => setRevision((revision) => revision + 1)), [id, agent]);
  const { state, failure } = feed;
  const shown = useRef<FeedState | undefined>(undefined);
  const isFetching = useRef(false);

  useLayoutEffect(() => void feed.open({ leaf, at }), [feed, visit]);
  usePolling(POLL_MS, () => feed.poll(() => scroller.current !== null && isAtEnd(scroller.current)));

  // Measured before this render reaches the document, since turn bars change heights too.
  const putBack = scroller.current && holdPlace(scroller.current, shown.current?.hasLater === false);
  useLayoutEffect(() => {
    if (!scroller.current || !state) return;
    if (state.arrival === shown.current?.arrival) putBack?.();
    else arriveAt(scroller.current, state.arrival.at, find);
    if (state !== shown.current) onRead(state);
    shown.current = state;
    onScroll();
  });

  function onScroll(): void {
    const box = scroller.current;
    if (!box || !state) return;
    setIsAway(state.hasLater || !isAtEnd(box));
    const wantsEarlier = state.hasEarlier && box.scrollTop < LOOK_AHEAD_PX;
    const wantsLater = state.hasLater && box.scrollHeight - box.scrollTop - box.clientHeight < LOOK_AHEAD_PX;
    if (isFetching.current || failure || state !== feed.state || !(wantsEarlier || wantsLater)) return;
    isFetching.current = true;
    (wantsEarlier ? feed.earlier() : feed.later()).then(() => {
      isFetching.current = false;
      setRevision((revision) => revision + 1);
    });
  }

  function step(direction: 1 | -1): void {
    const rows = [...document.querySelectorAll<HTMLElement>(".row:not(.empty-row)")];
    const focused = rows.findIndex((row) => row.contains(document.activeElement));
    const row = focused < 0 ? scroller.current && firstVisibleRow(scroller.current) : rows[focused + direction];
    row?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: "nearest" });
  }
  const toEnd = (): void => void feed.open({ leaf: state?.leaf });
  useShortcuts({ j: () => step(1), k: () => step(-1), g: () => feed.open({ leaf: state?.leaf, at: START }), G: toEnd });

  function onClick({ target }: MouseEvent): void {
    const row = (target as Element).closest(".show-all")?.closest<HTMLElement>(".row");
    if (row) feed.expand(row.dataset.row as string);
  }

  if (!state)
    return (
      <main class="timeline">
        {failure ? <Failed failure={failure} retry={() => feed.open({ leaf, at })} /> : <Loading />}
      </main>
    );
  const back = <a href={sessionLink(id)}>Back to the conversation</a>;
  return (
    <main class="timeline">
      {failure && (
        <p class="notice bad" role="alert">
          <span>
            {failure.code === "OFFLINE" && "The viewer has stopped. "}
            <Sentence text={failure.message} />
          </span>
        </p>
      )}
      {state.isMissing && (
        <p class="notice" role="status">
          The linked message is not in this conversation. This is its end.
        </p>
      )}
      {agent && (
        <p class="notice">
          <span>
            This is the work of subagent <code>{agent}</code>.
          </span>
          {back}
        </p>
      )}
      {state.leaf && !agent && <p class="notice">This is a branch that the conversation has left. {back}</p>}
      {/* biome-ignore lint/a11y: it takes the focus so that keys scroll it, and the clicks are those of buttons in it */}
      <div
        ref={scroller}
        class="scrolls"
        tabIndex={-1}
        role="region"
        aria-label="Messages"
        onScroll={onScroll}
        onClick={onClick}
      >
        <div class="column">
          {state.rows.length === 0 && (
            <Empty title="No messages" text="They appear here as soon as they are written." />
          )}
          {state.rows.map(({ id: uuid, kind, html }) => (
            <div key={uuid} class={`row ${kind}-row`} data-row={uuid} tabIndex={-1}>
              <Rendered html={html} />
              {kind === "user" && turnBar(uuid)}
            </div>
          ))}
        </div>
      </div>
      {isAway && (
        <button type="button" class="primary to-end" onClick={toEnd}>
          <Icon name="down" />
          Latest
        </button>
      )}
    </main>
  );
}
