import type { KnownSettings } from "./types.js";

export const DEFAULTS: KnownSettings = {
  env: {},
  permissions: { allow: [], ask: [], deny: [], additionalDirectories: [] },
  enabledPlugins: {},
  disabledMcpjsonServers: [],
  cleanupPeriodDays: 30,
  checkpoint: {
    maxFileSize: 100_000_000,
    maxFiles: 500_000,
    maxBytes: 10_000_000_000,
    exclude: [],
    watch: true,
    allowHome: false,
  },
  prices: {},
  sync: {},
  flags: { ttlSeconds: 3600 },
  telemetry: { enabled: true },
};
