import type { Home } from "../../home/home.js";
import { startInBackground } from "../background.js";

/** Starts cleanup in a process of its own, once a day, so that no command waits for it. */
export async function startDailyGc(home: Home): Promise<void> {
  if (home.upkeep.claimDailyGc()) await startInBackground(home.dir, ["gc"]);
}
