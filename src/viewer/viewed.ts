import { existsSync, statSync } from "node:fs";
import { BelayError } from "../errors.js";
import type { Home, Review } from "../index.js";
import { locateSession, type SessionLocation, subagentsOf } from "../transcript/layout.js";
import { TranscriptTail } from "../transcript/tail.js";

const MOST_KEPT = 6;

/** What has been read of one session, kept so that the next page or the next look costs only what is new. */
export class ViewedSession implements SessionLocation {
  readonly id: string;
  readonly file: string;
  private readonly tails = new Map<string | undefined, TranscriptTail>();
  private reviewed: { stamp: string; review: Review } | undefined;

  constructor(
    private readonly home: Home,
    { id, file }: SessionLocation,
  ) {
    this.id = id;
    this.file = file;
  }

  /** The session's own transcript, or a subagent's. */
  tail(agent: string | undefined): TranscriptTail {
    const tail = this.tails.get(agent) ?? new TranscriptTail(this.fileOf(agent), agent !== undefined);
    this.tails.set(agent, tail);
    return tail;
  }

  /** A review follows a growing transcript by itself, but reads another program's backups only once. */
  async review(): Promise<Review> {
    const { ino, size } = statSync(this.file);
    const stamp = `${ino} ${this.home.scope.readOnly && size}`;
    if (this.reviewed?.stamp !== stamp) this.reviewed = { stamp, review: await this.home.review(this.id) };
    return this.reviewed.review;
  }

  private fileOf(agent: string | undefined): string {
    const file = agent === undefined ? this.file : subagentsOf(this).find(({ agentId }) => agentId === agent)?.file;
    if (!file) throw new BelayError("NOT_FOUND", `Session ${this.id} has no subagent "${agent}"`);
    return file;
  }
}

/** The few sessions that were looked at last. */
export class ViewedSessions {
  private readonly kept = new Map<string, ViewedSession>();

  constructor(private readonly home: Home) {}

  get(id: string): ViewedSession {
    const known = this.kept.get(id);
    this.kept.delete(id);
    const session =
      known && existsSync(known.file) ? known : new ViewedSession(this.home, locateSession(this.home.dir, id));
    this.kept.set(id, session);
    for (const oldest of [...this.kept.keys()].slice(0, -MOST_KEPT)) this.kept.delete(oldest);
    return session;
  }
}
