import { createHmac, hkdfSync, timingSafeEqual } from "node:crypto";
import { Decrypter, Encrypter, identityToRecipient } from "age-encryption";

const SEAL_BYTES = 32;

/** All that is done with the key. */
export class Vault {
  private readonly encrypter = new Encrypter();
  private readonly decrypter = new Decrypter();
  private readonly namingKey: Buffer;
  private readonly sealingKey: Buffer;

  private constructor(identity: string, recipient: string) {
    this.encrypter.addRecipient(recipient);
    this.decrypter.addIdentity(identity);
    const derive = (use: string): Buffer => Buffer.from(hkdfSync("sha256", identity, "belay-sync", use, 32));
    this.namingKey = derive("names");
    this.sealingKey = derive("seals");
  }

  static async of(identity: string): Promise<Vault> {
    return new Vault(identity, await identityToRecipient(identity));
  }

  /** A name for something, which tells nothing about it without the key. */
  tag(kind: string, value: string | Buffer): string {
    return createHmac("sha256", this.namingKey).update(`${kind}\0`).update(value).digest("hex").slice(0, 32);
  }

  /** Anyone who knows the public key can write an age file, so a seal inside proves the writer and the name. */
  lock(name: string, body: Buffer): Promise<Uint8Array> {
    return this.encrypter.encrypt(Buffer.concat([this.seal(name, body), body]));
  }

  /** Undefined unless a holder of this key wrote exactly these bytes for this name. */
  async unlock(name: string, stored: Uint8Array): Promise<Buffer | undefined> {
    const plain = await this.decrypter.decrypt(stored).catch(() => undefined);
    if (!plain || plain.length < SEAL_BYTES) return undefined;
    const body = Buffer.from(plain.buffer, plain.byteOffset + SEAL_BYTES, plain.length - SEAL_BYTES);
    return timingSafeEqual(plain.subarray(0, SEAL_BYTES), this.seal(name, body)) ? body : undefined;
  }

  private seal(name: string, body: Buffer): Buffer {
    return createHmac("sha256", this.sealingKey).update(`${name}\0`).update(body).digest();
  }
}
