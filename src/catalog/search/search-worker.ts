import { help } from "../reading/threads.js";
import { readBlocks } from "./blocks.js";

help(readBlocks);
