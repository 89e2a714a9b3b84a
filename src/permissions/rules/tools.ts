/** The tools that take a path: the input field that holds it, and what they do there. */
export const FILE_TOOLS = new Map<string, { field: string; action: "read" | "search" | "write" }>([
  ["Read", { field: "file_path", action: "read" }],
  ["Grep", { field: "path", action: "search" }],
  ["Glob", { field: "path", action: "search" }],
  ["Edit", { field: "file_path", action: "write" }],
  ["Write", { field: "file_path", action: "write" }],
  ["MultiEdit", { field: "file_path", action: "write" }],
  ["NotebookEdit", { field: "notebook_path", action: "write" }],
]);

/** Tools that act only within the conversation. What a subagent or a skill goes on to do is checked by itself. */
export const HARMLESS_TOOLS = new Set(["Agent", "AskUserQuestion", "EnterPlanMode", "Skill", "TodoWrite"]);

/** Tools that change nothing on this machine, though they ask by default. */
export const WEB_TOOLS = new Set(["WebFetch", "WebSearch"]);

const KNOWN_TOOLS = new Map(
  ["Bash", "ExitPlanMode", ...FILE_TOOLS.keys(), ...HARMLESS_TOOLS, ...WEB_TOOLS].map((name) => [
    name.toLowerCase(),
    name,
  ]),
);

/** The tool of this name, in whatever case it was typed. */
export function knownTool(name: string): string | undefined {
  return KNOWN_TOOLS.get(name.toLowerCase());
}

export function canonicalTool(name: string): string {
  return name === "Task" ? "Agent" : name;
}

/** The field that a tool's own rule syntax covers, and that `Tool(param:value)` therefore cannot name. */
export function mainField(tool: string): string | undefined {
  return tool === "Bash" ? "command" : tool === "WebFetch" ? "url" : FILE_TOOLS.get(tool)?.field;
}

/** The tool whose rules also govern this one. */
export function governingTool(tool: string): string {
  const action = FILE_TOOLS.get(tool)?.action;
  return action === undefined ? tool : action === "write" ? "Edit" : "Read";
}
