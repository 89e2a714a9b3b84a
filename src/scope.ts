import { BelayError } from "./errors.js";

/** Where a home lies, and what it was opened with. The parts of the library receive this instead of a Home. */
export interface HomeScope {
  /** The home folder. */
  dir: string;
  /** Where rebuildable data goes: `dir/cache`, or a folder in Belay's own home when `dir` is only read. */
  cacheDir: string | undefined;
  /** The user's home directory, which `~` stands for. */
  userHome: string;
  readOnly: boolean;
  /** The highest settings layer: command-line flags, or what the embedding program passes. */
  settings: Record<string, unknown>;
  /** Variables that `${NAME}` in configuration expands to, and that started programs inherit. */
  env: Record<string, string | undefined>;
  /** Receives what the user should be told though nothing failed, such as a file restored from its last good copy. */
  notify(message: string): void;
}

export interface ProjectScope {
  home: HomeScope;
  /** The project's real path. */
  root: string;
  /** The working directory that it was opened from: `root` or a folder below it. */
  cwd: string;
}

export function requireWritable({ dir, readOnly }: HomeScope): void {
  if (readOnly) throw new BelayError("READ_ONLY", `${dir} is open for reading only`);
}
