// Named imports in a module of their own, so that the bundle holds these two codecs and none of the large tables.
export { utf16be, utf16le } from "iconv-lite/codecs";
