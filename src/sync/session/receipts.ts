import { join } from "node:path";
import { AppendLog } from "../../disk/append-log.js";
import { readIfExists } from "../../disk/read.js";
import { replaceFile } from "../../disk/write.js";

/**
 * The parcels of one session that this home has sent or taken. They outlast the session and the caches: receipts
 * without a session say that it was removed here.
 */
export class Receipts {
  private readonly file: string;

  constructor(home: string, session: string) {
    this.file = join(home, "sync", "receipts", session);
  }

  read(): Set<string> {
    return new Set(readIfExists(this.file)?.toString().split("\n").filter(Boolean));
  }

  add(parcels: string[]): void {
    AppendLog.with(this.file, (log) => {
      log.append(parcels.map((name) => `${name}\n`).join(""));
      log.sync();
    });
  }

  /** Makes every parcel count as new. The session stays marked as one that this home has had. */
  clear(): void {
    replaceFile(this.file, "-\n");
  }
}
