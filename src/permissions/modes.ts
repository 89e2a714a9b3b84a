import type { PermissionMode, PermissionModeName } from "./types.js";

const MODES: Record<PermissionModeName, PermissionMode> = {
  default: "default",
  acceptEdits: "acceptEdits",
  plan: "plan",
  dontAsk: "dontAsk",
  bypassPermissions: "bypassPermissions",
  manual: "default",
  // Belay has no classifier to review calls, so the user does.
  auto: "default",
};

export const MODE_NAMES = Object.keys(MODES) as PermissionModeName[];

export function modeNamed(name: unknown): PermissionMode | undefined {
  return MODE_NAMES.includes(name as PermissionModeName) ? MODES[name as PermissionModeName] : undefined;
}
