import { type PageQuery, type Row, START, type TimelinePage, withQuery } from "../../protocol.js";
import { type Failure, request, sessionPath } from "../api.js";

const PAGE = 25;
/** The page never holds more rows than this, however far the user scrolls. */
const MOST_ROWS = 125;
/** The last rows may still gain records, so they are read again when the transcript grows. */
const OPEN_ROWS = 2;

export interface Place {
  agent?: string;
  leaf?: string;
  at?: string;
}

export interface FeedState extends TimelinePage {
  /** A new object each time the rows are replaced rather than extended: where to scroll to. */
  arrival: { at: string | undefined };
}

/** A window of rows on one branch, which slides as the user scrolls and as the session goes on. */
export class Feed {
  state: FeedState | undefined;
  failure: Failure | undefined;
  private last: Promise<void> = Promise.resolve();

  constructor(
    private readonly id: string,
    private readonly agent: string | undefined,
    private readonly onChange: () => void,
  ) {}

  open(place: Place): Promise<void> {
    return this.inTurn(() => this.load(place));
  }

  earlier(): Promise<void> {
    return this.extend(async (state) => {
      if (!state.hasEarlier) return state;
      const page = await this.adjoining(state, { at: state.rows[0]?.id, before: PAGE, after: 0 });
      if (!page) return undefined;
      const rows = [...page.rows, ...state.rows];
      return {
        ...state,
        rows: rows.slice(0, MOST_ROWS),
        hasEarlier: page.hasEarlier,
        hasLater: state.hasLater || rows.length > MOST_ROWS,
      };
    });
  }

  later(): Promise<void> {
    return this.extend(async (state) => (state.hasLater ? this.withLater(state, PAGE, true) : state));
  }

  /** Takes in what was appended. Unless the user `isAtEnd`, it drops no row that they may be reading. */
  poll(isAtEnd: () => boolean): Promise<void> {
    return this.extend(async (state) => {
      const stamp = await request<string>(withQuery(sessionPath(this.id, "stamp"), { agent: this.agent }));
      if (stamp === state.stamp) return state;
      if (state.hasLater) {
        const page = await this.adjoining(state, { at: state.rows.at(-1)?.id, before: 0, after: 0 });
        return page && { ...state, size: page.size, stamp: page.stamp };
      }
      const next = await this.withLater(state, MOST_ROWS, isAtEnd());
      return next?.hasLater && isAtEnd() ? undefined : next;
    });
  }

  /** Shows a row's texts uncut. */
  expand(id: string): Promise<void> {
    return this.extend(async (state) => {
      const [whole] = (await this.page({ leaf: state.leaf, at: id, before: 0, after: 1, whole: true })).rows;
      return { ...state, rows: state.rows.map((row) => (row.id === whole?.id ? whole : row)) };
    });
  }

  private async load({ leaf, at }: Place): Promise<void> {
    const whole = at !== undefined && at !== START;
    const page = await this.page({ leaf, at, before: whole ? PAGE >> 1 : PAGE, after: at ? PAGE : 0, whole });
    this.state = { ...page, arrival: { at: page.isMissing ? undefined : at } };
  }

  private async withLater(state: FeedState, count: number, maySlide: boolean): Promise<FeedState | undefined> {
    const kept = state.rows.slice(0, -OPEN_ROWS);
    const page = await this.adjoining(state, {
      at: state.rows[kept.length]?.id ?? START,
      before: 0,
      after: count + OPEN_ROWS,
    });
    if (!page) return undefined;
    const asExpanded = (row: Row): Row =>
      state.rows.find(({ id, records, isWhole }) => isWhole && id === row.id && records === row.records) ?? row;
    const all = [...kept, ...page.rows.map(asExpanded)];
    const isOver = all.length > MOST_ROWS;
    return {
      ...state,
      rows: maySlide ? all.slice(-MOST_ROWS) : all.slice(0, MOST_ROWS),
      hasEarlier: state.hasEarlier || (isOver && maySlide),
      hasLater: page.hasLater || (isOver && !maySlide),
      size: page.size,
      stamp: page.stamp,
    };
  }

  /** Undefined if the rows that are shown are no longer on this branch, as after a rewind. */
  private async adjoining({ leaf }: FeedState, query: PageQuery): Promise<TimelinePage | undefined> {
    const page = await this.page({ ...query, leaf });
    return page.isMissing || page.leaf !== leaf ? undefined : page;
  }

  /** Where `next` gives nothing, the end of the branch is shown. */
  private extend(next: (state: FeedState) => Promise<FeedState | undefined>): Promise<void> {
    return this.inTurn(async () => {
      if (!this.state) throw this.failure;
      const state = await next(this.state);
      if (state) this.state = state;
      else await this.load({ leaf: this.state.leaf });
    });
  }

  private page(query: PageQuery): Promise<TimelinePage> {
    return request(withQuery(sessionPath(this.id, "timeline"), { ...query, agent: this.agent }));
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.last = this.last.then(async () => {
      const { state, failure } = this;
      this.failure = await work().then(
        () => undefined,
        (error: Failure) => error,
      );
      if (state !== this.state || failure?.code !== this.failure?.code) this.onChange();
    });
    return this.last;
  }
}
