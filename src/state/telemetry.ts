import fs from "node:fs";
import { join } from "node:path";
import { ifExists, listFolder } from "../disk/read.js";
import { sys } from "../disk/sys.js";
import { ensureFolder, PRIVATE_FILE, quietly, writeAll } from "../disk/write.js";
import { BelayError } from "../errors.js";
import type { HomeScope } from "../scope.js";

// A count is the size of its file. Appending one byte needs no lock and no read, and cannot be torn.

export interface FeatureUse {
  feature: string;
  count: number;
}

const FEATURE = /^[a-z][a-z0-9.-]{0,63}$/;
const SUFFIX = ".count";

/** Adds one use. The caller has checked `telemetry.enabled`. A disk that cannot take it is no error. */
export function countFeature(home: HomeScope, feature: string): void {
  if (!FEATURE.test(feature)) {
    throw new BelayError("INVALID_INPUT", "A feature's name is up to 64 small letters, digits, dots and hyphens");
  }
  if (home.readOnly) return;
  quietly(() => {
    ensureFolder(join(home.dir, "telemetry"));
    const fd = sys.open(join(home.dir, "telemetry", feature + SUFFIX), "a", PRIVATE_FILE);
    try {
      writeAll(fd, Buffer.from("."));
    } finally {
      sys.close(fd);
    }
  });
}

/** Most used first. */
export function readFeatureUse(home: HomeScope): FeatureUse[] {
  const folder = join(home.dir, "telemetry");
  return listFolder(folder)
    .filter((name) => name.endsWith(SUFFIX))
    .sort()
    .map((name) => ({
      feature: name.slice(0, -SUFFIX.length),
      count: ifExists(() => fs.statSync(join(folder, name)).size) ?? 0,
    }))
    .sort((a, b) => b.count - a.count);
}
