import { parentPort } from "node:worker_threads";
import { compareStamps, type Walk } from "./stamps.js";

parentPort?.on("message", (walk: Walk) => {
  compareStamps(walk);
  parentPort?.postMessage("done");
});
