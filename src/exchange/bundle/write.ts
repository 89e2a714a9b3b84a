import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";
import { BelayError } from "../../errors.js";
import { MissingContent } from "../../files/store/store.js";
import { plural } from "../../text.js";
import { inChunks } from "../lines.js";
import type { SessionCopy } from "../session-copy.js";
import { FORMAT, type Header, type Label, LIMITS, largestPart, SIGNATURE } from "./format.js";

const compress = promisify(brotliCompress);
const QUICKLY = { chunkSize: 256 * 1024, params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
const NOTHING = Buffer.alloc(0);

/** The bytes of a bundle, a part at a time. */
export async function* bundleBytes(copy: SessionCopy, notify: (message: string) => void): AsyncGenerator<Buffer> {
  const digest = createHash("sha256");
  let previous: Promise<Buffer> | Buffer = Buffer.from(`${SIGNATURE} ${FORMAT}\n`);
  let [count, total] = [0, 0];
  for await (const [label, bytes] of parts(copy, notify)) {
    total += bytes.length;
    if (bytes.length > largestPart(label) || total > LIMITS.total || ++count >= LIMITS.parts)
      throw new BelayError(
        "LIMIT_EXCEEDED",
        "A bundle holds at most 32 GiB in a million parts, and no file over 1 GiB",
      );
    // One part is packed on another thread while the next is read.
    const packing = pack(label, bytes);
    const ready = await previous;
    digest.update(ready);
    yield ready;
    previous = packing;
  }
  const last = await previous;
  yield last;
  yield await pack({ part: "end", digest: digest.update(last).digest("hex") }, NOTHING);
}

async function pack(label: Label, bytes: Buffer): Promise<Buffer> {
  const packed = bytes.length > 0 ? await compress(bytes, QUICKLY) : NOTHING;
  const header: Header = { ...label, size: bytes.length, stored: packed.length };
  return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), packed]);
}

async function* parts(copy: SessionCopy, notify: (message: string) => void): AsyncGenerator<[Label, Buffer]> {
  const { id, root, records, content, subagents = [], files = [] } = copy;
  yield [{ part: "session", id, root }, NOTHING];
  for (const lines of inChunks(records)) yield [{ part: "records" }, lines];
  for (const { agentId, records } of subagents)
    for (const lines of inChunks(records)) yield [{ part: "records", agentId }, lines];
  for (const { read, ...file } of files) yield [{ part: "file", ...file }, await read()];
  let missing = 0;
  for (const hash of content?.hashes ?? []) {
    try {
      if (content) yield [{ part: "content", hash }, await content.read(hash)];
    } catch (error) {
      if (!(error instanceof MissingContent)) throw error;
      missing++;
    }
  }
  if (missing > 0) notify(`The bundle lacks ${plural(missing, "backup")}, missing or damaged in this home`);
}
