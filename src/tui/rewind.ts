import {
  asTyped,
  BelayError,
  contentOf,
  type Plan,
  plural,
  type RewindOptions,
  type Session,
  textOf,
} from "../index.js";
import { previewLines } from "../session/rewind/wording.js";
import { type Choice, menu, picker } from "./dialog.js";
import { diffLines } from "./diff-view.js";
import { ago, currentSession, type Place, showConversation } from "./place.js";
import { paint, pen } from "./theme.js";

type Action = "Rewind" | "Redo";
/** A variation is previewed in its turn, so that only what has been shown is ever applied. */
type Decision = "cancel" | "apply" | "diff" | RewindOptions;

/** The rows that the dialog needs beside its list of paths. */
const FRAME_ROWS = 16;

export function undoLastTurn(place: Place): Promise<void> {
  return offer(place, currentSession(place, "rewind"), "Rewind", {});
}

export function redo(place: Place): Promise<void> {
  return offer(place, currentSession(place, "redo"), "Redo", {});
}

export async function rewindToTurn(place: Place): Promise<void> {
  const session = currentSession(place, "rewind");
  const turns = (await session.turns()).filter(({ isActive, steps }) => isActive || steps > 0).reverse();
  if (turns.length === 0) throw new BelayError("NOTHING_TO_DO", "There is nothing left to rewind in this session");
  const choices = turns.map(({ uuid, text, timestamp, isActive }) => ({
    label: `${asTyped(text)}${isActive ? "" : " (no longer in the conversation)"}`,
    detail: ago(timestamp),
    value: uuid,
  }));
  const to = await place.screen.ask(
    picker([paint.bold("Rewind to before which prompt? A preview comes next.")], choices),
  );
  if (to) await offer(place, session, "Rewind", { to });
}

async function offer(place: Place, session: Session, action: Action, options: RewindOptions): Promise<void> {
  const { screen } = place;
  const act = (more: RewindOptions): Promise<Plan> =>
    place.working(() =>
      action === "Rewind" ? session.rewind({ ...options, ...more }) : session.redo({ ...options, ...more }),
    );
  const plan = await act({ dryRun: true }).catch((error) => {
    if (action === "Redo" || options.scope === "chat" || !["BACKUP_MISSING", "HISTORY_EXPIRED"].includes(error.code))
      throw error;
    screen.chat.note(error.message, paint.red);
  });
  if (!plan) return offer(place, session, action, { to: options.to, scope: "chat" });

  const most = Math.max(3, (screen.tui.terminal.rows - FRAME_ROWS) >> (plan.conflicts.length > 0 ? 2 : 0));
  const ask = (): Promise<Decision | undefined> =>
    screen.ask(menu(previewLines(plan, action, pen, most), choicesFor(plan, action, options)));
  let decision = await ask();
  for (; decision === "diff"; decision = await ask()) screen.chat.add((width) => ["", ...diffLines(plan, width)]);
  if (typeof decision === "object")
    return offer(place, session, action, { ...options, to: plan.turn?.uuid, ...decision });
  if (decision !== "apply") return;

  const prompt = (await session.records({ full: true })).find(({ uuid }) => uuid === plan.turn?.uuid);
  const done = await act({ expect: plan.finishes ? undefined : plan.digest });
  if (done.conversation) await showConversation(place);
  const [, ...details] = previewLines(done, action, pen, most);
  const ending = action === "Rewind" ? "Rewound. /redo brings it back." : "Redone.";
  screen.chat.say(`  ${paint.green(ending)}`, ...details);
  if (action === "Rewind" && done.conversation && prompt && !screen.editor.getText())
    screen.giveBack(asTyped(textOf(contentOf(prompt))));
}

/** The first choice is the default, and changes nothing. */
function choicesFor(plan: Plan, action: Action, { force, scope }: RewindOptions): Choice<Decision>[] {
  const { changes, conflicts, conversation } = plan;
  const isBlocked = conflicts.length > 0 && !force;
  const paths = plural(conflicts.length, "conflicting path");
  const canSplit = action === "Rewind" && !scope && conversation && changes.length + conflicts.length > 0;
  const choices: (Choice<Decision> | false)[] = [
    { label: "Cancel", value: "cancel" },
    !isBlocked && { label: conflicts.length > 0 ? `${action}, overwriting ${paths}` : action, value: "apply" },
    isBlocked && {
      label: `Overwrite ${paths} too…`,
      detail: "what they hold now is saved first",
      value: { force: true },
    },
    isBlocked && { label: `Leave ${paths} alone…`, value: { except: conflicts.map(({ path }) => path) } },
    canSplit && { label: "Files only…", value: { scope: "files" } },
    canSplit && { label: "Conversation only…", value: { scope: "chat" } },
    changes.length > 0 && { label: "Show the diff", value: "diff" },
  ];
  return choices.filter((choice) => choice !== false);
}
