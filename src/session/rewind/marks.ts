import type { StepPaths } from "../history/records.js";

interface Mark {
  paths: Set<string> | true;
  lifted: ReadonlySet<string>;
}

/** The paths of each step that standing rewinds have marked, as undone or as kept. */
export class Marks {
  private readonly byStep = new Map<string, Mark[]>();

  /** @param lifted The paths that a partial redo has since taken out of that rewind. */
  add(marked: StepPaths | undefined, lifted: ReadonlySet<string>): void {
    for (const [stepId, paths] of Object.entries(marked ?? {})) {
      this.byStep.set(stepId, [...this.of(stepId), { paths: paths === true || new Set(paths), lifted }]);
    }
  }

  has(stepId: string, path: string): boolean {
    return this.of(stepId).some(({ paths, lifted }) => (paths === true || paths.has(path)) && !lifted.has(path));
  }

  hasAll(stepId: string): boolean {
    return this.of(stepId).some(({ paths, lifted }) => paths === true && lifted.size === 0);
  }

  private of(stepId: string): Mark[] {
    return this.byStep.get(stepId) ?? [];
  }
}
