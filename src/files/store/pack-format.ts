// A pack is its objects joined into one stream, cut into blocks that are compressed one by one:
//
//   blocks   each Brotli-compressed, or as it is where that would gain little
//   sizes    per block: stored size (uint32), its top bit set if compressed
//   index    per object, sorted: SHA-256 (32 bytes), offset in the stream (uint48), length (uint32)
//   trailer  block count (uint32), object count (uint32), MAGIC
//
// Numbers are big-endian. The file is named by the SHA-256 of everything after the blocks.

export const BLOCK_SIZE = 64 * 1024;
export const COMPRESSED = 0x8000_0000;
export const HASH_SIZE = 32;
export const INDEX_ROW = HASH_SIZE + 6 + 4;
export const MAGIC = "BELAYPK1";
export const TRAILER_SIZE = 8 + MAGIC.length;
export const PACK_SUFFIX = ".pack";
