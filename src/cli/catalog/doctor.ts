import type { DoctorOptions, DoctorReport, Problem } from "../../index.js";
import { plural, shellWord } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell, paint } from "../output.js";
import { withProgress } from "./progress.js";

const MOST_SHOWN_OF_A_FILE = 5;
const MOST_FILES_WITH_OPEN_MODES = 10;

export async function doctor(
  cli: Cli,
  id: string | undefined,
  options: DoctorOptions & { from?: string },
): Promise<void> {
  const home = await cli.home();
  const { repair, out, from } = options;
  const project = from ? undefined : process.cwd();
  const report = await withProgress("Checking", (onProgress) =>
    home.doctor({ repair, out, sessionId: id, project, onProgress }),
  );
  await cli.print(report, () => [...listProblems(report.problems), summary(report, from !== undefined)].join("\n\n"));
  if (!report.ok) process.exitCode = 1;
}

function listProblems(problems: Problem[]): string[] {
  const modes = problems.filter(({ kind }) => kind === "mode");
  const hidden = new Set(modes.slice(MOST_FILES_WITH_OPEN_MODES));
  const groups = new Map<string, Problem[]>();
  for (const problem of problems.filter((candidate) => !hidden.has(candidate))) {
    const heading = [problem.sessionId && `Session ${problem.sessionId}`, problem.file].filter(Boolean).join("  ");
    const group = groups.get(heading) ?? [];
    groups.set(heading, group);
    group.push(problem);
  }
  const sections = [...groups].map(([heading, group]) => {
    const lines = group.slice(0, MOST_SHOWN_OF_A_FILE).map(describe);
    if (group.length > lines.length) lines.push(`and ${group.length - lines.length} more; --json lists all`);
    const original = group.find((problem) => problem.original)?.original;
    if (original) lines.push(cell(`The original is kept as ${original}`));
    return [paint("bold", cell(heading || "Home")), ...lines].join("\n  ");
  });
  return hidden.size > 0
    ? [...sections, `${plural(hidden.size, "more path")} with an open mode; --json lists all.`]
    : sections;
}

function describe({ severity, isRepaired, message, offset }: Problem): string {
  const label = isRepaired
    ? paint("green", "repaired")
    : paint(severity === "error" ? "red" : "yellow", severity.padEnd(8));
  return `${label}  ${cell(message)}${offset === undefined ? "" : ` (at byte ${offset})`}`;
}

function summary({ problems, checked, out }: DoctorReport, isOnlyRead: boolean): string {
  const left = problems.filter(({ isRepaired }) => !isRepaired);
  const errors = left.filter(({ severity }) => severity === "error").length;
  const counts = [
    errors > 0 && plural(errors, "error"),
    left.length > errors && plural(left.length - errors, "warning"),
    problems.length > left.length && `${problems.length - left.length} repaired`,
  ].filter(Boolean);
  const lines = [
    `Checked ${plural(checked.transcripts, "transcript")} and ${plural(checked.backups, "backup")}: ${counts.join(", ") || "all is well"}.`,
  ];
  if (out)
    lines.push(
      cell(`The mended copy is in ${out}. To resume from it: CLAUDE_CONFIG_DIR=${shellWord(out)} claude --resume ID`),
    );
  else if (left.some(({ isRepairable }) => isRepairable))
    lines.push(
      isOnlyRead ? "--repair --out DIR writes a mended copy." : "--repair mends what it can, and keeps the originals.",
    );
  if (left.some(({ kind }) => kind === "secret"))
    lines.push("Replace any secret that is real: a model may have seen it too.");
  return lines.join("\n");
}
