import type { HomeScope } from "../scope.js";

export class Upkeep {
  constructor(readonly scope: HomeScope) {}
}
