import { basename, join } from "node:path";
import { withLock } from "../disk/lock.js";
import { listFolder } from "../disk/read.js";
import { isTemporary, remove, temporaryPath } from "../disk/write.js";
import { BelayError, explain } from "../errors.js";
import type { Home } from "../home/home.js";
import type { Project } from "../home/project.js";
import { claimProjectFolder, findProjectFolder } from "../home/project-folder.js";
import { requireWritable } from "../scope.js";
import { keyFileOf, readKey, syncSettings } from "./key.js";
import { projectName, requireOwnName } from "./project-name.js";
import { type Fetched, fetchParcels, openParcels } from "./session/fetch.js";
import { Stock } from "./session/stock.js";
import { Bucket } from "./store/bucket.js";
import { Remote } from "./store/remote.js";
import { Vault } from "./store/vault.js";
import { together } from "./together.js";
import { type Problem, SyncError } from "./types.js";

const DOWNLOADS = "sync-downloads";
const LONGEST_WAIT_MS = 30 * 60_000;

/** One run's connection between a project and the store. Runs on one project take turns. */
export class Connection {
  private constructor(
    readonly home: Home,
    readonly project: Project,
    readonly remote: Remote,
    readonly names: { url: string; project: string; keyFile: string },
    /** Undefined while nothing was ever pushed to it. */
    private readonly storeId: string | undefined,
  ) {}

  static async during<T>(
    home: Home,
    project: Project,
    { claim }: { claim: boolean },
    work: (connection: Connection) => Promise<T>,
  ): Promise<T> {
    requireWritable(home.scope);
    const settings = await syncSettings(project);
    if (!settings.url)
      throw new BelayError("INVALID_SETTINGS", "Sync has no bucket: `belay config set sync.url s3://BUCKET/PREFIX`");
    const keyFile = keyFileOf(home.scope, settings);
    const identity = await readKey(keyFile);
    if (!identity)
      throw new BelayError("NOT_FOUND", `There is no key at ${keyFile}: \`belay sync init\` makes or adopts one`);
    const name = projectName(project.path, settings);
    await requireOwnName(home, project, name);
    const bucket = await Bucket.open(home.scope, settings);
    try {
      const remote = new Remote(bucket, await Vault.of(identity), name);
      let storeId = await remote.identify(keyFile);
      if (!storeId && claim) {
        await remote.claim();
        storeId = await remote.identify(keyFile);
      }
      const connection = new Connection(
        home,
        project,
        remote,
        { url: bucket.address(), project: name, keyFile },
        storeId,
      );
      const lock = join(home.dir, "locks", `sync-${remote.tag}`);
      return await withLock(lock, () => connection.tidily(work), { wait: LONGEST_WAIT_MS });
    } catch (error) {
      throw explain(error);
    } finally {
      bucket.close();
    }
  }

  stock(session: string, options?: { afresh: boolean }): Stock {
    const store = this.remote.vault.tag("store", `${this.storeId} ${this.remote.tag}`);
    return new Stock(join(this.home.dir, "cache", "sync", store), session, options);
  }

  /** A session's stock, started afresh if the store has lost a parcel that it counts on. */
  checkedStock(session: string, listed: string[]): Stock {
    const stock = this.stock(session);
    const there = new Set(listed);
    return [...stock.parcels].every((name) => there.has(name)) ? stock : this.stock(session, { afresh: true });
  }

  /** Downloads parcels for as long as `work` runs. They lie in the project's folder, and so go when that does. */
  async fetching<T>(names: string[], known: (name: string) => boolean, work: (got: Fetched) => Promise<T>): Promise<T> {
    if (names.length === 0) return work({ sound: [], unsound: [] });
    const folder = temporaryPath(join(await claimProjectFolder(this.home.dir, this.project.path), DOWNLOADS));
    try {
      return await work(await fetchParcels(this.remote, names, known, folder));
    } finally {
      remove(folder);
    }
  }

  /** Reads the parcels that the stock does not know. Returns those that cannot be used. */
  takeStock(stock: Stock, listed: string[]): Promise<string[]> {
    const isKnown = (name: string): boolean => stock.parcels.has(name);
    const unknown = listed.filter((name) => !isKnown(name));
    return this.fetching(unknown, isKnown, async ({ sound, unsound }) => {
      await openParcels(this.remote, sound, async (open) => {
        for (const parcel of open) await stock.learn(parcel, parcel.copy);
      });
      return unsound;
    });
  }

  /** A fault in one session does not hold up the others. One of the store or of the disk ends the run. */
  async eachSession<T extends { id?: string }>(sessions: T[], work: (session: T) => Promise<void>): Promise<void> {
    const problems: Problem[] = [];
    await together(sessions, (session) =>
      work(session).catch((thrown) => {
        const error = explain(thrown);
        if (!(error instanceof BelayError) || error.code === "REMOTE_ERROR" || error.code === "DISK_FULL") throw error;
        problems.push({ id: session.id ?? null, code: error.code, message: error.message });
      }),
    );
    const [first, ...more] = problems;
    if (first) throw new SyncError([first, ...more]);
  }

  /** Removes what a run that was killed had downloaded. */
  private tidily<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const folder = findProjectFolder(this.home.dir, this.project.path);
    for (const path of folder ? listFolder(folder).map((name) => join(folder, name)) : [])
      if (isTemporary(basename(path)) && basename(path).startsWith(`.${DOWNLOADS}.`)) remove(path);
    return work(this);
  }
}
