import { join } from "node:path";
import { withLock } from "../../disk/lock.js";
import { listFolder } from "../../disk/read.js";
import { isTemporary } from "../../disk/write.js";
import { BelayError, explain } from "../../errors.js";
import { isWithin } from "../../files/paths.js";
import { type HomeScope, requireWritable } from "../../scope.js";
import { checkoutFolder } from "./git.js";
import { installedFolder, pluginsPath, readInstalled, readMarketplaces, readRepositories } from "./registry.js";
import { discardFolder } from "./tree.js";

/**
 * Runs a change to plugins/ with no other in between. Changes publish a folder and then name it in a registry file,
 * so whatever no file names afterwards is an old version or the remains of a failure, and goes.
 */
export function changePlugins<T>(home: HomeScope, change: () => Promise<T>): Promise<T> {
  requireWritable(home);
  return withLock(pluginsPath(home, ".lock"), async () => {
    try {
      return await change();
    } finally {
      await sweep(home).catch((error) => {
        // What could not be swept does no harm, and the next change tries again.
        if (!(explain(error) instanceof BelayError)) throw error;
      });
    }
  });
}

async function sweep(home: HomeScope): Promise<void> {
  const commits = [
    ...[...(await readMarketplaces(home)).values()].flatMap(({ commit }) => commit ?? []),
    ...[...(await readRepositories(home)).values()].flatMap(Object.values),
  ];
  const inUse = [
    ...commits.map((commit) => checkoutFolder(home, commit)),
    ...[...(await readInstalled(home))].map(([id, installation]) => installedFolder(home, id, installation)),
  ];
  function visit(folder: string): void {
    for (const path of listFolder(folder).map((name) => join(folder, name))) {
      if (!inUse.some((used) => isWithin(used, path))) discardFolder(path);
      else if (!inUse.includes(path)) visit(path);
    }
  }
  visit(pluginsPath(home, "cache"));
  for (const name of listFolder(pluginsPath(home, "marketplaces"))) {
    // A marketplace that the user keeps here by hand is not Belay's to remove.
    const path = pluginsPath(home, "marketplaces", name);
    if ((/^[0-9a-f]{40}$/.test(name) || isTemporary(name)) && !inUse.includes(path)) discardFolder(path);
  }
}
