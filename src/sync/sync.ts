import type { Home } from "../home/home.js";
import type { Project } from "../home/project.js";
import type { Connection } from "./connection.js";
import { type InitOptions, type InitResult, initSync } from "./key.js";
import type { PullOptions, PullResult, PushOptions, PushResult, SyncStatus } from "./types.js";

/** Carries one project's sessions to and from the store that the `sync` settings name. The S3 client loads on first use. */
export class Sync {
  constructor(
    private readonly home: Home,
    private readonly project: Project,
  ) {}

  /** Makes the key, or adopts another machine's. */
  init(options?: InitOptions): Promise<InitResult> {
    return initSync(this.project, options);
  }

  /** Sends what the store lacks. It never waits for a session, and can be repeated after any failure. */
  push(options: PushOptions = {}): Promise<PushResult> {
    return this.run(true, async (connection) => (await import("./push.js")).push(connection, options));
  }

  /** Imports what this home lacks. The project's own files are not touched. */
  pull(options: PullOptions = {}): Promise<PullResult> {
    return this.run(false, async (connection) => (await import("./pull.js")).pull(connection, options));
  }

  /** What a push and a pull would do. */
  status(): Promise<SyncStatus> {
    return this.run(false, async (connection) => (await import("./status.js")).status(connection));
  }

  private async run<T>(claim: boolean, work: (connection: Connection) => Promise<T>): Promise<T> {
    return (await import("./connection.js")).Connection.during(this.home, this.project, { claim }, work);
  }
}
