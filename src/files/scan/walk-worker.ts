import { parentPort } from "node:worker_threads";
import { compareStamps } from "./stamps.js";

parentPort?.on("message", compareStamps);
