import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SessionInfo } from "../../index.js";
import { type HomeInfo, type ProjectSummary, sessionLink, withQuery } from "../protocol.js";
import { useRequest } from "./api.js";
import { focusNext, usePolling, useShortcuts, useTitle } from "./events.js";
import { formatClock, formatDay, nameOf, shortPath, titleOf } from "./format.js";
import { projectLink } from "./route.js";
import { Await, Empty } from "./states.js";

const PAGE = 50;
const REFRESH_MS = 3000;

export function SessionList({ project, home }: { project: string | undefined; home: HomeInfo }): VNode {
  const [limit, setLimit] = useState(PAGE);
  const sessions = useRequest<SessionInfo[]>(withQuery("/sessions", { project, limit: limit + 1 }));
  const projects = useRequest<ProjectSummary[]>(sessions.value && "/projects", { version: sessions.value?.[0]?.id });
  const title = project ? nameOf(project) : "All sessions";
  useTitle(title);
  usePolling(REFRESH_MS, () => sessions.isLoading || sessions.failure || sessions.reload());
  useShortcuts({ j: () => focusNext(".sessions a", 1), k: () => focusNext(".sessions a", -1) });
  return (
    <div class="columns">
      <nav class="projects menu" aria-label="Projects">
        <a href={projectLink()} aria-current={!project && "page"}>
          <span>All sessions</span>
        </a>
        {projects.value?.[0] && <h2>Projects</h2>}
        {projects.value?.map(({ path, sessions: count }) => (
          <a key={path} href={projectLink(path)} aria-current={path === project && "page"} title={path}>
            <span>
              {nameOf(path)}
              <small>{shortPath(path, home.userHome)}</small>
            </span>
            <small>{count}</small>
          </a>
        ))}
      </nav>
      <main key={project} class="scrolls">
        <div class="column">
          <h1>{title}</h1>
          <p class="aside">{shortPath(project ?? home.dir, home.userHome)}</p>
          <Await loaded={sessions}>
            {(found) => (
              <>
                {found.length === 0 && <NoSessions home={home} />}
                <Days sessions={found.slice(0, limit)} namesProject={!project} />
                {found.length > limit && (
                  <button type="button" onClick={() => setLimit(limit + 2 * PAGE)}>
                    Show older sessions
                  </button>
                )}
              </>
            )}
          </Await>
        </div>
      </main>
    </div>
  );
}

function NoSessions({ home }: { home: HomeInfo }): VNode {
  const text = home.isReadOnly
    ? "`--from` takes a folder that has `projects/` in it, such as `~/.claude`."
    : "Start the agent with `belay`, or record any command with `belay run -- COMMAND`. To look at Claude Code's sessions, use `belay ui --from ~/.claude`.";
  return <Empty title="No sessions yet" text={text} />;
}

function Days({ sessions, namesProject }: { sessions: SessionInfo[]; namesProject: boolean }): VNode[] {
  return [...Map.groupBy(sessions, ({ updatedAt }) => formatDay(updatedAt))].map(([day, ofDay]) => (
    <section key={day}>
      <h2>{day}</h2>
      <div class="sessions card">
        {ofDay.map(({ id, file, title, cwd, updatedAt, isPinned, source }) => (
          <a key={file} href={sessionLink(id)}>
            <span class="title">{titleOf(title)}</span>
            {isPinned && <span class="tag">pinned</span>}
            {source === "run" && <span class="tag">run</span>}
            {namesProject && <small class="project">{nameOf(cwd)}</small>}
            <code class="wide-only">{id.slice(0, 8)}</code>
            <small>{formatClock(updatedAt)}</small>
          </a>
        ))}
      </div>
    </section>
  ));
}
