#!/usr/bin/env node
import { writeSync } from "node:fs";
import { VERSION } from "../version.js";

if (process.argv.length === 3 && process.argv[2] === "--version") writeSync(1, `${VERSION}\n`);
else import("./main.js");
