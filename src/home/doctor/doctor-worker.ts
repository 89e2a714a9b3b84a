import { help } from "../../catalog/reading/threads.js";
import { examine } from "./examine.js";

help(examine);
