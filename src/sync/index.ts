export { AutoPush } from "./auto.js";
export type { InitOptions, InitResult } from "./key.js";
export { Sync } from "./sync.js";
export {
  type Problem,
  type PulledSession,
  type PullOptions,
  type PullResult,
  type PushOptions,
  type PushResult,
  SyncError,
  type SyncStatus,
  type Traffic,
} from "./types.js";
