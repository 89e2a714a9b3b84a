import type { HomeScope, ProjectScope } from "../scope.js";
import type { SettingChange } from "../settings/change.js";
import { type KeyPath, valueAt } from "../settings/json.js";
import { parseKey } from "../settings/keys.js";
import { loadSettings } from "../settings/load.js";
import { requireValid } from "../settings/problems.js";
import type { SettingEntry } from "../settings/sources.js";
import type { TrustPreview } from "../settings/trust-preview.js";
import type { FileScope, Settings } from "../settings/types.js";
import type { LoggedError } from "../state/debug-log.js";
import type { FlagOptions, Flags } from "../state/flags.js";
import { isTrusted, projectEntry, updateHomeIndex } from "../state/home-index.js";
import { countFeature, type FeatureUse, readFeatureUse } from "../state/telemetry.js";
import type { LocalInstall } from "./install-local.js";

export type { SettingChange } from "../settings/change.js";
export type { KeyPath } from "../settings/json.js";
export type { SettingEntry } from "../settings/sources.js";
export type { TrustPreview } from "../settings/trust-preview.js";
export type * from "../settings/types.js";
export type { LoggedError } from "../state/debug-log.js";
export type { FlagOptions, FlagSource, Flags } from "../state/flags.js";
export type { FeatureUse } from "../state/telemetry.js";
export type { LocalInstall } from "./install-local.js";

/** What a home and a project both offer. A project adds its own layers to the home's. */
abstract class Config<Scope extends FileScope> {
  protected constructor(
    protected readonly home: HomeScope,
    private readonly root?: string,
  ) {}

  /** Never fails over a bad file or value: see `problems` in the result. */
  async settings(): Promise<Settings> {
    return loadSettings(this.home, await this.project());
  }

  /** The value in effect; undefined if there is none. Throws if a file is unreadable or the value is in doubt. */
  async get(key: string | KeyPath): Promise<unknown> {
    const settings = await this.settings();
    requireValid(settings, key);
    return valueAt(settings.values, parseKey(key));
  }

  /** Each value in effect, with its file. Throws if a file is unreadable. */
  async list(): Promise<SettingEntry[]> {
    const settings = await this.settings();
    requireValid(settings);
    return (await import("../settings/sources.js")).listSettings(settings);
  }

  /** Sets one key, in the user's file unless told otherwise, and keeps the rest of that file as it was typed. */
  set(key: string | KeyPath, value: unknown, options?: { scope?: Scope }): Promise<SettingChange> {
    return this.update(key, () => value, options);
  }

  unset(key: string | KeyPath, options?: { scope?: Scope }): Promise<SettingChange> {
    return this.update(key, () => undefined, options);
  }

  /** Replaces one file's value with what `change` makes of it, with no other writer in between. */
  async update(
    key: string | KeyPath,
    change: (current: unknown) => unknown,
    options: { scope?: Scope } = {},
  ): Promise<SettingChange> {
    const { changeSetting } = await import("../settings/change.js");
    return changeSetting({ home: this.home, ...(await this.project()) }, options.scope ?? "user", key, change);
  }

  /** Feature flags from `source`, else from `flags.url`: cached, and the last good ones when it cannot be reached. */
  async flags(options?: FlagOptions): Promise<Flags> {
    const settings = await this.settings();
    if (!options?.source) requireValid(settings, "flags");
    return (await import("../state/flags.js")).loadFlags(this.home, settings.values.flags, options);
  }

  /** Counts one use of a feature, on this machine only, unless `telemetry.enabled` is false. */
  async countFeature(feature: string): Promise<void> {
    if ((await this.settings()).values.telemetry.enabled) countFeature(this.home, feature);
  }

  /** Writes an error's stack to debug/, with secrets masked. */
  async logError(error: unknown): Promise<LoggedError> {
    return (await import("../state/debug-log.js")).logError(this.home, error, this.root);
  }

  private async project(): Promise<{ root: string; trusted: boolean } | undefined> {
    return this.root === undefined ? undefined : { root: this.root, trusted: await isTrusted(this.home, this.root) };
  }
}

export class HomeConfig extends Config<"user" | "machine"> {
  constructor(readonly scope: HomeScope) {
    super(scope);
  }

  /** How often each feature was used, most used first. */
  async featureUse(): Promise<FeatureUse[]> {
    return readFeatureUse(this.home);
  }

  /** Puts a copy of Belay in local/ that needs only Node. */
  async installLocal(): Promise<LocalInstall> {
    return (await import("./install-local.js")).installLocal(this.home);
  }
}

export class ProjectConfig extends Config<FileScope> {
  constructor(readonly scope: ProjectScope) {
    super(scope.home, scope.root);
  }

  /** What the project's files would grant once it is trusted. */
  async previewTrust(): Promise<TrustPreview> {
    return (await import("../settings/trust-preview.js")).previewTrust(this.scope);
  }

  isTrusted(): Promise<boolean> {
    return isTrusted(this.home, this.scope.root);
  }

  /** Lets the project's files grant permissions and start programs. Projects inside it are not included. */
  async trust(): Promise<void> {
    await updateHomeIndex(this.home, (index) => {
      projectEntry(index, this.scope.root).trusted = true;
    });
  }

  async revokeTrust(): Promise<void> {
    await updateHomeIndex(this.home, (index) => {
      delete index.projects[this.scope.root]?.trusted;
    });
  }
}
