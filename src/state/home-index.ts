import { join } from "node:path";
import { withLock } from "../disk/lock.js";
import { listFolder, parseJson, readIfExists } from "../disk/read.js";
import { isTemporary, remove, replaceFile, syncFolder } from "../disk/write.js";
import { attempt, BelayError } from "../errors.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { isObject, type JsonObject } from "../settings/json.js";
import { readJsonc } from "../settings/jsonc-file.js";

export interface ProjectEntry {
  trusted?: boolean;
  /** MCP servers of the local scope, by name. */
  mcpServers?: Record<string, JsonObject>;
  /** Saved grants: allow rules that the user approved for this project. */
  allowedTools?: string[];
  [other: string]: unknown;
}

export interface RecentPrompt {
  text: string;
  /** The project's real path. */
  project: string;
  [other: string]: unknown;
}

export interface HomeIndex {
  /** By real path. */
  projects: Record<string, ProjectEntry>;
  /** MCP servers of the user scope, by name. */
  mcpServers: Record<string, JsonObject>;
  /** Newest first. */
  recentPrompts: RecentPrompt[];
  [other: string]: unknown;
}

const INDEX = "belay.json";
const GOOD_COPY = "belay.json.good";
const QUARANTINE = "belay.json.damaged-";
const MAX_QUARANTINED = 5;

/** Takes no lock unless the file is damaged or was edited by hand. A missing file is an empty index. */
export async function readHomeIndex(home: HomeScope): Promise<HomeIndex> {
  const bytes = read(home, INDEX);
  const good = read(home, GOOD_COPY);
  const index = bytes ? parseIndex(bytes) : emptyIndex();
  if (index && (bytes ? good?.equals(bytes) : !good)) return index;
  try {
    return await locked(home, () => readAndMend(home));
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    // A home that is full or only read still has an answer.
    return index ?? lastGood(home) ?? emptyIndex();
  }
}

/** Under a lock, reads the index, lets `change` alter it in place and saves it. Resolves to what `change` returns. */
export async function updateHomeIndex<T>(home: HomeScope, change: (index: HomeIndex) => T): Promise<T> {
  return locked(home, async () => {
    const index = await readAndMend(home);
    const before = serialize(index);
    const result = change(index);
    if (serialize(index) !== before) save(home, index);
    return result;
  });
}

/** The project's entry, which is added to the index if it has none. */
export function projectEntry(index: HomeIndex, root: string): ProjectEntry {
  index.projects[root] ??= {};
  return index.projects[root];
}

export async function isTrusted(home: HomeScope, root: string): Promise<boolean> {
  return (await readHomeIndex(home)).projects[root]?.trusted === true;
}

/** Removes every trace of a project: from the index, its good copy and any damaged copies. */
export async function removeProjectFromIndex(home: HomeScope, root: string): Promise<void> {
  await locked(home, async () => {
    const index = await readAndMend(home);
    delete index.projects[root];
    index.recentPrompts = index.recentPrompts.filter(({ project }) => project !== root);
    save(home, index);
    // Damaged and half-written copies go whole: what is whose in them cannot be told.
    const isCopy = (name: string): boolean =>
      name.startsWith(QUARANTINE) || (name.startsWith(`.${INDEX}`) && isTemporary(name));
    for (const name of listFolder(home.dir).filter(isCopy)) remove(join(home.dir, name));
    syncFolder(home.dir);
  });
}

function locked<T>(home: HomeScope, work: () => Promise<T>): Promise<T> {
  requireWritable(home);
  return withLock(join(home.dir, "belay.lock"), work);
}

function read(home: HomeScope, name: string): Buffer | undefined {
  const file = join(home.dir, name);
  return attempt(`read ${file}`, () => readIfExists(file));
}

function emptyIndex(): HomeIndex {
  return { projects: {}, mcpServers: {}, recentPrompts: [] };
}

function parseIndex(bytes: Buffer): HomeIndex | undefined {
  return asIndex(parseJson(bytes.toString()));
}

function asIndex(parsed: unknown): HomeIndex | undefined {
  if (!isObject(parsed)) return undefined;
  const index = { ...emptyIndex(), ...parsed };
  const holdsObjects = (value: unknown): boolean => isObject(value) && Object.values(value).every(isObject);
  const hasPrompts = Array.isArray(index.recentPrompts) && index.recentPrompts.every(isObject);
  return holdsObjects(index.projects) && holdsObjects(index.mcpServers) && hasPrompts ? index : undefined;
}

function serialize(index: HomeIndex): string {
  return `${JSON.stringify(index, null, 2)}\n`;
}

/** The good copy is written first. It is never older than the index, so a restore cannot bring back a revoked trust. */
function save(home: HomeScope, index: HomeIndex): void {
  const text = serialize(index);
  replaceFile(join(home.dir, GOOD_COPY), text);
  replaceFile(join(home.dir, INDEX), text);
}

function lastGood(home: HomeScope): HomeIndex | undefined {
  const bytes = read(home, GOOD_COPY);
  return bytes && parseIndex(bytes);
}

async function readAndMend(home: HomeScope): Promise<HomeIndex> {
  const bytes = read(home, INDEX);
  // Trust that was taken out by hand, or with the whole file, must leave the good copy too.
  if (!bytes) {
    remove(join(home.dir, GOOD_COPY));
    return emptyIndex();
  }
  const index = parseIndex(bytes);
  if (index) {
    if (!read(home, GOOD_COPY)?.equals(bytes)) replaceFile(join(home.dir, GOOD_COPY), bytes);
    return index;
  }
  // Deleting a line by hand leaves a trailing comma. That is an edit, which a restore would undo.
  const edited = asIndex(await readJsonc(join(home.dir, INDEX)).catch(() => undefined));
  if (edited) {
    save(home, edited);
    return edited;
  }
  const kept = quarantine(home, bytes);
  const good = lastGood(home);
  replaceFile(join(home.dir, INDEX), serialize(good ?? emptyIndex()));
  const outcome = good ? "was restored from its last good copy" : "has no good copy, so it starts empty";
  home.notify(`${join(home.dir, INDEX)} was damaged and ${outcome}. The damaged file is kept as ${kept}`);
  return good ?? emptyIndex();
}

function quarantine(home: HomeScope, bytes: Buffer): string {
  const earlier = listFolder(home.dir)
    .filter((name) => name.startsWith(QUARANTINE))
    .sort();
  const name = earlier.find((other) => read(home, other)?.equals(bytes)) ?? `${QUARANTINE}${Date.now()}`;
  replaceFile(join(home.dir, name), bytes);
  const others = earlier.filter((other) => other !== name);
  for (const old of others.slice(0, 1 - MAX_QUARANTINED)) remove(join(home.dir, old));
  return name;
}
