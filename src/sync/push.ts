import { dirname } from "node:path";
import { BelayError } from "../errors.js";
import { subagentsBySession } from "../exchange/import/from-home.js";
import type { SubagentFile } from "../exchange/session-copy.js";
import { findProjectFolder } from "../home/project-folder.js";
import { locateSession, type SessionLocation, sessionsIn } from "../transcript/layout.js";
import type { Connection } from "./connection.js";
import { Outgoing } from "./session/outgoing.js";
import { Receipts } from "./session/receipts.js";
import { packParcel } from "./store/parcel.js";
import type { PushOptions, PushResult } from "./types.js";

/** Past this many sessions to ask about, one listing of the project is cheaper than one for each. */
const MOST_SINGLE_LISTINGS = 8;

export interface LocalSession extends SessionLocation {
  tag: string;
  subagents: SubagentFile[];
}

/** The project's sessions, or the one with this id. */
export function localSessions({ home, project, remote }: Connection, id?: string): LocalSession[] {
  const folder = findProjectFolder(home.dir, project.path);
  const chosen = id === undefined ? undefined : locateSession(home.dir, id);
  if (chosen && dirname(chosen.file) !== folder)
    throw new BelayError("INVALID_INPUT", `Session ${chosen.id} belongs to another project; push it from there`);
  if (!folder) return [];
  const subagents = subagentsBySession(home, folder);
  return (chosen ? [chosen] : sessionsIn(folder)).map((session) => ({
    ...session,
    tag: remote.sessionTag(session.id),
    subagents: subagents.get(session.file) ?? [],
  }));
}

export async function push(connection: Connection, { id, verify = false }: PushOptions): Promise<PushResult> {
  const { home, remote } = connection;
  const sessions: PushResult["sessions"] = [];
  let asked = 0;
  let wholeListing: Promise<Map<string, string[]>> | undefined;
  const parcelsOf = async (tag: string): Promise<string[]> => {
    if (++asked > MOST_SINGLE_LISTINGS) wholeListing ??= remote.parcels();
    return (await (wholeListing ?? remote.parcels(tag))).get(tag) ?? [];
  };

  await connection.eachSession(localSessions(connection, id), async (session) => {
    const { tag } = session;
    const stock = connection.stock(tag, { afresh: verify });
    const receipts = new Receipts(home.dir, tag);
    const unsound = stock.isCached ? [] : await connection.takeStock(stock, await parcelsOf(tag));
    // Only what this home has taken can it send again.
    const taken = unsound.length > 0 ? receipts.read() : undefined;
    const replaces = unsound.filter((name) => taken?.has(name));
    const outgoing = await Outgoing.of(home, session, session.subagents, stock);
    if (!outgoing.isEmpty || replaces.length > 0) {
      const manifest = { after: [...stock.heads], replaces, bases: outgoing.bases };
      const { name, body } = await packParcel(remote, tag, manifest, outgoing.bundle());
      // First, since the parcel may arrive though the answer never does.
      receipts.add([name]);
      await remote.write("log", name, body);
      stock.addParcel({ name, ...manifest });
      sessions.push({ id: session.id, records: outgoing.records });
    } else if (stock.isCached && !outgoing.hasRead) return;
    outgoing.markSent();
    stock.save();
  });
  return { sessions, ...remote.bucket.traffic };
}
