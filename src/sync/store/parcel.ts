// A parcel is one push of one session: a line of JSON, and then a bundle of what is new. A large bundle's start goes
// ahead in pieces. The parcel is written last, so a push is there whole or not at all.
import { join } from "node:path";
import { AppendLog } from "../../disk/append-log.js";
import type { Remote } from "./remote.js";

const PIECE = 8 * 1024 * 1024;

export interface Manifest {
  /** The newest parcels that the sender knew of, which this one builds on. */
  after: string[];
  /** Damaged parcels whose content this one holds again. */
  replaces: string[];
  /** For each todo list and plan in it, the version that it was made from. */
  bases: Record<string, string>;
}

export interface Parcel extends Manifest {
  name: string;
}

export interface FetchedParcel extends Parcel {
  /** The path of its bundle, on this machine. */
  bundle: string;
}

/** Sends the pieces, and returns the rest for the caller to write under `name`. */
export async function packParcel(
  remote: Remote,
  session: string,
  manifest: Manifest,
  bundle: AsyncIterable<Buffer>,
): Promise<{ name: string; body: Buffer }> {
  const pieces: string[] = [];
  let sending: Promise<void> | undefined;
  let rest: Buffer[] = [];
  let size = 0;
  for await (const bytes of bundle) {
    rest.push(bytes);
    size += bytes.length;
    if (size < PIECE) continue;
    let whole = Buffer.concat(rest);
    for (; whole.length >= PIECE; whole = whole.subarray(PIECE)) {
      const piece = whole.subarray(0, PIECE);
      // A repair must not take the name of the piece that it replaces.
      const id = `${session}.${remote.vault.tag(`piece ${session} ${manifest.replaces}`, piece)}`;
      pieces.push(id);
      await sending;
      sending = remote.write("data", id, piece);
      // Its failure is thrown where it is awaited.
      sending.catch(() => {});
    }
    [rest, size] = [[whole], whole.length];
  }
  await sending;
  const body = Buffer.concat([Buffer.from(`${JSON.stringify({ ...manifest, pieces })}\n`), ...rest]);
  const last = Math.max(0, ...manifest.after.map((name) => Number(name.split(".")[1])));
  return { name: `${session}.${String(last + 1).padStart(8, "0")}.${remote.vault.tag("parcel", body)}`, body };
}

export async function fetchParcel(remote: Remote, name: string, folder: string): Promise<FetchedParcel> {
  const body = await remote.read("log", name);
  const start = body.indexOf("\n") + 1;
  const { pieces, ...manifest } = JSON.parse(body.toString("utf8", 0, start)) as Manifest & { pieces: string[] };
  const file = AppendLog.open(join(folder, name));
  try {
    for (const id of pieces) file.append(await remote.read("data", id));
    file.append(body.subarray(start));
  } finally {
    file.close();
  }
  return { ...manifest, name, bundle: file.path };
}
