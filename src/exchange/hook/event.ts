import { BelayError } from "../../errors.js";
import { changesNothing } from "../../session/claude-code/tools.js";
import { isObject, type JsonObject } from "../../settings/json.js";

/** What Claude Code sends to a hook, as far as Belay reads it. */
export interface HookEvent {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  transcript_path?: string;
  prompt?: string;
  prompt_id?: string;
  tool_name?: string;
  tool_input?: JsonObject;
  tool_use_id?: string;
}

export const TOOL_EVENTS = ["PreToolUse", "PostToolUse", "PostToolUseFailure"];
export const TURN_EVENTS = ["UserPromptSubmit", "Stop"];

/** The event, or undefined if there is nothing to record of it. It loads and opens nothing. */
export function eventToRecord(input: unknown): HookEvent | undefined {
  if (!isObject(input) || typeof input.hook_event_name !== "string")
    throw new BelayError("INVALID_INPUT", "A hook's input is a JSON object with a `hook_event_name`");
  const event = input as unknown as HookEvent;
  const isToolEvent = TOOL_EVENTS.includes(event.hook_event_name);
  if (isToolEvent ? changesNothing(String(event.tool_name)) : !TURN_EVENTS.includes(event.hook_event_name))
    return undefined;
  for (const field of ["session_id", "cwd"] as const) {
    if (typeof event[field] !== "string") throw new BelayError("INVALID_INPUT", `The hook's input has no \`${field}\``);
  }
  return event;
}
