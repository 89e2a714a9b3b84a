import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { BelayError, explain, oneLine } from "../../index.js";
import type { ToolContext } from "./tool.js";

const COMMON = ["--no-config", "--no-messages", "--no-require-git", "--hidden"];

/** Runs ripgrep on a file or folder, and yields its output piece by piece. Leaving the loop ends the search. */
export async function* ripgrep(
  args: string[],
  path: string,
  separator: string,
  { project, signal }: ToolContext,
): AsyncGenerator<string> {
  // The binary comes in an optional package.
  const { rgPath } = await import("@vscode/ripgrep").catch(() => ({ rgPath: "rg" }));
  const child = spawn(rgPath, [...COMMON, ...args, "--glob=!.git", "--", path], {
    cwd: statSync(path).isDirectory() ? path : dirname(path),
    env: { PATH: project.env.PATH, HOME: project.userHome },
    stdio: ["ignore", "pipe", "pipe"],
    signal,
  });
  const closed = once(child, "close").then(
    ([code]) => code,
    (error) => explain(error, "start ripgrep"),
  );
  let complaint = "";
  child.stderr.on("data", (chunk) => {
    complaint += chunk;
  });
  try {
    let rest = "";
    for await (const chunk of child.stdout.setEncoding("utf8")) {
      const pieces: string[] = chunk.split(separator);
      pieces[0] = rest + pieces[0];
      rest = pieces.pop() ?? "";
      yield* pieces;
    }
    const outcome = await closed;
    if (outcome instanceof Error) throw outcome;
    if (outcome === 2 && complaint) throw new BelayError("INVALID_INPUT", oneLine(complaint, 500));
  } finally {
    child.kill();
  }
}
