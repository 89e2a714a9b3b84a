import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";
import { sys } from "../../disk/sys.js";
import { ensureFolder, PRIVATE_FILE, quietly, temporaryPath, writeAll } from "../../disk/write.js";
import { sha256 } from "../entry.js";
import { Pack } from "./pack.js";
import { BLOCK_SIZE, COMPRESSED, HASH_SIZE, INDEX_ROW, MAGIC, PACK_SUFFIX, TRAILER_SIZE } from "./pack-format.js";

const BLOCKS_IN_FLIGHT = 16;
/** An ordinary step's pack is no larger, and the step waits for it. Merging compresses most of it later. */
const PLAIN_BLOCKS = 4;
const FAST_BROTLI = { chunkSize: BLOCK_SIZE + 1024, params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
const compress = promisify(brotliCompress);

/** Writes one pack. Blocks are compressed on the thread pool while the caller reads the next files. */
export class PackWriter {
  private readonly temporary: string;
  private fd: number | undefined;
  private readonly objects = new Map<string, { offset: number; length: number }>();
  private readonly sizes: number[] = [];
  private readonly inFlight: { plain: Buffer; packed: Promise<Buffer> }[] = [];
  private block = Buffer.allocUnsafe(BLOCK_SIZE);
  private streamLength = 0;

  constructor(private readonly folder: string) {
    ensureFolder(folder);
    this.temporary = temporaryPath(join(folder, "pack"));
    this.fd = sys.open(this.temporary, "wx", PRIVATE_FILE);
  }

  has(hash: string): boolean {
    return this.objects.has(hash);
  }

  async add(hash: string, bytes: Buffer): Promise<void> {
    this.objects.set(hash, { offset: this.streamLength, length: bytes.length });
    for (let done = 0; done < bytes.length; ) {
      const copied = bytes.copy(this.block, this.streamLength % BLOCK_SIZE, done);
      done += copied;
      this.streamLength += copied;
      if (this.streamLength % BLOCK_SIZE > 0) continue;
      this.send(this.block);
      this.block = Buffer.allocUnsafe(BLOCK_SIZE);
      if (this.inFlight.length > BLOCKS_IN_FLIGHT) await this.writeOldest();
    }
  }

  /** Syncs the pack and gives it its name. The caller syncs the folder. */
  async finish(): Promise<Pack> {
    const tail = this.block.subarray(0, this.streamLength % BLOCK_SIZE);
    if (tail.length > 0) this.send(tail);
    while (this.inFlight.length > 0) await this.writeOldest();

    const tables = this.tables();
    const path = join(this.folder, sha256(tables) + PACK_SUFFIX);
    writeAll(this.fd as number, tables);
    sys.syncData(this.fd as number);
    this.close();
    sys.rename(this.temporary, path);
    const indexAt = this.sizes.length * 4;
    return new Pack(path, tables.subarray(0, indexAt), tables.subarray(indexAt, -TRAILER_SIZE));
  }

  abandon(): void {
    quietly(() => this.close());
    quietly(() => sys.unlink(this.temporary));
  }

  private close(): void {
    const { fd } = this;
    this.fd = undefined;
    if (fd !== undefined) sys.close(fd);
  }

  private send(plain: Buffer): void {
    if (this.sizes.length < PLAIN_BLOCKS) this.writeBlock(plain, 0);
    else this.inFlight.push({ plain, packed: compress(plain, FAST_BROTLI) });
  }

  private async writeOldest(): Promise<void> {
    const { plain, packed } = this.inFlight.shift() as (typeof this.inFlight)[number];
    const smaller = await packed;
    if (smaller.length < plain.length * 0.97) this.writeBlock(smaller, COMPRESSED);
    else this.writeBlock(plain, 0);
  }

  private writeBlock(bytes: Buffer, flag: number): void {
    writeAll(this.fd as number, bytes);
    this.sizes.push(bytes.length + flag);
  }

  private tables(): Buffer {
    const tables = Buffer.allocUnsafe(this.sizes.length * 4 + this.objects.size * INDEX_ROW + TRAILER_SIZE);
    let at = 0;
    for (const size of this.sizes) at = tables.writeUInt32BE(size, at);
    for (const hash of [...this.objects.keys()].sort()) {
      const { offset, length } = this.objects.get(hash) as { offset: number; length: number };
      tables.write(hash, at, "hex");
      at = tables.writeUInt32BE(length, tables.writeUIntBE(offset, at + HASH_SIZE, 6));
    }
    tables.write(MAGIC, tables.writeUInt32BE(this.objects.size, tables.writeUInt32BE(this.sizes.length, at)), "latin1");
    return tables;
  }
}
