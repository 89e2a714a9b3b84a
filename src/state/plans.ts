import { statSync } from "node:fs";
import { join } from "node:path";
import { ifExists, listFolder } from "../disk/read.js";
import { replaceFile } from "../disk/write.js";
import { BelayError } from "../errors.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { readText } from "../settings/text-file.js";
import { oneLine } from "../text.js";
import { checkName } from "./paths.js";

export interface Plan {
  /** A session's plan has that session's id as its name. */
  name: string;
  /** Its first line, without the marks of a heading. */
  title: string;
  path: string;
  updatedAt: string;
  text: string;
}

const MAX_PLAN_BYTES = 1_000_000;

export function planFile(home: HomeScope, name: string): string {
  return join(home.dir, "plans", `${checkName(name, "plan name")}.md`);
}

export function writePlan(home: HomeScope, name: string, text: string): void {
  requireWritable(home);
  if (Buffer.byteLength(text) > MAX_PLAN_BYTES) throw new BelayError("LIMIT_EXCEEDED", "A plan may hold 1 MB at most");
  replaceFile(planFile(home, name), text);
}

/** Newest first. */
export async function listPlans(home: HomeScope): Promise<Omit<Plan, "text">[]> {
  const plans: Omit<Plan, "text">[] = [];
  for (const name of planNames(home)) {
    try {
      const { text: _text, ...plan } = await loadPlan(home, name);
      plans.push(plan);
    } catch (error) {
      if (!(error instanceof BelayError)) throw error;
      home.notify(error.message);
    }
  }
  return plans.sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
}

/** By its name, or by a start of it that no other has. */
export function findPlan(home: HomeScope, nameOrPrefix: string): Promise<Plan> {
  const wanted = nameOrPrefix.replace(/\.md$/, "");
  const matches = planNames(home).filter((name) => name.startsWith(wanted));
  if (matches.length > 1 && !matches.includes(wanted)) {
    throw new BelayError("AMBIGUOUS_ID", `${matches.length} plans start with ${wanted}; give more of the name`);
  }
  if (!matches[0]) throw missing(wanted);
  return loadPlan(home, matches.length > 1 ? wanted : matches[0]);
}

function planNames(home: HomeScope): string[] {
  return listFolder(join(home.dir, "plans")).flatMap((file) => /^([^.].*)\.md$/.exec(file)?.[1] ?? []);
}

async function loadPlan(home: HomeScope, name: string): Promise<Plan> {
  const path = join(home.dir, "plans", `${name}.md`);
  const text = await readText(path);
  const updatedAt = ifExists(() => statSync(path).mtime.toISOString());
  if (text === undefined || !updatedAt) throw missing(name);
  return { name, title: oneLine(/[^\s#].*/.exec(text)?.[0] ?? "", 80), path, updatedAt, text };
}

function missing(name: string): BelayError {
  return new BelayError("NOT_FOUND", `There is no plan named ${name}; \`belay plans\` lists them`);
}
