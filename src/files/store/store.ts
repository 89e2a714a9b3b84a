import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { withLock } from "../../disk/lock.js";
import { ifExists, listFolder, readIfExists } from "../../disk/read.js";
import { isTemporary, quietly, remove, replaceFile } from "../../disk/write.js";
import { BelayError, explain } from "../../errors.js";
import { isHash, sha256 } from "../entry.js";
import { Batch } from "./batch.js";
import { type BlockCache, Pack } from "./pack.js";
import { PACK_SUFFIX } from "./pack-format.js";

const DAMAGED_SUFFIX = ".damaged";

/** Anything that content can be read from by its hash. */
export interface ContentSource {
  read(hash: string): Buffer;
}

export class MissingContent extends BelayError {
  constructor(
    readonly hash: string,
    message: string,
  ) {
    super("BACKUP_MISSING", message);
  }
}

/** The store's files at one moment. */
export interface Inventory {
  modified: number;
  names: string[];
}

interface Listing {
  loose: Set<string>;
  packs: Map<string, Pack>;
  /** Objects whose stored copy failed its check, and that are therefore stored again when they are next seen. */
  damaged: Set<string>;
}

/** One project's file contents and trees, named by SHA-256, loose or in packs. */
export class ContentStore implements ContentSource {
  private listed: Listing | undefined;
  private readonly blocks: BlockCache = new Map();
  private knownGeneration: string | undefined;

  /** @param lockFile Lies outside `dir`, so that it outlasts the store's removal. */
  constructor(
    readonly dir: string,
    private readonly lockFile: string,
  ) {}

  /**
   * Runs `work` while no cleanup can: content that it adds or relies on stays until its record is written.
   * The generation changes whenever content may have gone, so a cache from another generation vouches for nothing.
   */
  async shared<T>(work: (generation: string) => T | Promise<T>): Promise<T> {
    if (this.knownGeneration === undefined && listFolder(this.dir).some(isTemporary)) {
      // Left by a writer that was killed, unless one is at work right now.
      await this.exclusive(() => this.removeTemporaries(), 0).catch(() => {});
    }
    return withLock(this.lockFile, () => work(this.currentGeneration()), { shared: true });
  }

  /** Runs `work` while no step saves anything. */
  exclusive<T>(work: () => T | Promise<T>, wait?: number): Promise<T> {
    return withLock(
      this.lockFile,
      () => {
        this.listed = undefined;
        return work();
      },
      { wait },
    );
  }

  /** Adds objects under the shared lock. They survive power loss once this resolves. */
  async write<T>(fill: (batch: Batch) => Promise<T>): Promise<T> {
    const batch = new Batch(this);
    try {
      const result = await fill(batch);
      await batch.commit();
      return result;
    } catch (error) {
      batch.abandon();
      throw explain(error, `save a backup in ${this.dir}`);
    }
  }

  has(hash: string): boolean {
    const { loose, packs, damaged } = this.listing;
    if (damaged.has(hash)) return false;
    const size = loose.has(hash) ? statSync(join(this.dir, hash), { throwIfNoEntry: false })?.size : undefined;
    if (size || (size === 0 && hash === sha256(""))) return true;
    for (const pack of packs.values()) if (pack.has(hash)) return true;
    return false;
  }

  /** The object's bytes, checked against its hash. */
  read(hash: string): Buffer {
    let bytes = isHash(hash) ? this.find(hash) : undefined;
    // Another process may have added the object, or merged the pack that held it, and again while this one looks.
    for (let tries = 0; !bytes && isHash(hash) && tries < 3; tries++) {
      this.refresh();
      bytes = this.find(hash);
    }
    if (bytes) return bytes;
    throw new MissingContent(hash, `The backup ${hash} is missing or damaged in ${this.dir}`);
  }

  /** Notes that an object cannot be read, so that the next checkpoint saves it afresh if the workspace still has it. */
  distrust(hash: string): void {
    quietly(() => {
      if (this.has(hash)) replaceFile(join(this.dir, hash + DAMAGED_SUFFIX), "");
      this.startGeneration();
    });
  }

  /** The caller holds the exclusive lock. */
  removeTemporaries(): void {
    for (const name of listFolder(this.dir)) if (isTemporary(name)) remove(join(this.dir, name));
  }

  startGeneration(): string {
    const generation = randomUUID();
    replaceFile(join(this.dir, "generation"), generation);
    this.listed = undefined;
    return generation;
  }

  inventory(): Inventory {
    const { loose, packs } = this.listing;
    return { modified: statSync(this.dir).mtimeMs, names: [...loose, ...packs.keys()] };
  }

  /** Whether a file has gone since the inventory was taken. A merge of packs is one reason, and loses no object. */
  hasLostFiles(inventory: Inventory | undefined): boolean {
    if (inventory?.modified === statSync(this.dir).mtimeMs) return false;
    const { loose, packs } = this.refresh();
    return !inventory?.names.every((name) => loose.has(name) || packs.has(name));
  }

  get packs(): Pack[] {
    return [...this.listing.packs.values()];
  }

  get looseHashes(): string[] {
    return [...this.listing.loose];
  }

  /** Called for objects that were just made durable. */
  remember(loose: string[], pack: Pack | undefined): void {
    const { listing } = this;
    for (const hash of loose) listing.loose.add(hash);
    if (pack) listing.packs.set(basename(pack.path), pack);
    for (const hash of listing.damaged) {
      if (!loose.includes(hash) && !pack?.has(hash)) continue;
      listing.damaged.delete(hash);
      this.blocks.clear();
      quietly(() => remove(join(this.dir, hash + DAMAGED_SUFFIX)));
    }
  }

  refresh(): Listing {
    const listing: Listing = { loose: new Set(), packs: new Map(), damaged: new Set() };
    for (const name of listFolder(this.dir)) {
      if (name.endsWith(PACK_SUFFIX)) {
        const pack = this.listed?.packs.get(name) ?? ifExists(() => Pack.open(join(this.dir, name)));
        if (pack) listing.packs.set(name, pack);
      } else if (name.endsWith(DAMAGED_SUFFIX)) listing.damaged.add(name.slice(0, -DAMAGED_SUFFIX.length));
      else if (isHash(name)) listing.loose.add(name);
    }
    this.listed = listing;
    return listing;
  }

  private get listing(): Listing {
    return this.listed ?? this.refresh();
  }

  private currentGeneration(): string {
    const generation = readIfExists(join(this.dir, "generation"))?.toString() || this.startGeneration();
    if (generation !== this.knownGeneration) this.listed = undefined;
    this.knownGeneration = generation;
    return generation;
  }

  private find(hash: string): Buffer | undefined {
    const intact = (bytes: Buffer | undefined): Buffer | undefined =>
      bytes && sha256(bytes) === hash ? bytes : undefined;
    const { loose, packs } = this.listing;
    let bytes = loose.has(hash) ? intact(readIfExists(join(this.dir, hash))) : undefined;
    for (const pack of packs.values()) bytes ??= intact(ifExists(() => pack.read(hash, this.blocks)));
    return bytes;
  }
}
