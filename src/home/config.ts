import type { HomeScope, ProjectScope } from "../scope.js";
import type { SettingChange } from "../settings/change.js";
import type { KeyPath } from "../settings/json.js";
import { loadSettings } from "../settings/load.js";
import type { FileScope, Settings } from "../settings/types.js";
import { isTrusted, projectEntry, updateHomeIndex } from "../state/home-index.js";

export type { SettingChange } from "../settings/change.js";
export type { KeyPath } from "../settings/json.js";
export type * from "../settings/types.js";

/** Reading and changing settings, as a home and a project both do. */
abstract class Config<Scope extends FileScope> {
  protected abstract get place(): { home: HomeScope; root?: string };

  /** Never fails over a bad file or value: see `problems` in the result. */
  abstract settings(): Promise<Settings>;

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
    return changeSetting({ ...this.place, scope: options.scope ?? "user" }, key, change);
  }
}

export class HomeConfig extends Config<"user" | "machine"> {
  constructor(readonly scope: HomeScope) {
    super();
  }

  protected get place(): { home: HomeScope } {
    return { home: this.scope };
  }

  settings(): Promise<Settings> {
    return loadSettings(this.scope);
  }
}

export class ProjectConfig extends Config<FileScope> {
  constructor(readonly scope: ProjectScope) {
    super();
  }

  protected get place(): ProjectScope {
    return this.scope;
  }

  async settings(): Promise<Settings> {
    return loadSettings(this.scope.home, { root: this.scope.root, trusted: await this.isTrusted() });
  }

  isTrusted(): Promise<boolean> {
    return isTrusted(this.scope.home, this.scope.root);
  }

  /** Lets the project's files grant permissions and start programs. Projects inside it are not included. */
  async trust(): Promise<void> {
    await updateHomeIndex(this.scope.home, (index) => {
      projectEntry(index, this.scope.root).trusted = true;
    });
  }

  async revokeTrust(): Promise<void> {
    await updateHomeIndex(this.scope.home, (index) => {
      delete index.projects[this.scope.root]?.trusted;
    });
  }
}
