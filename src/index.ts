export type { ListOptions, SessionInfo } from "./catalog/listing.js";
export { BelayError, type ErrorCode, explain } from "./errors.js";
export type { SkipReason } from "./files/entry.js";
export type { Progress } from "./files/scan/scanner.js";
export type * from "./home/catalog.js";
export type * from "./home/config.js";
export type * from "./home/extensions.js";
export { Home, type HomeOptions, openHome } from "./home/home.js";
export type * from "./home/permissions.js";
export { Project, type StateOptions } from "./home/project.js";
export type { ProjectInfo } from "./home/projects.js";
export type { ReadSessionOptions, SessionRecords } from "./home/read-session.js";
export type * from "./home/session-options.js";
export type { SessionState, ShellOptions } from "./home/session-state.js";
export type * from "./home/state.js";
export type * from "./home/upkeep.js";
export type { CompactOptions, Conversation } from "./session/conversation.js";
export type { StepOptions } from "./session/history/recorder.js";
export { type Holder, SessionBusyError } from "./session/holder.js";
export type { Diff, Review, TurnInfo } from "./session/review.js";
export {
  type Conflict,
  ConflictError,
  type ConflictReason,
  type FileChange,
  type Plan,
  type RedoOptions,
  type RewindOptions,
  type Skipped,
  type StayingCommit,
} from "./session/rewind/types.js";
export type { Session } from "./session/session.js";
export type { Subagent } from "./session/subagent.js";
export { requireValid } from "./settings/problems.js";
export { secretsIn } from "./settings/secrets.js";
export { readTextFile, type TextFile } from "./settings/text-file.js";
export { oneLine, plural, printable, shellWord, truncate } from "./text.js";
export type { Branch } from "./transcript/branches.js";
export {
  asTyped,
  blocksOf,
  type ChainRecord,
  type ContentBlock,
  contentOf,
  type Damage,
  isPrompt,
  type Message,
  type StoredMessage,
  type TranscriptRecord,
  textOf,
} from "./transcript/records.js";
export { VERSION } from "./version.js";
