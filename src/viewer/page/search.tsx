import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { printable } from "../../text.js";
import { type Hit, sessionLink, withQuery } from "../protocol.js";
import { useRequest } from "./api.js";
import { Icon } from "./controls.js";
import { useShortcuts } from "./events.js";
import { formatTime, nameOf, titleOf } from "./format.js";
import { go } from "./route.js";
import { Await, Empty } from "./states.js";

const TYPING_PAUSE_MS = 80;

/** @param sessionId The session that is shown, if one is. */
export function Search({ sessionId }: { sessionId: string }): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [text, setText] = useState("");
  const [isOpen, setIsOpen] = useState(false);
  const [isNarrowed, setIsNarrowed] = useState(false);
  const [chosen, setChosen] = useState(0);
  const [isEntered, setIsEntered] = useState(false);
  const path = withQuery("/search", { text, session: isNarrowed && sessionId });
  const hits = useRequest<Hit[]>(text && isOpen ? path : undefined);
  useShortcuts({ "/": () => input.current?.select() });
  useEffect(() => {
    const timer = setTimeout(() => setText(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => document.getElementById(`hit-${chosen}`)?.scrollIntoView({ block: "nearest" }), [chosen]);

  const linkTo = ({ sessionId: id, agentId, uuid }: Hit): string =>
    sessionLink(id, { agent: agentId, at: uuid, find: text });
  const close = (): void => (document.activeElement as HTMLElement).blur();
  // Enter may come before the answer, and must not open a hit of what was typed earlier.
  const isCurrent = text === typed.trim() && !hits.isLoading;
  useEffect(() => {
    if (!isEntered || !isCurrent) return;
    setIsEntered(false);
    const hit = hits.value?.[chosen];
    if (!hit) return;
    close();
    go(linkTo(hit));
  }, [isEntered, isCurrent]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setChosen(Math.max(0, Math.min(chosen + step, (hits.value?.length ?? 0) - 1)));
    else if (event.key === "Enter") setIsEntered(!event.isComposing);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }

  const showsHits = isOpen && text !== "";
  return (
    <search
      onFocusIn={() => setIsOpen(true)}
      onFocusOut={({ currentTarget, relatedTarget }) => setIsOpen(currentTarget.contains(relatedTarget as Node))}
      onKeyDown={onKeyDown}
    >
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        placeholder="Search"
        aria-label="Search messages"
        aria-controls="hits"
        aria-activedescendant={showsHits ? `hit-${chosen}` : undefined}
        autocomplete="off"
        spellcheck={false}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          setChosen(0);
          setIsEntered(false);
        }}
      />
      <kbd class="wide-only">/</kbd>
      {showsHits && (
        <div class="hits" tabIndex={-1}>
          {sessionId && (
            <label class="aside">
              <input type="checkbox" checked={isNarrowed} onChange={() => setIsNarrowed(!isNarrowed)} /> Only this
              session
            </label>
          )}
          <Await loaded={hits}>
            {(found) => (
              <div id="hits" role="listbox" aria-label="Matches" aria-busy={!isCurrent}>
                {found.length === 0 && (
                  <Empty
                    title="No matches"
                    text="Search looks for this exact phrase in prompts, answers and tool calls."
                  />
                )}
                {found.map((hit, index) => (
                  <a
                    key={linkTo(hit)}
                    id={`hit-${index}`}
                    role="option"
                    aria-selected={index === chosen}
                    tabIndex={-1}
                    href={linkTo(hit)}
                    onClick={close}
                  >
                    <span class="snippet">{marked(hit)}</span>
                    <small>
                      {[
                        titleOf(hit.title),
                        nameOf(hit.project),
                        hit.agentId ? "subagent" : hit.role,
                        formatTime(hit.timestamp),
                      ]
                        .filter(Boolean)
                        .join(" · ")}
                    </small>
                  </a>
                ))}
              </div>
            )}
          </Await>
        </div>
      )}
    </search>
  );
}

function marked({ snippet, highlights }: Hit): ComponentChildren {
  const cuts = [0, ...highlights.flat()];
  return cuts.map((start, index) => {
    const piece = printable(snippet.slice(start, cuts[index + 1]));
    return index % 2 ? <mark key={start}>{piece}</mark> : piece;
  });
}
