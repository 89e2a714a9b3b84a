import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { formatTime } from "./format.js";

const ICONS = {
  logo: "M7 11V8a5.5 5.5 0 0 1 11 0v9a4.5 4.5 0 0 1-9 0l2-5",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 0 0-14 0m12 5 5 5",
  theme: "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0m9-9v18m0-13h7m-7 4h9m-9 4h7",
  keys: "M3 6h18v12H3zm4 4h.1m4.9 0h.1m4.9 0h.1M8 14h8",
  rewind: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3",
  redo: "m15 14 5-5-5-5m5 5H10a6 6 0 0 0 0 12h3",
  outline: "M4 6h16M4 12h16M4 18h10",
  down: "M12 5v14m-6-6 6 6 6-6",
};

export function Icon({ name }: { name: keyof typeof ICONS }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

/** Markup from the server's renderer. What the user has unfolded stays so when it changes. */
export function Rendered({ html }: { html: string }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const wasOpen = [...element.querySelectorAll("details")].map(({ open }) => open);
    element.innerHTML = html;
    for (const [index, fold] of [...element.querySelectorAll("details")].entries())
      fold.open = wasOpen[index] ?? fold.open;
    for (const time of element.querySelectorAll("time")) time.textContent = formatTime(time.dateTime);
  }, [html]);
  return <div ref={box} />;
}

interface ChoiceProps<Value> {
  label: string;
  options: [value: Value, name: string][];
  value: Value;
  onChange(value: Value): void;
}

export function Choice<Value>({ label, options, value, onChange }: ChoiceProps<Value>): VNode {
  const group = useId();
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, name]) => (
        <label key={name}>
          <input type="radio" name={group} checked={option === value} onChange={() => onChange(option)} />
          {name}
        </label>
      ))}
    </fieldset>
  );
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => queueMicrotask(() => opener?.focus({ preventScroll: true }));
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}
