import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { HomeInfo } from "../protocol.js";
import { useRequest } from "./api.js";
import { Dialog, Icon } from "./controls.js";
import { useShortcuts } from "./events.js";
import { go, type Route, useRoute } from "./route.js";
import { Search } from "./search.js";
import { SessionView } from "./session/session.js";
import { SessionList } from "./sessions.js";
import { Await } from "./states.js";
import { toggleTheme } from "./theme.js";
import { Usage } from "./usage/usage.js";

const KEYS = [
  ["/", "Search"],
  ["j k", "Next and previous session or message"],
  ["g G", "Start and end of the conversation"],
  ["s u", "Sessions and usage"],
  ["t", "Light or dark"],
  ["?", "This list"],
] as const;

export function App(): VNode {
  const route = useRoute();
  const home = useRequest<HomeInfo>("/home");
  const [showsKeys, setShowsKeys] = useState(false);
  useShortcuts({ "?": () => setShowsKeys(true), s: () => go("#/"), u: () => go("#/usage"), t: toggleTheme });
  const isUsage = route.view === "usage";
  return (
    <div class="app">
      <header class="top">
        <a class="brand" href="#/" aria-label="Belay">
          <Icon name="logo" />
          <span>Belay</span>
        </a>
        <nav class="tabs" aria-label="Views">
          <a href="#/" aria-current={!isUsage && "page"}>
            Sessions
          </a>
          <a href="#/usage" aria-current={isUsage && "page"}>
            Usage
          </a>
        </nav>
        {home.value && <Search sessionId={route.id} />}
        {home.value?.isReadOnly && (
          <span class="badge" title={`${home.value.dir} is only read`}>
            View only
          </span>
        )}
        <button type="button" class="quiet wide-only" aria-label="Keys" title="Keys" onClick={() => setShowsKeys(true)}>
          <Icon name="keys" />
        </button>
        <button type="button" class="quiet" aria-label="Light or dark" title="Light or dark" onClick={toggleTheme}>
          <Icon name="theme" />
        </button>
      </header>
      <Await loaded={home}>{(info) => <View route={route} home={info} />}</Await>
      {showsKeys && (
        <Dialog title="Keys" onClose={() => setShowsKeys(false)}>
          <dl class="keys">
            {KEYS.map(([keys, action]) => (
              <div key={keys}>
                <dt>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dt>
                <dd>{action}</dd>
              </div>
            ))}
          </dl>
          <footer>
            <button type="button" onClick={() => setShowsKeys(false)}>
              Close
            </button>
          </footer>
        </Dialog>
      )}
    </div>
  );
}

function View({ route, home }: { route: Route; home: HomeInfo }): VNode {
  if (route.view === "usage") return <Usage home={home} />;
  if (route.id) return <SessionView key={route.id} route={route} home={home} />;
  return <SessionList project={route.query.project} home={home} />;
}
