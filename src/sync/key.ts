import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { withLock } from "../disk/lock.js";
import { replaceFile } from "../disk/write.js";
import { BelayError } from "../errors.js";
import type { Project } from "../home/project.js";
import { expandHome } from "../permissions/paths/names.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { requireValid } from "../settings/problems.js";
import { readText } from "../settings/text-file.js";
import type { SyncSettings } from "../settings/types.js";

export interface InitOptions {
  /** A key that another machine made, to use here too. */
  keyFile?: string;
}

export interface InitResult {
  keyFile: string;
  status: "created" | "adopted" | "kept";
  /** Where the key that was there before lies now. */
  previousKeyFile?: string;
}

/** An untrusted project's files have no say in these. */
export async function syncSettings(project: Project): Promise<SyncSettings> {
  const settings = await project.config.settings();
  requireValid(settings, "sync");
  return settings.values.sync;
}

export function keyFileOf(home: HomeScope, { keyFile }: SyncSettings): string {
  return resolve(home.dir, expandHome(keyFile || join("sync", "key.txt"), home.userHome));
}

/** The one age identity in a file; undefined if there is no such file. */
export async function readKey(file: string): Promise<string | undefined> {
  const text = await readText(file);
  if (text === undefined) return undefined;
  const [identity, another] = new Set(text.match(/(?<=^\s*)AGE-SECRET-KEY-[A-Z0-9-]+/gm));
  if (another) throw new BelayError("INVALID_INPUT", `${file} holds several keys; give a file with one`);
  try {
    await (await import("age-encryption")).identityToRecipient(identity ?? "");
    return identity;
  } catch {
    // The library's error is not passed on, since it may quote the key.
    throw new BelayError("INVALID_INPUT", `${file} holds no key: it needs one whole line that starts AGE-SECRET-KEY-`);
  }
}

/** Makes the key, or adopts one. It contacts nothing, and never destroys a key. */
export async function initSync(project: Project, options: InitOptions = {}): Promise<InitResult> {
  const { home } = project.scope;
  requireWritable(home);
  const settings = await syncSettings(project);
  const keyFile = keyFileOf(home, settings);
  const adopted = options.keyFile === undefined ? undefined : await readKey(resolve(options.keyFile));
  if (options.keyFile !== undefined && !adopted)
    throw new BelayError("NOT_FOUND", `There is no key file at ${resolve(options.keyFile)}`);

  return withLock(join(home.dir, "locks", "sync-key"), async () => {
    const exists = existsSync(keyFile);
    const current = await readKey(keyFile).catch((error) => {
      if (!adopted) throw error;
    });
    if (current && current === (adopted ?? current)) return { keyFile, status: "kept" };
    if (exists && settings.keyFile)
      throw new BelayError("INVALID_INPUT", `sync.keyFile names ${keyFile}, which is not this key; unset it first`);
    const previousKeyFile = exists ? `${keyFile}.replaced-${Date.now()}` : undefined;
    if (previousKeyFile) replaceFile(previousKeyFile, (await readText(keyFile)) ?? "");
    const identity = adopted ?? (await (await import("age-encryption")).generateX25519Identity());
    replaceFile(keyFile, `# Belay's sync key. Nothing in the bucket can be read without it.\n${identity}\n`);
    return { keyFile, status: adopted ? "adopted" : "created", previousKeyFile };
  });
}
