import { BelayError } from "../../errors.js";
import { STEP } from "../../session/history/records.js";
import { isWellFormedRewind, isWellFormedStep } from "../../session/history/well-formed.js";
import { isObject } from "../../settings/json.js";
import { blocksOf, contentOf, REWIND, type TranscriptRecord } from "../../transcript/records.js";

/** Fields that readers turn into text or a time, which fails on some objects. */
const SCALARS = ["uuid", "timestamp", "gitBranch", "because"];

function hasSoundFields(record: TranscriptRecord): boolean {
  const isScalar = (value: unknown): boolean => typeof value !== "object" || value === null;
  return (
    SCALARS.every((field) => isScalar(record[field])) &&
    blocksOf(contentOf(record)).every((block) => isScalar(block.tool_use_id))
  );
}

/** A rewind acts on what these records say, so one from elsewhere must have exactly the form that Belay writes. */
export function checkRecord(record: unknown): TranscriptRecord {
  if (!isObject(record) || typeof record.type !== "string" || !hasSoundFields(record as TranscriptRecord))
    throw new BelayError("DAMAGED", "The session holds a line that is not a valid record");
  const isSound =
    record.type === STEP
      ? isWellFormedStep(record as TranscriptRecord)
      : record.subtype !== REWIND || !record.rewind || isWellFormedRewind(record.rewind);
  if (!isSound) throw new BelayError("DAMAGED", "The session's file history names a path or a state that is not valid");
  return record as TranscriptRecord;
}
