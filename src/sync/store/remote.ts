import { randomUUID } from "node:crypto";
import { BelayError } from "../../errors.js";
import type { Bucket } from "./bucket.js";
import type { Vault } from "./vault.js";

const FORMAT = 1;
const MARKER = "belay-sync";

/** A parcel is named `<session>.<number>.<digest>`, so that names sort in an order that they can be applied in. */
const PARCEL = /^[0-9a-f]{32}\.\d{8}\.[0-9a-f]{32}$/;

/** One project's part of the store, in the clear: objects are locked on their way out and checked on their way in. */
export class Remote {
  readonly tag: string;

  constructor(
    readonly bucket: Bucket,
    readonly vault: Vault,
    project: string,
  ) {
    this.tag = vault.tag("project", project);
  }

  /** Proves that the key is this store's, and returns what tells the store from any other; undefined if it is unused. */
  async identify(keyFile: string): Promise<string | undefined> {
    const stored = await this.bucket.get(MARKER);
    if (!stored) return undefined;
    const body = await this.vault.unlock(MARKER, stored);
    if (!body) {
      throw new BelayError(
        "WRONG_KEY",
        `The key in ${keyFile} does not open ${this.bucket.address(MARKER)}: it is the wrong key, or that object was changed. Adopt the first machine's with \`belay sync init --key-file FILE\``,
      );
    }
    const { format, id } = JSON.parse(body.toString()) as { format: number; id: string };
    if (format > FORMAT)
      throw new BelayError("NEWER_FORMAT", `${this.bucket.address()} was written by a newer Belay. Upgrade Belay`);
    return id;
  }

  /** Marks an unused store as this key's, unless another machine has just been quicker. */
  async claim(): Promise<void> {
    const marker = Buffer.from(JSON.stringify({ format: FORMAT, id: randomUUID() }));
    await this.bucket.create(MARKER, await this.vault.lock(MARKER, marker));
  }

  sessionTag(id: string): string {
    return this.vault.tag("session", id);
  }

  /** The parcels of one session or of all, by the session's tag. */
  async parcels(session = ""): Promise<Map<string, string[]>> {
    const folder = this.nameOf("log", "");
    const found = new Map<string, string[]>();
    for (const name of await this.bucket.list(folder + session)) {
      const parcel = name.slice(folder.length);
      const tag = parcel.slice(0, parcel.indexOf("."));
      if (PARCEL.test(parcel) && !found.get(tag)?.push(parcel)) found.set(tag, [parcel]);
    }
    return found;
  }

  /** Names are made from the content, so one that is taken already holds the same. */
  async write(kind: "log" | "data", id: string, body: Buffer): Promise<void> {
    const name = this.nameOf(kind, id);
    // Asking first spares a run that was cut off from sending its large pieces again.
    if (kind === "data" && (await this.bucket.has(name))) return;
    await this.bucket.create(name, await this.vault.lock(name, body));
  }

  async read(kind: "log" | "data", id: string): Promise<Buffer> {
    const name = this.nameOf(kind, id);
    const stored = await this.bucket.get(name);
    const body = stored && (await this.vault.unlock(name, stored));
    if (body) return body;
    throw new BelayError(
      "DAMAGED",
      `The object ${this.bucket.address(name)} ${stored ? "was changed or damaged" : "is missing"}, so nothing that depends on it was taken. \`belay sync push --verify\` on a machine that has the session mends this`,
    );
  }

  private nameOf(kind: string, id: string): string {
    return `${this.tag}/${kind}/${id}`;
  }
}
