import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { type Outline, sessionLink } from "../../protocol.js";
import { Rendered } from "../controls.js";
import { formatTime, titleOf } from "../format.js";
import { changesLink, type Route } from "../route.js";

const LISTED = 100;

/** @param leaf The end of the branch that is shown, unless that is the active one. */
export function OutlinePanel({
  route,
  leaf,
  outline,
}: {
  route: Route;
  leaf: string | undefined;
  outline: Outline;
}): VNode {
  const { id, query } = route;
  const { turns, branches, subagents, todos, plan, problems } = outline;
  const warnings = problems.map((problem) => (
    <p key={problem} class="notice">
      {problem}
    </p>
  ));
  if (route.view === "changes") {
    return (
      <>
        {warnings}
        <Item href={changesLink(id)} isCurrent={!query.turn} text="All changes" />
        <List title="By turn" items={turns.filter(({ steps }) => steps > 0)}>
          {({ uuid, text, timestamp, isActive }) => (
            <Item
              key={uuid}
              href={changesLink(id, uuid)}
              isCurrent={uuid === query.turn}
              text={text}
              note={`${formatTime(timestamp)}${isActive ? "" : " · rewound"}`}
            />
          )}
        </List>
      </>
    );
  }
  return (
    <>
      {warnings}
      {todos && (
        <Section title="Todos">
          <Rendered html={todos.html} />
        </Section>
      )}
      {plan && (
        <Section title="Plan">
          <Rendered html={plan.html} />
        </Section>
      )}
      <List title="Branches" items={branches.length > 1 || !branches[0]?.isActive ? branches.toReversed() : []}>
        {({ leaf: end, isActive, text, timestamp }) => (
          <Item
            key={end}
            href={sessionLink(id, { leaf: isActive ? undefined : end })}
            isCurrent={!query.agent && (leaf ? end === leaf : isActive)}
            text={text || "Ends in a tool call"}
            note={`${isActive ? "Active · " : ""}${formatTime(timestamp)}`}
          />
        )}
      </List>
      <List title="Subagents" items={subagents}>
        {({ id: agent, task }) => (
          <Item key={agent} href={sessionLink(id, { agent })} isCurrent={agent === query.agent} text={task || agent} />
        )}
      </List>
      <List title="Prompts" items={turns.filter(({ isActive, text }) => isActive && text)}>
        {({ uuid, text }) => (
          <Item key={uuid} href={sessionLink(id, { at: uuid })} isCurrent={uuid === query.at} text={text} />
        )}
      </List>
    </>
  );
}

function Section({ title, count, children }: { title: string; count?: number; children: ComponentChildren }): VNode {
  return (
    <details open>
      <summary>
        <h2>{title}</h2>
        {count !== undefined && <small>{count.toLocaleString("en")}</small>}
      </summary>
      {children}
    </details>
  );
}

/** The last of `items`, and the earlier ones on request. */
function List<T>({
  title,
  items,
  children,
}: {
  title: string;
  items: T[];
  children: (item: T) => VNode;
}): VNode | null {
  const [listed, setListed] = useState(LISTED);
  if (items.length === 0) return null;
  return (
    <Section title={title} count={items.length}>
      {items.length > listed && (
        <button type="button" class="quiet small" onClick={() => setListed(2 * listed)}>
          Show earlier ones
        </button>
      )}
      {items.slice(-listed).map(children)}
    </Section>
  );
}

function Item({
  href,
  isCurrent,
  text,
  note,
}: {
  href: string;
  isCurrent: boolean;
  text: string;
  note?: string;
}): VNode {
  return (
    <a href={href} aria-current={isCurrent} title={text}>
      <span>
        {titleOf(text)}
        {note && <small>{note}</small>}
      </span>
    </a>
  );
}
