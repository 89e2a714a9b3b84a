import { setImmediate as nextTurn } from "node:timers/promises";
import { BelayError, codeOf, explain } from "../errors.js";
import { contentOf, type Home, isPrompt, oneLine, textOf } from "../index.js";
import { todoList } from "../render/calls.js";
import { markdown } from "../render/markdown.js";
import { plain } from "../render/parts.js";
import { subagentsOf } from "../transcript/layout.js";
import { REWIND } from "../transcript/records.js";
import { findRecord } from "../transcript/scan.js";
import { infoOf } from "./projects.js";
import type { Outline } from "./protocol.js";
import type { ViewedSession } from "./viewed.js";

const LONGEST_TASK = 120;

/** A part that cannot be read is named in `problems`, and the rest is shown. */
export async function outlineOf(home: Home, session: ViewedSession, agent: string | undefined): Promise<Outline> {
  const { id, file } = session;
  const problems: string[] = [];
  async function orElse<T>(fallback: T, read: () => Promise<T>): Promise<T> {
    // Each part is a pass over the file, and a page of rows may be waiting.
    await nextTurn();
    try {
      return await read();
    } catch (thrown) {
      const error = explain(thrown);
      if (!(error instanceof BelayError)) throw error;
      problems.push(error.message);
      return fallback;
    }
  }
  const branches = await orElse([], () => home.listBranches(id));
  if (branches[0]?.isActive) await session.tail(undefined).confirmActive(branches[0].leaf);
  const todos = await orElse([], () => home.state.todos(id, agent));
  return {
    info: infoOf(home, [session])[0],
    turns: await orElse([], async () => (await session.review()).turns()),
    branches,
    subagents: subagentsOf(session).map(({ agentId, file: transcript }) => {
      const prompt = findRecord(transcript, isPrompt);
      return { id: agentId, task: prompt ? oneLine(textOf(contentOf(prompt)), LONGEST_TASK) : "" };
    }),
    todos: todos.length > 0 ? { html: todoList(todos).source } : undefined,
    plan: await orElse(undefined, () => planOf(home, session)),
    wasRewound:
      findRecord(file, ({ subtype }) => subtype === REWIND, { backward: true, containing: [REWIND] }) !== undefined,
    problems,
  };
}

/** Belay names a plan after its session, and Claude Code after the `slug` of the session's records. */
async function planOf(home: Home, { id, file }: ViewedSession): Promise<Outline["plan"]> {
  const slug = findRecord(file, (record) => "slug" in record, { backward: true, containing: ['"slug"'] })?.slug;
  for (const name of [id, plain(slug)].filter(Boolean)) {
    const plan = await home.state.plan(name).catch((error) => {
      if (codeOf(error) !== "NOT_FOUND" && codeOf(error) !== "AMBIGUOUS_ID") throw error;
    });
    if (plan?.name === name) return { html: markdown(plan.text).source };
  }
  return undefined;
}
