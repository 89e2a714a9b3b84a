// What Claude Code's tools do to files. A tool that is not named here may change anything.
import type { JsonObject } from "../../settings/json.js";

/** `Task` and `Agent` are among them because a subagent's own calls are seen one by one. */
export const HARMLESS_TOOLS = [
  ...["Read", "Glob", "Grep", "LS", "LSP", "NotebookRead", "WebFetch", "WebSearch", "ToolSearch", "Skill"],
  ...["Task", "Agent", "TaskOutput", "BashOutput", "TodoWrite", "TaskCreate", "TaskUpdate", "TaskGet", "TaskList"],
  ...["AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ListMcpResourcesTool", "ReadMcpResourceTool"],
];

const PATH_FIELDS = new Map([
  ["Write", "file_path"],
  ["Edit", "file_path"],
  ["MultiEdit", "file_path"],
  ["NotebookEdit", "notebook_path"],
]);

export function changesNothing(tool: string): boolean {
  return HARMLESS_TOOLS.includes(tool);
}

/** The one file that a call of an edit tool changes. Undefined for any other tool. */
export function editedPath(tool: string, input: JsonObject): string | undefined {
  const path = input[PATH_FIELDS.get(tool) ?? ""];
  return typeof path === "string" && path !== "" && !path.includes("\0") ? path : undefined;
}
