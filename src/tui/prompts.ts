import type { TurnResult } from "../agent/index.js";
import { ModelError } from "../agent/index.js";
import { plural } from "../index.js";
import { skippedText } from "../session/rewind/wording.js";
import type { Place } from "./place.js";
import { paint } from "./theme.js";

const ENDINGS: Record<TurnResult["stopReason"], string | undefined> = {
  done: undefined,
  interrupted: "Interrupted.",
  max_tokens: "The replies keep reaching the token limit. Raise the maxTokens setting, or ask for less at once.",
  max_requests: "Stopped at the limit that --max-turns sets. /retry goes on.",
  refusal: "The model declined to answer.",
};

export function sendPrompt(place: Place, text: string): Promise<void> {
  return answering(place, (signal) => place.agent.send(text, { signal }));
}

export function retry(place: Place): Promise<void> {
  return answering(place, (signal) => place.agent.retry({ signal }));
}

export async function runShell(place: Place, command: string): Promise<void> {
  await place.working((signal) => place.agent.shell(command, { signal }));
  await showWhatChanged(place);
}

async function answering(place: Place, work: (signal: AbortSignal) => Promise<TurnResult>): Promise<void> {
  const { chat, status } = place.screen;
  try {
    status.model = (await place.agent.model()).name;
    const ending = ENDINGS[(await place.working(work)).stopReason];
    if (ending) chat.note(ending, paint.yellow);
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    chat.note(error.message, paint.red);
    chat.note("Your prompt is saved. /retry sends it again.");
  }
  await showWhatChanged(place);
}

/** Says that the turn changed files, and names what a rewind could not bring back. */
async function showWhatChanged({ agent: { session }, screen: { chat } }: Place): Promise<void> {
  const turn = (await session?.turns())?.findLast(({ isActive }) => isActive);
  if (!session || !turn?.steps) return;
  const { changes, skipped } = await session.diff({ to: turn.uuid });
  if (changes.length > 0) chat.note(`${plural(changes.length, "path")} changed · /diff to review · Esc Esc to undo`);
  const [first, ...others] = skipped;
  const more = others.length > 0 ? ` and ${plural(others.length, "more path")}` : "";
  if (first) chat.note(`Changed, but beyond a rewind: ${skippedText(first)}${more}`, paint.yellow);
}
