export { type Entry, type EntryOptions, type Part, type ReadableSession, readEntries } from "./export/entries.js";
export { type ExportOptions, type ExportResult, exportSession, exportStream, type FileFormat } from "./export/index.js";
export type { HookEvent } from "./hook/event.js";
export { installHooks, uninstallHooks } from "./hook/install.js";
export { type HookOptions, recordHookEvent } from "./hook/record.js";
export { type Destination, type ImportedSession, importCopy } from "./import/import-copy.js";
export { type ImportOptions, type ImportResult, importFrom } from "./import/index.js";
export { type CopyOptions, readCopy, type SessionCopy, type SideFile } from "./session-copy.js";
