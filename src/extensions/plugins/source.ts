import { posix } from "node:path";
import * as z from "zod/mini";
import { BelayError } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import { isFolder, requireWithin } from "../paths.js";
import { checkShape } from "../shape.js";
import { checkOut, checkoutFolder, gitSource, isLocalUrl } from "./git.js";
import type { OpenMarketplace } from "./marketplaces.js";
import { readRepositories, saveRepositories, splitId } from "./registry.js";

const text = z.optional(z.string("text"));
const sourceShape = z.object(
  { source: z.string("text"), repo: text, url: text, path: text, ref: text, sha: text },
  "a path or an object",
);
const GIT_KINDS = ["github", "url", "git", "git-subdir"];

/** Where the files of a marketplace's entry lie. Another repository is fetched once, and again only to `refresh`. */
export async function locatePlugin(
  home: HomeScope,
  marketplace: OpenMarketplace,
  { id, source, refresh }: { id: string; source: unknown; refresh: boolean },
): Promise<{ folder: string; commit: string | undefined }> {
  if (typeof source === "string") {
    const { pluginRoot } = marketplace.catalog;
    const path = pluginRoot && !/^[./]/.test(source) ? posix.join(pluginRoot, source) : source;
    return { folder: folderWithin(marketplace.folder, path), commit: marketplace.commit };
  }
  const { source: kind, repo, url, path = ".", ref, sha } = checkShape(sourceShape, source, `The source of ${id}`);
  if (!GIT_KINDS.includes(kind)) {
    throw new BelayError(
      "INVALID_INPUT",
      `${id} has a source of the kind ${kind}; Belay installs from folders and git`,
    );
  }
  const git = gitSource(repo ?? url ?? "", sha ?? ref);
  if (isLocalUrl(git.url) && marketplace.source.source === "git" && !isLocalUrl(marketplace.source.url)) {
    throw new BelayError(
      "INVALID_INPUT",
      `${id} names a repository on this machine, which a remote marketplace may not`,
    );
  }
  const repositories = await readRepositories(home);
  const [, owner] = splitId(id);
  const key = `${git.url}#${git.ref ?? "HEAD"}`;
  const known = repositories.get(owner)?.[key];
  const commit = await checkOut(home, git, { known, refresh });
  if (commit !== known) saveRepositories(home, repositories.set(owner, { ...repositories.get(owner), [key]: commit }));
  return { folder: folderWithin(checkoutFolder(home, commit), path), commit };
}

function folderWithin(root: string, path: string): string {
  const folder = requireWithin(root, path);
  if (!isFolder(folder))
    throw new BelayError("INVALID_INPUT", `A plugin's source must be a folder, and ${folder} is not`);
  return folder;
}
