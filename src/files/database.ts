const SIDECAR = /-(wal|shm|journal)$/;

/** The files that form one SQLite database with this one, if it is one or belongs to one: the database first. */
export function databaseFamily(path: string): string[] {
  const database = path.replace(SIDECAR, "");
  return [database, `${database}-wal`, `${database}-shm`, `${database}-journal`];
}
