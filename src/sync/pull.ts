import { isLocked } from "../disk/lock.js";
import { BelayError, codeOf } from "../errors.js";
import { locateSession, projectFolders, type SessionLocation, sessionsIn } from "../transcript/layout.js";
import type { Connection } from "./connection.js";
import { type OpenParcel, openParcels } from "./session/fetch.js";
import { Incoming } from "./session/incoming.js";
import { Receipts } from "./session/receipts.js";
import type { Stock } from "./session/stock.js";
import type { PulledSession, PullOptions, PullResult } from "./types.js";

export interface RemoteSession extends Partial<SessionLocation> {
  tag: string;
  parcels: string[];
  /** The parcels that this home has not taken. */
  fresh: string[];
  /** This home had it, and has it no more. */
  isRemoved: boolean;
}

/** The store's sessions of this project. Those that this home has, in any of its projects, come with their place. */
export async function remoteSessions({ home, remote }: Connection, id?: string): Promise<RemoteSession[]> {
  const here = projectFolders(home.dir).flatMap(sessionsIn);
  const byTag = new Map(here.map((session) => [remote.sessionTag(session.id), session]));
  let listing = await remote.parcels(id === undefined ? "" : remote.sessionTag(id));
  if (id !== undefined && listing.size === 0) {
    if (!here.some((session) => session.id.startsWith(id)))
      throw new BelayError("SESSION_NOT_FOUND", `The store has no session "${id}" of this project; give its whole id`);
    listing = await remote.parcels(remote.sessionTag(locateSession(home.dir, id).id));
  }
  return [...listing].map(([tag, parcels]) => {
    const taken = new Receipts(home.dir, tag).read();
    const fresh = parcels.filter((name) => !taken.has(name));
    return { ...byTag.get(tag), tag, parcels, fresh, isRemoved: taken.size > 0 && !byTag.has(tag) };
  });
}

export async function pull(connection: Connection, { id, restore = false }: PullOptions): Promise<PullResult> {
  const result: Pick<PullResult, "sessions" | "waiting" | "removed"> = { sessions: [], waiting: [], removed: 0 };
  await connection.eachSession(await remoteSessions(connection, id), async (session) => {
    if (session.isRemoved && !restore) return void result.removed++;
    if (session.fresh.length === 0 && !restore) return;
    try {
      if (session.file && isLocked(session.file)) return void result.waiting.push(session.id as string);
      const pulled = await pullSession(connection, session, restore);
      if (pulled && pulled.status !== "unchanged") result.sessions.push(pulled);
    } catch (error) {
      if (codeOf(error) !== "SESSION_BUSY" || !session.id) throw error;
      result.waiting.push(session.id);
    }
  });
  return { ...result, ...connection.remote.bucket.traffic };
}

async function pullSession(
  connection: Connection,
  { tag, parcels, fresh }: RemoteSession,
  restore: boolean,
): Promise<PulledSession | undefined> {
  const receipts = new Receipts(connection.home.dir, tag);
  if (restore) receipts.clear();
  const taken = receipts.read();
  const stock = connection.checkedStock(tag, parcels);
  const earlier = parcels.filter((name) => taken.has(name));
  // With parcels that cannot be read, the stock stays unsaved, so that the next push looks and mends.
  const isWhole = (await connection.takeStock(stock, stock.isCached ? [] : earlier)).length === 0;
  const save = (): void => void (isWhole && stock.save());

  let total: PulledSession | undefined;
  await connection.fetching(restore ? parcels : fresh, taken.has.bind(taken), async ({ sound, damage }) => {
    await openParcels(connection.remote, sound, async (open) => {
      for (const parcel of open) await stock.learn(parcel, parcel.copy);
      // Before the import, so that nothing that it brings is ever sent back.
      save();
      const pulled = await importParcels(connection, open, stock, { earlier, restore });
      receipts.add(open.flatMap(({ name, replaces }) => [name, ...replaces]));
      save();
      total = total ? joined(total, pulled) : pulled;
    });
    if (damage) throw damage;
  });
  return total;
}

async function importParcels(
  connection: Connection,
  open: OpenParcel[],
  stock: Stock,
  { earlier, restore }: { earlier: string[]; restore: boolean },
): Promise<PulledSession> {
  const { home, project, remote } = connection;
  const incoming = new Incoming(home, project, open, stock, restore);
  if (incoming.lacksContent) {
    const others = new Set([...earlier, ...stock.parcels]);
    for (const { name } of open) others.delete(name);
    await connection.fetching(
      [...others],
      () => true,
      ({ sound }) => openParcels(remote, sound, (more) => incoming.borrowContent(more)),
    );
  }
  return incoming.import();
}

function joined(first: PulledSession, next: PulledSession): PulledSession {
  const status = first.status === "unchanged" ? next.status : first.status;
  return { ...first, status, records: first.records + next.records, diverged: first.diverged || next.diverged };
}
