import type { Agent, Approval, ApprovalRequest } from "../agent/index.js";
import { type Choice, menu, question } from "./dialog.js";
import type { Screen } from "./screen.js";
import { pen } from "./theme.js";

type Answer = "once" | "always" | "acceptEdits" | "explain" | "stop";

/** Asks whether a call may run. The call itself, with its diff or plan, stands right above in the chat. */
export async function askApproval(screen: Screen, agent: Agent, request: ApprovalRequest): Promise<Approval> {
  const { call, reason, patch, signal } = request;
  const isPlan = call.name === "ExitPlanMode";
  if (signal.aborted) return { answer: "no" };
  screen.chat.propose(patch);
  const lines = isPlan
    ? [pen("Go ahead with this plan?", "bold")]
    : [pen(`Allow this ${call.name} call?`, "bold"), pen(reason, "dim")];
  const answer = await screen.ask(menu(lines, choicesFor(request, agent)));
  if (answer === "acceptEdits") agent.mode = "acceptEdits";
  if (answer === "explain") {
    const said = await screen.ask(question("What should it do instead?"));
    return said === undefined ? askApproval(screen, agent, request) : { answer: "no", reason: said.trim() };
  }
  if (answer === undefined || answer === "stop") return { answer: "no" };
  return { answer: answer === "always" ? "always" : "once" };
}

function choicesFor({ call, rules }: ApprovalRequest, { mode }: Agent): Choice<Answer>[] {
  const leadsToEdits = call.name === "ExitPlanMode" || (mode === "default" && ["Edit", "Write"].includes(call.name));
  const choices: (Choice<Answer> | false)[] = [
    { label: call.name === "ExitPlanMode" ? "Yes" : "Yes, once", value: "once" },
    rules.length > 0 && { label: "Yes, always in this project", detail: rules.join(", "), value: "always" },
    leadsToEdits && { label: "Yes, and accept edits until I leave", value: "acceptEdits" },
    { label: "No, and say what to do instead", value: "explain" },
    { label: "No, and stop", value: "stop" },
  ];
  return choices.filter((choice) => choice !== false);
}
