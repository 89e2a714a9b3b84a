/** The colours, and the look of all that this folder renders. It is a string so that an export can carry it. */
export const MESSAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#fff, #15171b); --panel: light-dark(#f7f7f5, #1b1e23); --hover: light-dark(#eeeeea, #262a31);
  --line: light-dark(#e2e2dd, #30353d); --text: light-dark(#1e2126, #e3e5e8); --soft: light-dark(#636a73, #9aa2ad);
  --accent: light-dark(#0b6e75, #5cc8cf); --accent-wash: light-dark(#e9f4f4, #182d31);
  --good: light-dark(#1a7338, #6fcf8b); --good-wash: light-dark(#e5f6e9, #16301f);
  --bad: light-dark(#b82a2a, #f58a86); --bad-wash: light-dark(#fdebea, #3a1d1e);
  --warn: light-dark(#8a5a00, #e5b558); --warn-wash: light-dark(#fdf3da, #342a14);
  --violet: light-dark(#7b3fb8, #c9a2f5); --blue: light-dark(#1c5cb8, #86b7f7);
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 14.5px/1.55 system-ui, -apple-system, "Segoe UI", sans-serif; }
a { color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -1px; }
code { font: 12.5px/1.55 var(--mono); }
pre { margin: 0; padding: 9px 12px; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; line-height: 1.3; }
.aside { color: var(--soft); font-size: 13px; }

.message { overflow-wrap: anywhere; }
.message > header { display: flex; flex-wrap: wrap; gap: 0 10px; align-items: baseline; font-size: 12px; color: var(--soft); }
.message > header b { color: var(--text); font-size: 13px; }
.message.assistant > header { padding-top: 14px; }
.message.user { margin-top: 24px; padding: 10px 14px 6px; border-radius: 10px; background: var(--accent-wash); }
.message.user .plain { max-height: 340px; overflow-y: auto; }
.message.user > header b { color: var(--accent); }
.message img { display: block; max-width: 100%; max-height: 420px; margin: 8px 0; border: 1px solid var(--line); border-radius: 6px; }
.record, .result { position: relative; display: flow-root; border-radius: 6px; }
.permalink { position: absolute; top: 5px; right: -20px; width: 20px; text-align: center; color: var(--soft); text-decoration: none; opacity: 0; }
.result > .permalink { right: 12px; }
:is(.record, .result):hover > .permalink, .permalink:focus { opacity: 1; }
@media (hover: none) { .permalink { opacity: .5; } }
.plain { white-space: pre-wrap; margin: 4px 0; }
.prose > *, .prose blockquote > * { margin: 7px 0; }
.prose :is(h1, h2, h3, h4, h5, h6) { font-size: 15px; margin: 14px 0 4px; }
.prose :is(ul, ol) { padding-left: 22px; }
.prose li > p { margin: 2px 0; }
.prose pre { background: var(--panel); border: 1px solid var(--line); border-radius: 8px; }
.prose :not(pre) > code { background: var(--hover); padding: 1px 5px; border-radius: 4px; }
.prose blockquote { border-left: 3px solid var(--line); padding-left: 12px; color: var(--soft); }
.prose table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal; }
.prose :is(th, td) { border: 1px solid var(--line); padding: 4px 12px; }
.prose th { background: var(--panel); }
.prose th:not([align]) { text-align: left; }
.prose hr { border: 0; border-top: 1px solid var(--line); }
.dead-link { text-decoration: underline dotted; }

.fold { margin: 3px 0; border: 1px solid transparent; border-radius: 8px; }
.fold > summary { display: flex; gap: 8px; align-items: center; padding: 4px 10px; border-radius: 7px; font-size: 13px; cursor: pointer; white-space: nowrap; }
.fold > summary::-webkit-details-marker { display: none; }
.fold > summary::before { content: ""; flex: none; width: 6px; height: 6px; margin-right: 2px; border: solid var(--soft); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
.fold[open] > summary { border-radius: 7px 7px 0 0; }
.fold[open] > summary::before { rotate: 45deg; }
.fold > summary:hover { background: var(--hover); }
.fold > summary > b { font-weight: 600; max-width: 60%; overflow: hidden; text-overflow: ellipsis; }
.gist { flex: 1; width: 0; overflow: hidden; text-overflow: ellipsis; color: var(--soft); }
.fold.tool, .fold[open] { border-color: var(--line); }
.fold.tool > summary:not(:hover) { background: var(--panel); }
.fold.tool .gist { font: 12px var(--mono); }
.fold:is(.thinking, .note) > summary > b { color: var(--soft); }
.fold.thinking .gist { font-style: italic; }
.fold > .body > :is(.prose, .plain, .todos), .result > :is(img, .aside) { margin: 8px 12px; max-width: calc(100% - 24px); }
.fold > .body > pre, .result > pre { max-height: 420px; overflow: auto; }
.fields { color: var(--soft); border-bottom: 1px solid var(--line); }
.fields pre { padding-block: 5px; }
.result { border-top: 1px dashed var(--line); border-radius: 0; }
.failed .result { color: var(--bad); }
.badge { padding: 0 8px; border-radius: 9px; font-size: 11.5px; font-weight: 600; white-space: nowrap; color: var(--warn); background: var(--warn-wash); }
.failed .badge { color: var(--bad); background: var(--bad-wash); }

.todos { list-style: none; margin: 0; padding: 0; font-size: 13.5px; }
.todos li { position: relative; padding: 2px 0 2px 22px; }
.todos li::before { content: ""; position: absolute; left: 0; top: 6px; width: 11px; height: 11px; border: 1.5px solid var(--soft); border-radius: 50%; }
.todos [data-status="in_progress"] { font-weight: 600; }
.todos [data-status="in_progress"]::before { border-color: var(--accent); background: linear-gradient(90deg, var(--accent) 50%, transparent 50%); }
.todos [data-status="completed"] { color: var(--soft); text-decoration: line-through; }
.todos [data-status="completed"]::before { border-color: var(--good); background: var(--good); }

.mark { display: flex; gap: 12px; align-items: center; margin: 0; padding: 14px 0 8px; font-size: 12.5px; text-align: center; color: var(--soft); }
.mark::before, .mark::after { content: ""; flex: 1 0 12px; border-top: 1px dashed; opacity: .5; }
.mark.damage { color: var(--bad); }
.mark.interruption { color: var(--warn); }
.mark.rewind { color: var(--accent); }

.diff { container-type: inline-size; tab-size: 4; }
.pair { display: grid; grid-template-columns: 1fr 1fr; }
.pair > * { min-width: 0; }
.pair > :is(.same:first-child, .removed) { border-right: 1px solid var(--line); }
.pair.change { grid-auto-flow: dense; background: var(--panel); }
.diff [data-line] { display: flex; font: 12.5px/1.55 var(--mono); }
.diff [data-line]::before { content: attr(data-line) "  "; flex: none; min-width: 7ch; padding-right: 1ch; text-align: right; white-space: pre; color: var(--soft); }
.diff [data-line=""]::before { min-width: 4ch; }
.diff code { min-width: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
.diff .removed { grid-column: 1; background: var(--bad-wash); }
.diff .added { grid-column: 2; background: var(--good-wash); }
.diff .removed::before { content: attr(data-line) " −"; color: var(--bad); }
.diff .added::before { content: attr(data-line) " +"; color: var(--good); }
.hunk { padding: 2px 12px; font: 11.5px/1.6 var(--mono); color: var(--soft); background: var(--accent-wash); }
@container (width < 600px) {
  .pair { display: block; }
  .diff .pair > .removed { border: 0; }
  .pair > .same:first-child { display: none; }
}

@media print { .fold > .body > pre, .result > pre, .message.user .plain { max-height: none; } }

.hljs-comment, .hljs-quote, .hljs-meta { color: var(--soft); }
.hljs-keyword, .hljs-selector-tag, .hljs-name { color: var(--violet); }
.hljs-string, .hljs-regexp, .hljs-addition { color: var(--good); }
.hljs-number, .hljs-literal, .hljs-variable, .hljs-symbol { color: var(--warn); }
.hljs-title, .hljs-section, .hljs-attr, .hljs-attribute { color: var(--blue); }
.hljs-built_in, .hljs-type { color: var(--accent); }
.hljs-deletion { color: var(--bad); }
`;
