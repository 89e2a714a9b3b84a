import type { HomeScope, ProjectScope } from "../scope.js";

export class HomeConfig {
  constructor(readonly scope: HomeScope) {}
}

export class ProjectConfig {
  constructor(readonly scope: ProjectScope) {}
}
