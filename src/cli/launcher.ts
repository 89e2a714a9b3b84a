#!/usr/bin/env node
// Built as CommonJS, which Node starts sooner than a module.
import { writeSync } from "node:fs";
import { VERSION } from "../version.js";

const MAIN = "./cli.js";

if (process.argv.length === 3 && process.argv[2] === "--version") writeSync(1, `${VERSION}\n`);
else import(MAIN);
