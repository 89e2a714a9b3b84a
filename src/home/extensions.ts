import type { ProjectScope } from "../scope.js";

export class ProjectExtensions {
  constructor(readonly scope: ProjectScope) {}
}
