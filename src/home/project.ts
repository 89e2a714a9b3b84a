import type { ProjectScope } from "../scope.js";
import { ProjectConfig } from "./config.js";
import { ProjectExtensions } from "./extensions.js";

export class Project {
  readonly config: ProjectConfig;
  readonly extensions: ProjectExtensions;

  constructor(readonly scope: ProjectScope) {
    this.config = new ProjectConfig(scope);
    this.extensions = new ProjectExtensions(scope);
  }

  get path(): string {
    return this.scope.root;
  }
}
