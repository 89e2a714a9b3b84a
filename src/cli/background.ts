import { fileURLToPath } from "node:url";

/** Runs one of Belay's commands in a process that outlives this one and yields to other work. */
export async function startInBackground(home: string, command: string[]): Promise<void> {
  const [{ spawn }, { setPriority }] = await Promise.all([import("node:child_process"), import("node:os")]);
  const launcher = fileURLToPath(new URL("belay.cjs", import.meta.url));
  const child = spawn(process.execPath, [launcher, ...command, "--home", home], {
    cwd: home,
    detached: true,
    stdio: "ignore",
  });
  child.on("error", () => {}).unref();
  if (child.pid) setPriority(child.pid, 10);
}
