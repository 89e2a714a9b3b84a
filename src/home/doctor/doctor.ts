import { inParallel } from "../../catalog/reading/threads.js";
import { findTranscripts, ifReadable, readOrigin, type Transcript } from "../../catalog/reading/transcripts.js";
import { isLocked } from "../../disk/lock.js";
import { BelayError } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import { loadSettings } from "../../settings/load.js";
import { maskSecrets, secretsIn } from "../../settings/secrets.js";
import type { Settings } from "../../settings/types.js";
import { locateSession, projectFolders, type SessionLocation, sessionFile } from "../../transcript/layout.js";
import { checkFormat } from "../format.js";
import { findProjectRoot, realFolder } from "../project-root.js";
import { type Examination, examine } from "./examine.js";
import { FileHistoryCheck } from "./file-history.js";
import { checkHomeFiles } from "./home-files.js";
import { problem, reasonOf, tryRepair } from "./problem.js";
import { checkDestination, copyInto, filesToCopy, mendInPlace } from "./repair.js";
import type { DoctorOptions, DoctorReport, Problem } from "./types.js";

type Examined = Transcript & Examination;

export async function runDoctor(scope: HomeScope, options: DoctorOptions): Promise<DoctorReport> {
  const { dir, readOnly, userHome } = scope;
  const out = options.out === undefined ? undefined : checkDestination(dir, options.out);
  const repair = options.repair === true && out === undefined;
  if (repair && readOnly) {
    throw new BelayError("READ_ONLY", `${dir} is only read. Add --out DIR to write a mended copy of it`);
  }
  const isBelays = checkFormat(dir);
  const session = options.sessionId === undefined ? undefined : locateSession(dir, options.sessionId);
  // As if trusted, so that all of a project's values are checked. None is used.
  const project =
    options.project === undefined
      ? undefined
      : { root: findProjectRoot(realFolder(options.project), userHome), trusted: true };
  const settings = await loadSettings(scope, project);
  const known = secretsIn([scope.env, ...settings.layers.map(({ values }) => values.env)]);

  const problems = session
    ? []
    : [...(isBelays ? await checkHomeFiles(scope, repair) : []), ...settingsProblems(settings, isBelays, known)];
  const notify = (message: string): void => void problems.push(problem("inaccessible", undefined, message));
  const isChosen = (transcript: Transcript): boolean =>
    !session ||
    transcript.file === session.file ||
    (session.file.startsWith(`${transcript.folder}/`) &&
      ifReadable(() => readOrigin(transcript).sessionId) === session.id);
  const transcripts = findTranscripts(dir, { notify }).filter(isChosen);
  const examined = await examineAll(
    transcripts,
    { home: dir, forClient: !isBelays || out !== undefined, known },
    options,
  );

  if (out) problems.push(...writeCopy(dir, out, session, examined));
  else if (repair) for (const transcript of examined) await repairTranscript(dir, transcript);
  const history = isBelays ? await checkFileHistory(dir, examined, repair, !session) : { problems: [], backups: 0 };

  const all = [...examined.flatMap((transcript) => transcript.problems), ...history.problems, ...problems];
  const backups = examined.reduce((sum, transcript) => sum + transcript.backups, history.backups);
  const ok = all.every(({ severity, isRepaired }) => severity !== "error" || isRepaired);
  return { ok, problems: all, checked: { transcripts: examined.length, backups }, out };
}

/** Another program's settings may have values that Belay does not know, so there only an unreadable file counts. */
function settingsProblems({ problems }: Settings, isBelays: boolean, known: string[]): Problem[] {
  return problems
    .filter(({ unreadable }) => isBelays || unreadable)
    .map(({ file, message }) => problem("settings", file, maskSecrets(message, known)));
}

async function examineAll(
  transcripts: Transcript[],
  shared: { home: string; forClient: boolean; known: string[] },
  { onProgress }: DoctorOptions,
): Promise<Examined[]> {
  const tasks = transcripts.map(({ file, folder, stats }) => ({ file, folder, start: 0, end: stats.size, ...shared }));
  const job = { work: examine, helper: new URL("./doctor-worker.cjs", import.meta.url), onProgress };
  const examined: Examined[] = [];
  for await (const [{ folder }, found] of inParallel(tasks, job)) {
    // The last line of a session in use may be one that is being written.
    const isBeingWritten = ({ kind, sessionId = "" }: Problem): boolean =>
      kind === "torn-tail" && isLocked(sessionFile(folder, sessionId));
    const problems = found.problems.filter((candidate) => !isBeingWritten(candidate));
    examined.push({ ...(transcripts[examined.length] as Transcript), ...found, problems });
  }
  return examined;
}

async function repairTranscript(home: string, { file, folder, sessionId, problems }: Examined): Promise<void> {
  const flaws = problems.filter(({ isRepairable }) => isRepairable);
  if (flaws.length === 0 || !sessionId) return;
  await tryRepair(flaws, async () => {
    const original = await mendInPlace(home, { id: sessionId, file: sessionFile(folder, sessionId) }, file);
    for (const flaw of flaws) flaw.original = original;
  });
}

/** Returns a problem for each file that could not be copied. */
function writeCopy(home: string, out: string, session: SessionLocation | undefined, examined: Examined[]): Problem[] {
  const flawsOf = new Map(
    examined.map(({ file, problems }) => [file, problems.filter(({ isRepairable }) => isRepairable)]),
  );
  const failures: Problem[] = [];
  for (const file of filesToCopy(home, session)) {
    const flaws = flawsOf.get(file) ?? [];
    try {
      copyInto(out, home, file, flaws.length > 0);
      for (const flaw of flaws) flaw.isRepaired = true;
    } catch (error) {
      failures.push(problem("inaccessible", file, `Not copied: ${reasonOf(error)}`));
    }
  }
  return failures;
}

async function checkFileHistory(
  home: string,
  examined: Examined[],
  repair: boolean,
  isWholeHome: boolean,
): Promise<{ problems: Problem[]; backups: number }> {
  const problems: Problem[][] = [];
  let backups = 0;
  for (const folder of projectFolders(home)) {
    const sessions = examined.flatMap(({ file, sessionId: id, hasSteps, folder: own }) =>
      id && hasSteps && own === folder ? [{ id, file }] : [],
    );
    if (sessions.length === 0 && !isWholeHome) continue;
    const check = new FileHistoryCheck(home, folder, repair);
    problems.push(
      await check.run(sessions, isWholeHome).catch((error) => [problem("inaccessible", folder, reasonOf(error))]),
    );
    backups += check.checked;
  }
  return { problems: problems.flat(), backups };
}
