/** The paths to look at again, as a tree of names. */
export class Touched {
  readonly below = new Map<string, Touched>();
  /** Whether this path itself may have changed, rather than only something below it. */
  isSelf = false;

  add(path: string): void {
    let node: Touched = this;
    for (const name of path === "" ? [] : path.split("/")) {
      const child = node.below.get(name) ?? new Touched();
      node.below.set(name, child);
      node = child;
    }
    node.isSelf = true;
  }
}
