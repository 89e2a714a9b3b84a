import { fileURLToPath } from "node:url";
import type { Home } from "../../home/home.js";

/** Starts cleanup in a process of its own, once a day, so that no command waits for it. */
export async function startDailyGc(home: Home): Promise<void> {
  if (!home.upkeep.claimDailyGc()) return;
  const [{ spawn }, { setPriority }] = await Promise.all([import("node:child_process"), import("node:os")]);
  const launcher = fileURLToPath(new URL("belay.cjs", import.meta.url));
  const child = spawn(process.execPath, [launcher, "gc", "--home", home.dir], {
    cwd: home.dir,
    detached: true,
    stdio: "ignore",
  });
  child.on("error", () => {}).unref();
  if (child.pid) setPriority(child.pid, 10);
}
