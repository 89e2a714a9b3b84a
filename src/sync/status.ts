import type { Connection } from "./connection.js";
import { remoteSessions } from "./pull.js";
import { localSessions } from "./push.js";
import { Outgoing } from "./session/outgoing.js";
import type { SyncStatus } from "./types.js";

export async function status(connection: Connection): Promise<SyncStatus> {
  const { home, remote, names } = connection;
  const there = await remoteSessions(connection);
  const listed = new Map(there.map(({ tag, parcels }) => [tag, parcels]));
  const here = localSessions(connection);
  const ahead: string[] = [];
  await connection.eachSession(here, async (session) => {
    const parcels = listed.get(session.tag) ?? [];
    const stock = connection.checkedStock(session.tag, parcels);
    if (!stock.isCached && (await connection.takeStock(stock, parcels)).length === 0 && parcels.length > 0)
      stock.save();
    if (!(await Outgoing.of(home, session, session.subagents, stock)).isEmpty) ahead.push(session.id);
  });
  const behind = there.flatMap(({ id, fresh }) => (id && fresh.length > 0 ? [id] : []));
  const differing = new Set([...ahead, ...behind]);
  return {
    ...names,
    ahead: ahead.sort(),
    behind: behind.sort(),
    remoteOnly: there.filter(({ id, isRemoved }) => !id && !isRemoved).length,
    removed: there.filter(({ isRemoved }) => isRemoved).length,
    upToDate: here.filter(({ id }) => !differing.has(id)).length,
    ...remote.bucket.traffic,
  };
}
