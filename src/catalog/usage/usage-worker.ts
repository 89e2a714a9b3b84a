import { help } from "../reading/threads.js";
import { readResponses } from "./responses.js";

help(readResponses);
