import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

/** A reference to the newest `value`, for callbacks that outlive a render. */
export function useLatest<T>(value: T): { current: T } {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

export function useWindowEvent<Name extends keyof WindowEventMap>(
  name: Name,
  handle: (event: WindowEventMap[Name]) => void,
): void {
  const latest = useLatest(handle);
  useLayoutEffect(() => {
    const listener = (event: WindowEventMap[Name]): void => latest.current(event);
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  }, [name]);
}

/** Single keys, unless the user is typing or a dialog is open. */
export function useShortcuts(actions: Record<string, () => void>): void {
  useWindowEvent("keydown", (event) => {
    const action = actions[event.key];
    const isTyping = (event.target as Element).closest("input, select, dialog");
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** Runs `work` again `ms` after it has ended, while the tab is visible. */
export function usePolling(ms: number, work: () => unknown): void {
  const latest = useLatest(work);
  useEffect(() => {
    let isStopped = false;
    const poll = async (): Promise<void> => {
      if (isStopped) return;
      if (!document.hidden) await latest.current();
      setTimeout(poll, ms);
    };
    setTimeout(poll, ms);
    return () => {
      isStopped = true;
    };
  }, [ms]);
}

/** Moves the focus to the next or previous element that matches. */
export function focusNext(selector: string, step: 1 | -1): void {
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  const at = all.indexOf(document.activeElement as HTMLElement);
  all[at < 0 ? 0 : at + step]?.focus();
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Belay`;
  }, [title]);
}
