import { dirname, resolve } from "node:path";
import { AppendLog } from "../../disk/append-log.js";
import { withLock } from "../../disk/lock.js";
import { quietly } from "../../disk/write.js";
import { BelayError, explain } from "../../errors.js";
import { sha256 } from "../../files/entry.js";
import { isWithin } from "../../files/paths.js";
import type { Home } from "../../home/home.js";
import { editedPath } from "../../session/claude-code/tools.js";
import { HOOK_SOURCE, UNPROTECTED } from "../../session/history/hook-records.js";
import { STEP } from "../../session/history/records.js";
import type { Session } from "../../session/session.js";
import { isObject } from "../../settings/json.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import { findRecord } from "../../transcript/scan.js";
import { findExactSession } from "../find-session.js";
import { eventToRecord, type HookEvent } from "./event.js";
import { newStepId, toolUseIdOf } from "./steps.js";

export interface HookOptions {
  /** The folder that the client was started in, which it passes as `CLAUDE_PROJECT_DIR`. The event's `cwd` by default. */
  projectDir?: string;
}

/** Calls that overlap take turns. The client gives a prompt's hook 30 seconds, and version 2.0 any other one 60. */
const PROMPT_WAIT_MS = 20_000;
const WAIT_MS = 50_000;

/**
 * Records one event of Claude Code's hooks in the session that has the client's id. If that fails, the turn is marked
 * as unprotected and the error is thrown on: the caller tells the user, and lets the client carry on.
 */
export async function recordHookEvent(home: Home, input: unknown, options: HookOptions = {}): Promise<void> {
  const event = eventToRecord(input);
  if (!event || isInClientHome(event)) return;
  const file = findExactSession(home.dir, event.session_id)?.file;
  const begins = event.hook_event_name === "UserPromptSubmit" || event.hook_event_name === "PreToolUse";
  if (!file && !begins) return;
  try {
    const wait = event.hook_event_name === "UserPromptSubmit" ? PROMPT_WAIT_MS : WAIT_MS;
    const session = file
      ? await home.resumeSession(event.session_id, { wait })
      : await start(home, event, options, wait);
    try {
      await record(home, session, event);
    } finally {
      await session.close({ summary: false });
    }
  } catch (thrown) {
    const error = explain(thrown);
    // Any other error's message may quote a command or a key.
    const reason = error instanceof BelayError ? error.message : "A hook failed unexpectedly";
    quietly(() => markUnprotected(findExactSession(home.dir, event.session_id)?.file, reason));
    throw error;
  }
}

/** Two first calls may both find no session. */
function start(
  home: Home,
  { session_id: id, cwd }: HookEvent,
  { projectDir }: HookOptions,
  wait: number,
): Promise<Session> {
  return withLock(
    resolve(home.dir, "locks", "hook-start"),
    async () => {
      if (findExactSession(home.dir, id)) return home.resumeSession(id, { wait });
      return (await home.project(projectDir ?? cwd)).startSession({ id });
    },
    { wait },
  );
}

async function record(home: Home, session: Session, event: HookEvent): Promise<void> {
  const name = event.hook_event_name;
  if (name === "UserPromptSubmit") {
    const earlier = await session.turns();
    // First, so that its turn exists whatever happens next.
    await session.prompt(event.prompt ?? "", { promptSource: HOOK_SOURCE, clientPromptId: event.prompt_id });
    await endUntouched(home, session, earlier.at(-1)?.openSteps ?? []);
  } else if (name === "PreToolUse") {
    const path = pathOf(event);
    await session.beginStep({ id: newStepId(callId(event)), paths: path === undefined ? undefined : [path] });
  } else if (name === "Stop") {
    for (const id of (await session.turns()).at(-1)?.openSteps ?? []) await session.endStep(id);
  } else {
    const step = findStep(session.file, callId(event));
    if (step) await session.endStep(step, name === "PostToolUseFailure" ? { error: "failed" } : {});
    else markUnprotected(session.file, `No checkpoint was taken before a call of ${event.tool_name}`);
  }
}

/**
 * The client sends no Stop when the user interrupts it or refuses a tool. Since then the user may have edited files,
 * so only a step that shows no change can be ended; any other stays interrupted, and a rewind asks about it.
 */
async function endUntouched(home: Home, session: Session, openSteps: string[]): Promise<void> {
  for (const id of openSteps) if (await (await home.review(session.id)).isUntouchedSince(id)) await session.endStep(id);
}

function pathOf({ tool_name: tool = "", tool_input: input, cwd }: HookEvent): string | undefined {
  const path = isObject(input) ? editedPath(tool, input) : undefined;
  return path === undefined || path.startsWith("/") ? path : `${cwd}/${path}`;
}

/** The client keeps plans and memory in its own home, which a rewind must never write in. */
function isInClientHome(event: HookEvent): boolean {
  const path = pathOf(event);
  const projects = dirname(dirname(String(event.transcript_path)));
  if (path === undefined || !projects.endsWith("/projects")) return false;
  return isWithin(resolve(path), dirname(projects)) && !isWithin(event.cwd, dirname(projects));
}

function callId({ tool_use_id: id, tool_name: tool, tool_input: input }: HookEvent): string {
  return typeof id === "string" && id ? id : sha256(JSON.stringify([tool, input]));
}

/** The newest step of this tool call. */
function findStep(file: string, id: string): string | undefined {
  const isIt = ({ type, phase, stepId }: TranscriptRecord): boolean =>
    type === STEP && phase === "begin" && toolUseIdOf(String(stepId)) === id;
  const containing = [JSON.stringify(id).slice(0, -1)];
  return findRecord(file, isIt, { backward: true, containing })?.stepId as string | undefined;
}

/** Without the session's lock, which may be what failed: one short write in append mode mixes with no other. */
function markUnprotected(file: string | undefined, reason: string): void {
  if (!file) return;
  const log = AppendLog.open(file, { create: false });
  try {
    log.append(`${JSON.stringify({ type: UNPROTECTED, reason, timestamp: new Date().toISOString() })}\n`);
    log.sync();
  } finally {
    log.close();
  }
}
