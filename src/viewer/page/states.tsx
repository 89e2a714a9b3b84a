// What a view shows while it has nothing else to show.
import type { ComponentChildren, VNode } from "preact";
import type { Failure, Loaded } from "./api.js";

const HEADINGS: Record<string, string> = {
  HISTORY_EXPIRED: "This file history has expired",
  NOT_FOUND: "Not found",
  NOTHING_TO_DO: "There is nothing to take back",
  OFFLINE: "The viewer has stopped",
  SESSION_BUSY: "This session is in use",
  SESSION_NOT_FOUND: "There is no such session",
  UNAUTHORIZED: "This page needs its token",
};

/** Text in which `backticks` mark commands. */
export function Sentence({ text }: { text: string }): VNode {
  return <>{text.split("`").map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</>;
}

export function Empty({ title, text, children }: { title: string; text: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>
        <Sentence text={text} />
      </p>
      {children}
    </div>
  );
}

export function Failed({ failure, retry }: { failure: Failure; retry?: () => void }): VNode {
  return (
    <div role="alert">
      <Empty title={HEADINGS[failure.code] ?? "That did not work"} text={failure.message}>
        {retry && (
          <button type="button" onClick={retry}>
            Try again
          </button>
        )}
      </Empty>
    </div>
  );
}

export function Loading(): VNode {
  return (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

export function Await<T>({
  loaded,
  children,
}: {
  loaded: Loaded<T>;
  children: (value: T) => ComponentChildren;
}): ComponentChildren {
  if (loaded.failure) return <Failed failure={loaded.failure} retry={loaded.reload} />;
  return loaded.value === undefined ? <Loading /> : children(loaded.value);
}
