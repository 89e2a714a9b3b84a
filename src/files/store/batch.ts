import { join } from "node:path";
import { replaceFile, syncFolder } from "../../disk/write.js";
import { sha256 } from "../entry.js";
import type { Pack } from "./pack.js";
import { PackWriter } from "./pack-writer.js";

/** Each loose file costs a sync of its own; a pack costs one in all. */
const MOST_LOOSE = 8;
const MOST_LOOSE_BYTES = 4 * 1024 * 1024;

/** What a batch needs of the store that it adds to. */
interface Destination {
  dir: string;
  has(hash: string): boolean;
  remember(loose: string[], pack: Pack | undefined): void;
}

/** Objects that become durable together. */
export class Batch {
  private readonly held = new Map<string, Buffer>();
  private heldBytes = 0;
  private pack: PackWriter | undefined;
  private isUsed = false;

  constructor(private readonly store: Destination) {}

  /** Returns the object's hash. `bytes` may be reused once this resolves. */
  async add(bytes: Buffer): Promise<string> {
    const hash = sha256(bytes);
    if (this.needs(hash)) await this.put(hash, bytes);
    return hash;
  }

  /** Whether the object still has to be added. */
  needs(hash: string): boolean {
    this.isUsed = true;
    return !(this.pack ?? this.held).has(hash) && !this.store.has(hash);
  }

  private async put(hash: string, bytes: Buffer): Promise<void> {
    if (!this.pack && this.held.size < MOST_LOOSE && this.heldBytes < MOST_LOOSE_BYTES) {
      this.held.set(hash, Buffer.from(bytes));
      this.heldBytes += bytes.length;
      return;
    }
    this.pack ??= new PackWriter(this.store.dir);
    for (const [heldHash, heldBytes] of this.held) await this.pack.add(heldHash, heldBytes);
    this.held.clear();
    await this.pack.add(hash, bytes);
  }

  async commit(): Promise<void> {
    if (!this.isUsed) return;
    const pack = await this.pack?.finish();
    for (const [hash, bytes] of this.held) replaceFile(join(this.store.dir, hash), bytes, { sync: "file" });
    // Also when every object was there already: its writer may have died before it synced the folder.
    syncFolder(this.store.dir);
    this.store.remember([...this.held.keys()], pack);
  }

  abandon(): void {
    this.pack?.abandon();
  }
}
