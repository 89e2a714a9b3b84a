const WIDTH = 8;

/** Works on a few items at a time. After a failure it starts no more, and throws once the others have ended. */
export async function together<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  const waiting = items.toReversed();
  const failures: unknown[] = [];
  const worker = async (): Promise<void> => {
    while (waiting.length > 0 && failures.length === 0)
      await work(waiting.pop() as T).catch((error) => failures.push(error));
  };
  await Promise.all(Array.from({ length: WIDTH }, worker));
  if (failures.length > 0) throw failures[0];
}
