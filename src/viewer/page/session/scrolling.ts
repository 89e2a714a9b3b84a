// Keeps the reader's place while rows come and go around it.
import { START } from "../../protocol.js";

const NEAR_END_PX = 40;
const MOST_MATCHES = 200;

export function isAtEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): boolean {
  return scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
}

export function firstVisibleRow(scroller: HTMLElement): HTMLElement | undefined {
  const { top } = scroller.getBoundingClientRect();
  return [...scroller.querySelectorAll<HTMLElement>(".row")].find(
    (row) => row.getBoundingClientRect().bottom > top + 1,
  );
}

/** Notes what is on the screen. The function that it returns puts that back where it was. */
export function holdPlace(scroller: HTMLElement, followsEnd: boolean): () => void {
  if (followsEnd && isAtEnd(scroller)) return () => scroller.scrollTo(0, scroller.scrollHeight);
  const row = firstVisibleRow(scroller);
  // A row's own header comes and goes with its neighbour, so its content is what is held still.
  const topOf = (): number => (row?.querySelector(".record") ?? row)?.getBoundingClientRect().top ?? 0;
  const top = topOf();
  return () => {
    if (row?.isConnected && topOf() !== top) scroller.scrollBy(0, topOf() - top);
  };
}

/** Shows a record: unfolded, marked, and with the words that were searched for highlighted. */
export function arriveAt(scroller: HTMLElement, at: string | undefined, find: string | undefined): void {
  for (const earlier of scroller.querySelectorAll(".target")) earlier.classList.remove("target");
  const uuid = CSS.escape(at ?? "");
  const target = scroller.querySelector(`[data-uuid="${uuid}"]`) ?? scroller.querySelector(`[data-row="${uuid}"]`);
  const matches = target && find ? rangesOf(target, find) : [];
  CSS.highlights?.set("found", new Highlight(...matches));
  if (!document.activeElement?.closest("search, dialog")) scroller.focus({ preventScroll: true });
  if (!target) {
    scroller.scrollTo(0, at === START ? 0 : scroller.scrollHeight);
    return;
  }
  target.classList.add("target");
  const [match] = matches;
  const fold =
    (match?.startContainer.parentElement ?? target).closest("details") ??
    (find ? target.querySelector("details") : null);
  if (fold) fold.open = true;
  const output = match?.startContainer.parentElement?.closest("pre, .plain");
  for (const box of output ? [output, scroller] : [scroller]) {
    const { top } = (match ?? target).getBoundingClientRect();
    box.scrollBy(0, top - box.getBoundingClientRect().top - box.clientHeight / 4);
  }
}

function rangesOf(element: Element, text: string): Range[] {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "gi");
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: match } of (node as Text).data.matchAll(pattern)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + match.length);
      if (ranges.push(range) === MOST_MATCHES) return ranges;
    }
  }
  return ranges;
}
