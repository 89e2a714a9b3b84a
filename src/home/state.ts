import type { HomeScope } from "../scope.js";

export class HomeState {
  constructor(readonly scope: HomeScope) {}
}
