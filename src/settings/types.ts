import type { KeyPath } from "./json.js";

/** The files that `config set` can write: the home's two and the project's two. */
export type FileScope = "user" | "machine" | "project" | "local";
export type SettingsScope = FileScope | "flags";

export interface PermissionSettings {
  allow: string[];
  ask: string[];
  deny: string[];
  additionalDirectories: string[];
  /** `manual` means `default`. So does `auto`, which is accepted because Claude Code's files may hold it. */
  defaultMode?: "default" | "manual" | "auto" | "acceptEdits" | "plan" | "dontAsk" | "bypassPermissions";
  disableBypassPermissionsMode?: "disable";
}

export interface CheckpointSettings {
  maxFileSize: number;
  maxFiles: number;
  maxBytes: number;
  exclude: string[];
  watch: boolean;
  allowHome: boolean;
}

/** USD per million tokens. */
export interface PriceSettings {
  input?: number;
  output?: number;
  cacheCreation?: number;
  cacheCreation1h?: number;
  cacheRead?: number;
}

export interface SyncSettings {
  url?: string;
  endpoint?: string;
  region?: string;
  auto?: boolean;
  project?: string;
  keyFile?: string;
}

export interface FlagSettings {
  url?: string;
  ttlSeconds: number;
}

export interface KnownSettings {
  env: Record<string, string>;
  model?: string;
  provider?: "anthropic" | "openai";
  baseUrl?: string;
  maxTokens?: number;
  contextWindow?: number;
  permissions: PermissionSettings;
  enabledPlugins: Record<string, boolean>;
  disabledMcpjsonServers: string[];
  /** Infinity while a problem leaves the period in doubt. */
  cleanupPeriodDays: number;
  transcriptRetentionDays?: number;
  maxFileHistoryBytes?: number;
  checkpoint: CheckpointSettings;
  prices: Record<string, PriceSettings>;
  sync: SyncSettings;
  flags: FlagSettings;
  telemetry: { enabled: boolean };
}

/** Keys that Belay does not know are kept as they are. */
export type SettingsValues = KnownSettings & Record<string, unknown>;

/** What one layer sets, with no defaults. */
export type LayerValues = {
  [Key in keyof KnownSettings]?: Key extends "permissions" | "checkpoint" | "flags" | "telemetry"
    ? Partial<KnownSettings[Key]>
    : KnownSettings[Key];
} & Record<string, unknown>;

export interface SettingsLayer {
  scope: SettingsScope;
  file: string | undefined;
  values: LayerValues;
}

export interface SettingsProblem {
  file: string | undefined;
  /** The setting that is in doubt. Empty when all are. */
  path: KeyPath;
  /** The whole file could not be read. */
  unreadable: boolean;
  message: string;
}

export interface Settings {
  /** Merged, with defaults filled in. */
  values: SettingsValues;
  /** The layers that exist, lowest first. Of an untrusted project's files, only deny and ask rules count. */
  layers: SettingsLayer[];
  /** Files and values that could not be used. `values` and `layers` already err on the safe side for each. */
  problems: SettingsProblem[];
  /** The problems' messages. */
  warnings: string[];
}
