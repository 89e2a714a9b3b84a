import fs from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { readRange, withFile } from "../../disk/read.js";
import { BLOCK_SIZE, COMPRESSED, HASH_SIZE, INDEX_ROW, MAGIC, TRAILER_SIZE } from "./pack-format.js";

const CACHED_BLOCKS = 128;

/** Neighbouring objects are usually wanted together, so the blocks read last are kept. */
export type BlockCache = Map<string, Buffer>;

/** Reads one pack. It trusts nothing in the file; the caller checks what comes back against its hash. */
export class Pack {
  private readonly blockStarts = [0];

  constructor(
    readonly path: string,
    private readonly sizes: Buffer,
    private readonly index: Buffer,
  ) {
    for (let at = 0; at < sizes.length; at += 4)
      this.blockStarts.push(this.storedBytes + (sizes.readUInt32BE(at) % COMPRESSED));
  }

  /** Undefined if the file is not a whole pack. */
  static open(path: string): Pack | undefined {
    return withFile(path, (fd) => {
      const trailerAt = fs.fstatSync(fd).size - TRAILER_SIZE;
      const trailer = trailerAt >= 0 ? readRange(fd, trailerAt, TRAILER_SIZE) : undefined;
      if (trailer?.toString("latin1", 8) !== MAGIC) return undefined;
      const sizesLength = trailer.readUInt32BE(0) * 4;
      const tablesLength = sizesLength + trailer.readUInt32BE(4) * INDEX_ROW;
      if (tablesLength > trailerAt) return undefined;
      const tables = readRange(fd, trailerAt - tablesLength, tablesLength);
      const pack = new Pack(path, tables.subarray(0, sizesLength), tables.subarray(sizesLength));
      return pack.storedBytes === trailerAt - tablesLength ? pack : undefined;
    });
  }

  get storedBytes(): number {
    return this.blockStarts.at(-1) as number;
  }

  has(hash: string): boolean {
    return this.rowOf(hash) >= 0;
  }

  /** In the order that they are stored, which is the fastest to read. */
  hashes(): string[] {
    const rows = Array.from({ length: this.index.length / INDEX_ROW }, (_, row) => row * INDEX_ROW);
    return rows.sort((a, b) => this.offsetAt(a) - this.offsetAt(b)).map((at) => this.hashAt(at));
  }

  /** Undefined if the pack does not hold the object, or its blocks are damaged. */
  read(hash: string, cache: BlockCache): Buffer | undefined {
    const row = this.rowOf(hash);
    if (row < 0) return undefined;
    const start = this.offsetAt(row);
    const end = start + this.index.readUInt32BE(row + HASH_SIZE + 6);
    const parts: Buffer[] = [];
    for (let block = Math.floor(start / BLOCK_SIZE); block * BLOCK_SIZE < end; block++) {
      const bytes = this.block(block, cache);
      if (!bytes) return undefined;
      parts.push(bytes.subarray(Math.max(start - block * BLOCK_SIZE, 0), end - block * BLOCK_SIZE));
    }
    return Buffer.concat(parts);
  }

  private block(number: number, cache: BlockCache): Buffer | undefined {
    const key = `${number}:${this.path}`;
    const [start, end] = this.blockStarts.slice(number, number + 2);
    if (cache.has(key) || start === undefined || end === undefined) return cache.get(key);
    let bytes = withFile(this.path, (fd) => readRange(fd, start, end - start));
    if (this.sizes.readUInt32BE(number * 4) >= COMPRESSED) {
      try {
        bytes = brotliDecompressSync(bytes, { chunkSize: BLOCK_SIZE + 1, maxOutputLength: BLOCK_SIZE });
      } catch {
        return undefined;
      }
    }
    if (cache.size >= CACHED_BLOCKS) cache.delete(cache.keys().next().value as string);
    cache.set(key, bytes);
    return bytes;
  }

  private rowOf(hash: string): number {
    const prefix = Number.parseInt(hash.slice(0, 8), 16);
    let low = 0;
    for (let high = this.index.length / INDEX_ROW; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.index.readUInt32BE(middle * INDEX_ROW) < prefix) low = middle + 1;
      else high = middle;
    }
    for (let at = low * INDEX_ROW; at < this.index.length && this.index.readUInt32BE(at) === prefix; at += INDEX_ROW) {
      if (this.hashAt(at) === hash) return at;
    }
    return -1;
  }

  private hashAt(at: number): string {
    return this.index.toString("hex", at, at + HASH_SIZE);
  }

  private offsetAt(at: number): number {
    return this.index.readUIntBE(at + HASH_SIZE, 6);
  }
}
