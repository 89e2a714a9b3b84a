import { BelayError, codeOf } from "../../errors.js";
import { withBundle } from "../../exchange/bundle/read.js";
import type { SessionCopy } from "../../exchange/session-copy.js";
import { type FetchedParcel, fetchParcel } from "../store/parcel.js";
import type { Remote } from "../store/remote.js";
import { together } from "../together.js";

/** Each open parcel is an open file. */
const MOST_OPEN = 500;

export interface OpenParcel extends FetchedParcel {
  copy: SessionCopy;
}

export interface Fetched {
  /** In the order to apply them. */
  sound: FetchedParcel[];
  /** The names of those that are damaged or missing, or that build on one that is. */
  unsound: string[];
  /** What is wrong with the first of them. */
  damage?: BelayError;
}

/** Downloads parcels into a folder, and all that they build on unless it is `known`. */
export async function fetchParcels(
  remote: Remote,
  names: string[],
  known: (name: string) => boolean,
  folder: string,
): Promise<Fetched> {
  const found = new Map<string, FetchedParcel>();
  const failures = new Map<string, BelayError>();
  // A listing may show a parcel without an earlier one that was written while the listing ran.
  for (let wanted = names; wanted.length > 0; ) {
    await together(wanted, async (name) => {
      try {
        found.set(name, await fetchParcel(remote, name, folder));
      } catch (error) {
        if (codeOf(error) !== "DAMAGED") throw error;
        failures.set(name, error as BelayError);
      }
    });
    const earlier = new Set([...found.values()].flatMap(({ after }) => after));
    wanted = [...earlier].filter((name) => !known(name) && !found.has(name) && !failures.has(name));
  }

  for (const { replaces } of found.values()) for (const name of replaces) failures.delete(name);
  const sound: FetchedParcel[] = [];
  for (const parcel of [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const failure = parcel.after.map((name) => failures.get(name)).find(Boolean);
    if (failure) failures.set(parcel.name, failure);
    else sound.push(parcel);
  }
  return { sound, unsound: [...failures.keys()], damage: [...failures.values()][0] };
}

/** Hands `work` the parcels with their sessions, in order and many at a time. */
export async function openParcels(
  remote: Remote,
  parcels: FetchedParcel[],
  work: (open: OpenParcel[]) => Promise<void>,
): Promise<void> {
  const openAll = async (closed: FetchedParcel[], open: OpenParcel[]): Promise<void> => {
    const parcel = closed[open.length];
    if (!parcel) return work(open);
    // Awaited, so that the stack does not grow with each parcel.
    await undefined;
    return withBundle(parcel.bundle, (copy) => {
      if (!parcel.name.startsWith(remote.sessionTag(copy.id)))
        throw new BelayError("DAMAGED", `The parcel ${parcel.name} holds another session than its name says`);
      return openAll(closed, [...open, { ...parcel, copy }]);
    });
  };
  for (let next = 0; next < parcels.length; next += MOST_OPEN) await openAll(parcels.slice(next, next + MOST_OPEN), []);
}
