import { readFileSync } from "node:fs";
import { isWithin } from "../paths.js";

/** File systems on which every change passes through this kernel. Network shares and shared VM folders are not. */
const LOCAL_FILE_SYSTEMS = new Set(["ext2", "ext3", "ext4", "xfs", "btrfs", "tmpfs", "overlay", "f2fs", "zfs"]);

/** Empty where there is no such file, as on any system but Linux. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

export function inotifyLimit(name: "max_user_watches" | "max_queued_events"): number {
  return Number(readProc(`sys/fs/inotify/${name}`));
}

/** Whether the folder lies on a local file system, with nothing mounted inside it that is reached by other ways too. */
export function reportsEveryChange(root: string): boolean {
  let holder: { point: string; type: string } | undefined;
  for (const line of readProc("self/mounts").split("\n")) {
    const [, escaped = "", type = ""] = line.split(" ");
    const point = escaped.replace(/\\([0-7]{3})/g, (_, octal: string) =>
      String.fromCharCode(Number.parseInt(octal, 8)),
    );
    if (!point) continue;
    if (point !== root && isWithin(point, root)) return false;
    if (isWithin(root, point) && point.length >= (holder?.point.length ?? 0)) holder = { point, type };
  }
  return LOCAL_FILE_SYSTEMS.has(holder?.type ?? "");
}
