import { BelayError } from "../../errors.js";
import { isHash, MODE_BITS } from "../../files/entry.js";
import { isPlainPath } from "../../files/paths.js";
import { STEP } from "../../session/history/records.js";
import { isObject } from "../../settings/json.js";
import { blocksOf, contentOf, REWIND, type TranscriptRecord } from "../../transcript/records.js";

type Check = (value: unknown) => boolean;

const isText = (value: unknown): value is string => typeof value === "string";
const isPath: Check = (path) => isText(path) && isPlainPath(path);
const isMode: Check = (mode) => Number.isInteger(mode) && ((mode as number) & MODE_BITS) === mode;
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || value === null || check(value);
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
const isHead = shape({ branch: isText, commit: optional((commit) => isText(commit) && /^[0-9a-f]*$/.test(commit)) });

const isStep = shape({
  stepId: isText,
  phase: (phase) => phase === "begin" || phase === "end" || phase === "resolved",
  turn: optional(isText),
  head: optional(isHead),
  tree: optional(isHash),
  before: optional(isHash),
  after: optional(isHash),
  paths: optional(listOf((path) => path === "" || isPath(path))),
  backups: optional(listOf(shape({ path: isPath, state: isState }))),
  changes: optional(listOf(isChange)),
});

const isStepPaths = optional(
  (value) => isObject(value) && Object.values(value).every((paths) => paths === true || listOf(isText)(paths)),
);

const isRewind = shape({
  id: isText,
  to: optional(isText),
  redoes: optional(isText),
  leftAt: optional(isText),
  changes: listOf(isChange),
  undone: isStepPaths,
  kept: isStepPaths,
});

/** Fields that readers turn into text or a time, which fails on some objects. */
const SCALARS = ["uuid", "timestamp", "gitBranch", "days"];

function hasSoundFields(record: TranscriptRecord): boolean {
  const isScalar: Check = (value) => typeof value !== "object" || value === null;
  return (
    SCALARS.every((field) => isScalar(record[field])) &&
    blocksOf(contentOf(record)).every((block) => isScalar(block.tool_use_id))
  );
}

/** A rewind acts on what these records say, so one from elsewhere must have exactly the form that Belay writes. */
export function checkRecord(record: unknown): TranscriptRecord {
  if (!isObject(record) || !isText(record.type) || !hasSoundFields(record as TranscriptRecord))
    throw new BelayError("DAMAGED", "The session holds a line that is not a valid record");
  const isSound =
    record.type === STEP ? isStep(record) : record.subtype !== REWIND || optional(isRewind)(record.rewind);
  if (!isSound) throw new BelayError("DAMAGED", "The session's file history names a path or a state that is not valid");
  return record as TranscriptRecord;
}
