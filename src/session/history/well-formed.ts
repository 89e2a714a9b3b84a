// A rewind acts on what these records say, and they can be damaged, edited or imported.
import { isHash, MODE_BITS } from "../../files/entry.js";
import { isPlainPath } from "../../files/paths.js";
import { isObject } from "../../settings/json.js";
import type { TranscriptRecord } from "../../transcript/records.js";

type Check = (value: unknown) => boolean;

const isText = (value: unknown): value is string => typeof value === "string";
const isPath: Check = (path) => isText(path) && isPlainPath(path);
const isMode: Check = (mode) => Number.isInteger(mode) && ((mode as number) & MODE_BITS) === mode;
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const nullable =
  (check: Check): Check =>
  (value) =>
    value === null || optional(check)(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const shape =
  (fields: Record<string, Check>): Check =>
  (value) =>
    isObject(value) && Object.entries(fields).every(([name, check]) => check(value[name]));

const ENTRIES = new Map<unknown, Check>([
  ["file", shape({ hash: isHash, mode: isMode })],
  ["link", shape({ target: (target) => isText(target) && target !== "" && !target.includes("\0") })],
  ["folder", shape({ mode: isMode })],
  ["skipped", shape({ reason: isText, stamp: isText })],
]);
const isState: Check = (state) => state === null || (isObject(state) && ENTRIES.get(state.type)?.(state) === true);

/** Without `after`, nothing can tell a later edit from the change, so it has to be in doubt. */
const isChange: Check = (change) =>
  isObject(change) &&
  shape({ path: isPath, before: isState, doubt: optional(isText) })(change) &&
  (change.after === undefined ? Boolean(change.doubt) : isState(change.after));

/** A commit is shown to the user as part of a command. */
const isHead = shape({ branch: isText, commit: nullable((commit) => isText(commit) && /^[0-9a-f]*$/.test(commit)) });

const hasStepFields = shape({
  stepId: isText,
  phase: (phase) => phase === "begin" || phase === "end" || phase === "resolved",
  turn: optional(isText),
  head: nullable(isHead),
  tree: optional(isHash),
  before: optional(isHash),
  after: optional(isHash),
  paths: optional(listOf((path) => path === "" || isPath(path))),
  backups: optional(listOf(shape({ path: isPath, state: isState }))),
  changes: optional(listOf(isChange)),
});

export function isWellFormedStep(record: TranscriptRecord): boolean {
  const { phase, tree, paths, backups, before, after, changes } = record;
  const isWhole = phase === "begin" ? (tree ? !paths && !backups : paths && backups) : changes && !before === !after;
  return Boolean(isWhole) && hasStepFields(record);
}

const isStepPaths = optional(
  (value) => isObject(value) && Object.values(value).every((paths) => paths === true || listOf(isText)(paths)),
);

export const isWellFormedRewind = shape({
  id: isText,
  to: optional(isText),
  redoes: optional(isText),
  leaves: optional(listOf(isText)),
  overwrites: optional(listOf(isText)),
  leftAt: nullable(isText),
  branch: nullable(isText),
  changes: listOf(isChange),
  undone: isStepPaths,
  kept: isStepPaths,
});
