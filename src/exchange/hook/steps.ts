import { randomBytes } from "node:crypto";

/** Some models number their calls from zero in every response, and a step's id has to be new in the project. */
export function newStepId(toolUseId: string): string {
  return `${toolUseId}#${randomBytes(6).toString("hex")}`;
}

export function toolUseIdOf(stepId: string): string {
  return stepId.replace(/#\w+$/, "");
}
