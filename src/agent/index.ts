export { type Agent, type AgentOptions, openAgent, type TurnOptions, type TurnResult } from "./agent.js";
export type { AgentEvent, Approval, ApprovalRequest, ToolCall, ToolOutput } from "./events.js";
export { configuredModel } from "./models/choose.js";
export {
  type Model,
  ModelError,
  type ModelFailure,
  type ModelRequest,
  type Reply,
  type ToolSpec,
  type Usage,
} from "./models/model.js";
export type { Tool, ToolAction, ToolContext } from "./tools/tool.js";
