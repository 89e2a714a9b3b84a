import type { ProjectScope } from "../scope.js";

export type PermissionOptions = Record<string, never>;

export async function loadPermissions(_scope: ProjectScope, _options: PermissionOptions = {}): Promise<void> {}
